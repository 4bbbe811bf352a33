// Writes a launch in each way that people do, and puts scripts inside other formats.
import { stringify } from "yaml";
import type { Random } from "./random";
import type { Input, Words } from "./seeds";

export const server = "python3 -m sglang.launch_server";

/** Not the product's quoting, which is under test. */
export const singleQuoted = (text: string) => `'${text.replaceAll("'", `'"'"'`)}'`;
export const doubleQuoted = (text: string) => `"${text.replace(/["$`\\]/g, "\\$&")}"`;
const word = (text: string) => (/^[\w./:=,-]+$/.test(text) ? text : singleQuoted(text));
const indented = (text: string, by: string) => text.replace(/^(?=.)/gm, by);

const fixableArgs = [
  ["--data-parallel-size", "2"],
  ["--tensor-parallel-size", "4"],
  ["--ep-size", "1"],
  ["--tp_size", "4"],
  ["--trust-remote-code", "true"],
  ["--trust-remote-code"],
  ["--cuda-graph-max-bs", "64"],
  ["--enable-ep-moe"],
  ["--enable-flashinfer-cutlass-moe"],
  ["--enable-dp-attention"],
  ["--schedule-conservativeness", "3"],
  ["--max-model-len", "8192"],
  ["--no-such-flag", "a b"],
  ["--kv-cache-dtype", "fp8"],
  ["--json-model-override-args", '{"a": "b #c"}'],
];
const fixableEnv: Words["env"] = [
  ["SGL_ENABLE_JIT_DEEPGEMM", "0"],
  ["SGLANG_ENABLE_JIT_DEEPGEM", "1"],
  ["SGLANG_ENABLE_JIT_DEEPGEMM", "maybe"],
  ["SGLANG_ENABLE_SPEC_V2", "1"],
  ["SGLANG_NO_SUCH_THING", "a b"],
];

export function generated(seed: Words, random: Random): Input {
  const args = [...seed.args];
  for (let more = random.below(4); more > 0; more--)
    args.splice(1 + random.below(args.length), 0, random.pick(fixableArgs));
  const words = { args, env: random.oneIn(3) ? [...seed.env, random.pick(fixableEnv)] : seed.env };
  const input = random.oneIn(3) ? random.pick(structured)(words, random) : nested(scriptOf(words, random), random);
  return { ...input, release: seed.release };
}

function scriptOf({ args, env }: Words, random: Random): string {
  const written = args.map((arg) => arg.map(word).join(arg.length === 2 && random.oneIn(6) ? "=" : " "));
  const at = random.below(written.length);
  const one = written[at];
  const rest = (instead: string) => written.with(at, instead).join(random.pick([" ", " \\\n  "]));
  const [flag, value = ""] = args[at];
  const assignments = env.map(([name, text]) => `${name}=${word(text)}`);
  const setUp = random.pick([
    (each) => `export ${each}\n`,
    (each) => `export A=1 ${each} # why\n`,
    (each) => `if [ -n "$X" ]; then\n  export ${each}\nfi\n`,
    (each) => `[ -z "$X" ] || export ${each}\n`,
    (each) => `prepare() { export ${each}; }\nprepare\n`,
    (each) => `export ${each} && `,
    (each) => `${each} \\\n`,
    (each) => `env ${each} `,
  ]);
  const start = `${assignments.map(setUp).join("")}${server}`;
  const trainers = written.map((each) => each.replace(/^--/, "--sglang-"));
  return `${random.pick([
    () => `${start} ${rest(one)}`,
    () => `${start} ${rest(one)} > log 2>&1 & # why\nwait`,
    () => `ARGS=(\n${written.map((each, index) => `  ${each} # why ${index}\n`).join("")})\n${start} "\${ARGS[@]}"`,
    () => `ARGS=()\nif [[ $X == y ]]; then\n  ARGS+=(${one})\nfi\n${start} ${rest('"${ARGS[@]}"')}`,
    () => `MORE=\n[ "$X" = y ] && MORE=${doubleQuoted(one)}\n${start} ${rest("$MORE")}`,
    () => `MORE="\n  ${written.join("\n  ").replace(/["']/g, "")}\n"\n${start} $MORE`,
    () => `V=${word(value)}\n${start} ${rest(`${flag} ${random.pick(['"$V"', "$V", "${W:-$V}"])}`)}`,
    () => `serve() {\n  ${start} ${rest('"$@"')}\n}\nserve ${one}`,
    () => `case $SCENARIO in\n  low-latency) M=() ;;\n  *) M=(${one}) ;;\nesac\n${start} ${rest('"${M[@]}"')}`,
    () => `for port in 1 2; do ${start} ${rest(one)} --port $port; done`,
    () => `${start} ${rest(`\${X:+${one}}`)}`,
    () => `${start} ${rest(`${one} \`# why\``)}`,
    () => `CMD=${doubleQuoted(`${start} ${rest(one)}`)}\neval "$CMD"`,
    () => `echo "two\nlines" && ${start} ${rest(one)}`,
    () => `cat <<END; ${start} ${rest(one)}\ntext\nEND`,
    () =>
      `docker run --gpus all ${assignments.map((each) => `-e ${each} `).join("")}lmsysorg/sglang:v0.5.14 ${server} ${rest(one)}`,
    () => `python3 train.py --rollout-num-gpus 8 ${random.oneIn(2) ? trainers[at] : trainers.slice(1).join(" \\\n  ")}`,
  ])()}\n`;
}

const shellInShell = [
  (script) => `bash -c ${doubleQuoted(script)}\n`,
  (script) => `srun bash -c ${singleQuoted(script)}\n`,
  (script, depth) => `bash <<'EOF${depth}'\n${script}EOF${depth}\n`,
  (script, depth) => `bash <<EOF${depth}\n${script.replace(/[$`\\]/g, "\\$&")}EOF${depth}\n`,
  (script, depth) => `bash <<-'EOF${depth}'\n${indented(script, "\t")}\tEOF${depth}\n`,
  (script) => `if true; then\n${script}fi\n`,
];

const scalarStyles = ["BLOCK_LITERAL", "BLOCK_FOLDED", "QUOTE_DOUBLE", "QUOTE_SINGLE", "PLAIN"] as const;

function yamlOf(value: unknown, random: Random): string {
  return stringify(value, {
    defaultKeyType: "PLAIN",
    defaultStringType: random.oneIn(2) ? "PLAIN" : random.pick(scalarStyles),
    collectionStyle: random.oneIn(6) ? "flow" : "block",
    indentSeq: random.oneIn(2),
    lineWidth: random.pick([0, 40, 80]),
  });
}

const image = "lmsysorg/sglang:v0.5.14";
const pod = (container: object) => ({
  apiVersion: "v1",
  kind: "Pod",
  spec: { containers: [{ name: "a", image, ...container }] },
});

function nested(inner: string, random: Random): Input {
  let script = inner;
  for (let depth = 0; depth < 3 && random.oneIn(3); depth++) script = random.pick(shellInShell)(script, depth);
  const composed = { services: { a: { image, command: ["bash", "-c", script.replaceAll("$", "$$$$")] } } };
  const input = random.oneIn(2)
    ? { file: "serve.sh", text: script }
    : random.pick([
        () => ({ file: "pod.yaml", text: yamlOf(pod({ command: ["bash", "-c"], args: [script] }), random) }),
        () => ({ file: "compose.yaml", text: yamlOf(composed, random) }),
        () => ({ file: "job.yaml", text: yamlOf({ jobs: { a: { steps: [{ run: script }] } } }, random) }),
        () => ({ file: "Dockerfile", text: `FROM ${image}\nCMD ${JSON.stringify(["bash", "-c", script])}\n` }),
        () => ({ file: "Dockerfile", text: `FROM ${image}\nRUN <<RUN\n${script}RUN\n` }),
        () => ({ file: "run.py", text: `import os\nos.system(${JSON.stringify(script)})\n` }),
      ])();
  const fence = { sh: "bash", yaml: "yaml" }[input.file.split(".").at(-1)];
  if (!fence || !random.oneIn(5)) return input;
  const [lead, margin] = random.pick([
    ["", ""],
    ["1. Run:\n\n", "   "],
    ["", "> "],
  ]);
  return { file: "guide.md", text: `# Guide\n\n${lead}${indented(`\`\`\`${fence}\n${input.text}\`\`\`\n`, margin)}` };
}

function keysOf(args: Words["args"]): object {
  const typed = (text: string) => (String(Number(text)) === text ? Number(text) : text);
  const value = (values: string[]) => (values.length > 1 ? values.map(typed) : values.length ? typed(values[0]) : true);
  return Object.fromEntries(args.map(([flag, ...values]) => [flag.replace(/^--/, ""), value(values)]));
}

function recipeOf({ args, env }: Words, random: Random): object {
  const keys = keysOf(args);
  // The same object twice is written as an anchor and an alias.
  const roles = random.oneIn(2)
    ? { aggregated: keys }
    : { prefill: keys, decode: random.oneIn(2) ? keys : { ...keys } };
  const counts = Object.keys(roles).flatMap((role) =>
    ["nodes", "workers"].map((what) => [`${role.replace("regated", "")}_${what}`, 1]),
  );
  return {
    name: "job",
    model: { path: "m", container: image, precision: "fp8" },
    resources: { gpu_type: "h200", gpus_per_node: 8, ...Object.fromEntries(counts) },
    backend: { [`${Object.keys(roles)[0]}_environment`]: Object.fromEntries(env), sglang_config: roles },
  };
}

const structured: ((words: Words, random: Random) => Input)[] = [
  (words, random) => ({ file: "recipe.yaml", text: yamlOf(recipeOf(words, random), random) }),
  (words, random) => {
    const base = recipeOf(words, random);
    const [role] = Object.keys(base.backend.sglang_config);
    const backend = (keys: object) => ({ backend: { sglang_config: { [role]: keys } } });
    const variants = {
      override_a: backend(keysOf([random.pick(fixableArgs)])),
      zip_override_b: backend({ "tp-size": [4, 8] }),
    };
    return { file: "recipe.yaml", text: yamlOf({ base, ...variants }, random) };
  },
  ({ args }, random) => ({ file: "server.yaml", text: yamlOf(keysOf(args), random) }),
  ({ args, env }, random) => {
    const container = {
      command: server.split(" "),
      args: args.flat(),
      env: env.map(([name, value]) => ({ name, value })),
    };
    return { file: "pod.yaml", text: yamlOf(pod(container), random) };
  },
  ({ args, env }, random) => {
    const environment = random.oneIn(2) ? Object.fromEntries(env) : env.map((pair) => pair.join("="));
    const command = `${server} ${args.flat().map(word).join(" ")}`;
    return { file: "compose.yaml", text: yamlOf({ services: { a: { image, environment, command } } }, random) };
  },
  ({ args, env }, random) => {
    const all = [...server.split(" "), ...args.flat()];
    const command = random.oneIn(2) ? JSON.stringify(all) : all.map(word).join(" ").replaceAll(" --", " \\\n  --");
    const variables = env.map(([name, value]) => `ENV ${name}=${JSON.stringify(value)}\n`).join("");
    return { file: "Dockerfile", text: `FROM ${image}\n${variables}CMD ${command}\n` };
  },
  ({ args }) => {
    const lines = [server.split(" "), ...args].map(
      (arg) => `    ${arg.map((each) => JSON.stringify(each)).join(", ")},  # why\n`,
    );
    return { file: "run.py", text: `import subprocess\nsubprocess.run([\n${lines.join("")}])\n` };
  },
  ({ args }) => {
    const lines = args.slice(1).map((arg) => `    ${JSON.stringify(`${arg.join(" ").replace("--", "--sglang-")} `)}\n`);
    return { file: "run.py", text: `sglang_args = (\n${lines.join("")})\n` };
  },
];
