// Inputs at and past each limit, and ones that would make a careless reader take for ever.
const serve = "python3 -m sglang.launch_server --model-path acme/small";
const broken = `${serve} --tp eight\n`;
const megabytes5 = 5 * 1024 * 1024;

export interface LimitCase {
  file: string;
  text: () => string;
  /** What `check` must print: the limit, or a finding that shows that the file was read. */
  outcome: RegExp;
  /** Too slow for each run of the tests. */
  heavy?: boolean;
  args?: string[];
}

const times = (count: number, each: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => each(index)).join("");
const around = (count: number, open: string, inner: string, close: string) =>
  open.repeat(count) + inner + close.repeat(count);

const found = /\[invalid-value\]/;
const tooDeep = /more than 200 levels/;
const tooMany = /more than 10,000 launches/;
const tooLong = /more than a million steps/;
const either = (...outcomes: RegExp[]) => new RegExp(outcomes.map(({ source }) => source).join("|"), "m");

const of =
  (file: string) =>
  (text: LimitCase["text"], outcome = found, heavy = false) => ({ file, text, outcome, heavy });
const notebook = of("a.ipynb");
const notebookText = (sources: string[], text: string[] = []) =>
  JSON.stringify({ cells: sources.map((source) => ({ cell_type: "code", source, outputs: [{ text }] })) });
const [shell, yaml, python, markdown, dockerfile] = ["a.sh", "a.yaml", "a.py", "a.md", "Dockerfile"].map(of);
const javascript = of("a.jsx");
const cells = (count: number, more = "") =>
  `export const config = { ${more} cells: [\n${times(count, (n) => `{ match: { hw: "h${n}" }, flags: ["--model-path {{MODEL_NAME}}", "--tp eight"] },\n`)}] };\n`;
const config = "model-path: acme/small\ntp-size: eight\n";
const base = (keys = "") => `base:
  name: a
  model: {path: m, container: "lmsysorg/sglang:v0.5.14", precision: fp8}
  resources: {gpu_type: h200, gpus_per_node: 8, agg_nodes: 1, agg_workers: 1}
  backend: {sglang_config: {aggregated: {tp-size: eight${keys}}}}
`;
const mixedSpellings = `${serve} --tp-size 2 --ep-size 2 --data-parallel-size 2`;

const runs = {
  spaces: " ",
  dashes: "-",
  backslashes: "\\",
  quotes: '"',
  digits: "1",
  letters: "a",
  "line ends": "\n",
  hashes: "#",
  dollars: "$",
  backticks: "`",
  "angle brackets": "<",
};

/** A long run of one character, in each place where text is matched by a pattern. */
const longRuns = Object.entries(runs).flatMap(([name, character]) => {
  const run = character.repeat(200_000);
  const line = `${serve} --served-model-name x${run}x --port ${run}x\n${serve} ${run}x \\\n # ${run}x\n`;
  return Object.entries({
    shell: shell(() => `${broken}A=${run}x\n${line}${run}x\n`),
    YAML: yaml(() => `${config}host: x${run}x\nx${run}x: 1 # ${run}x\nport: ${run}x\n`),
    Markdown: markdown(() => `\`\`\`sh\n${broken}\`\`\`\nx${run}x\n${run}x\n\n\`\`\`sh\n${line}\`\`\`\n`),
    Dockerfile: dockerfile(() => `FROM x${run}x\nCMD ${broken}FROM x\nENV A=${run}x\nRUN ${line}`),
    Python: python(() => `getattr(server_args, "tp_size", 1)\na = "--sglang-tp-size ${run}x" # ${run}x\nx${run}x\n`),
  }).map(([format, made]) => [
    `${format}: 200,000 ${name}`,
    { ...made, outcome: /^Checked|limit-exceeded/m, heavy: true },
  ]);
});

export const limitCases: Record<string, LimitCase> = {
  "make: a variable that doubles": of("Makefile")(
    () => `A0 = x\n${times(60, (i) => `A${i + 1} = $(A${i}) $(A${i})\n`)}a:\n\t${serve} $(A60) --tp eight\n`,
    /too many steps/,
  ),
  "make: 2,000 conditionals": of("Makefile")(
    () => `${times(2000, (i) => `ifdef V${i}\nA += --log-requests\nendif\n`)}a:\n\t${serve} $(A) --tp eight\n`,
    either(found, /too many steps/),
  ),
  "make: deep conditionals": of("Makefile")(() => `${"ifdef V\n".repeat(5000)}a:\n\t${broken}`, tooDeep),
  "make: open references": of("Makefile")(() => `a:\n\t${broken}\techo ${"$(".repeat(100_000)}\n`),
  "unit: 20,000 continued lines": of("a.service")(
    () => `[Service]\nExecStart=${broken}ExecStop=a${" b \\\n# c\n".repeat(20_000)}\n`,
  ),
  "comments just under 5 MB": shell(() => broken + "# padding\n".repeat(megabytes5 / 10 - 10), found, true),
  "commands just under 5 MB": shell(
    () => broken + "echo a bc\n".repeat(megabytes5 / 10 - 10),
    /more than 250,000 lines of code/,
    true,
  ),
  "YAML just under 5 MB": yaml(
    () => `${config}x:\n${"- {a: bc}\n".repeat(megabytes5 / 10 - 10)}`,
    /more than 200,000 keys/,
  ),
  "YAML with 190,000 keys": yaml(() => `${config}x:\n${"- {a: bc}\n".repeat(95_000)}`, /^Checked/m, true),
  "Python just under 5 MB": python(
    () => `getattr(server_args, "tp_size", 1)\n${"a = f(bc)\n".repeat(megabytes5 / 10 - 10)}`,
    /defensive-getattr/,
    true,
  ),
  "just over 5 MB": shell(() => broken + "# padding\n".repeat(megabytes5 / 10), /larger than 5 MB/),
  "one line of 4 MB": shell(() => `${serve} --served-model-name ${"ab".repeat(2e6)} --tp eight\n`, found, true),
  "200,000 flags": shell(() => `${serve} --tp eight${" --port 1".repeat(200_000)}\n`, /more than 50,000 words/),
  "20,000 unknown flags": shell(
    () => `${serve} --tp eight${times(20_000, (n) => ` --flag-${n}`)}\n`,
    either(found, /limit-exceeded/),
    true,
  ),
  "20,000 keys": yaml(() => base(times(20_000, (n) => `, key-${n}: 1`)), either(found, /limit-exceeded/), true),
  "20,000 variables": shell(
    () => times(20_000, (n) => `export SGLANG_V${n}=1\n`) + broken,
    either(found, /limit-exceeded/),
    true,
  ),
  "10,000 launches": shell(() => broken.repeat(10_000), found, true),
  "10,001 launches": shell(() => broken.repeat(10_001), tooMany),
  "3,000 launches to fix": {
    ...shell(() => `${mixedSpellings}\n`.repeat(3000), /^\+.*--dp-size/m, true),
    args: ["--diff"],
  },
  "3,000 flags to remove": {
    ...shell(() => `${serve}${" --trust-remote-code".repeat(3000)}\n`, /^\+.*small --trust-remote-code$/m, true),
    args: ["--diff"],
  },
  "1,000 fixes that are withheld": {
    ...shell(
      () =>
        `A=--data-parallel-size\n${times(1000, (n) => `T${n}=(--tp_size)\n${serve} "\${T${n}[@]}" 2\npython3 -m sglang_router.launch_router "\${T${n}[@]}"\n`)}`,
      /./,
      true,
    ),
    args: ["--diff", "--unsafe-fixes"],
  },

  "nested subshells": shell(() => around(5000, "( ", broken, " )"), tooDeep),
  "nested substitutions": shell(() => around(5000, 'echo "$(', broken, ')"'), tooDeep),
  "nested ifs": shell(() => around(5000, "if a; then\n", broken, "fi\n"), tooDeep),
  "150 nested ifs": shell(() => around(150, "if a; then\n", broken, "fi\n")),
  "nested defaults": shell(() => `${serve} --tp ${around(5000, "${A:-", "1", "}")}\n`, tooDeep),
  "a chain of 20,000 &&": shell(() => "a && ".repeat(20_000) + broken, either(found, tooDeep)),
  "a chain of 20,000 elifs": shell(
    () => `if a; then :\n${"elif a; then :\n".repeat(20_000)}fi\n${broken}`,
    either(found, tooDeep, tooLong),
  ),
  "a sum of 50,000 terms": shell(
    () => `${serve} --tp eight --port $((${"1+".repeat(50_000)}1))\n`,
    either(found, tooDeep),
  ),
  "a test of 20,000 terms": shell(
    () => `[[ ${"! ".repeat(20_000)}a ]] && [ ${"a -o ".repeat(20_000)}a ] && ${broken}`,
    either(found, tooDeep),
  ),
  "a chain of 20,000 wrappers": shell(() => "env nohup ".repeat(10_000) + broken, either(found, tooDeep)),
  "nested heredocs": shell(
    () => times(500, (n) => `bash <<'E${n}'\n`) + broken + times(500, (n) => `E${499 - n}\n`),
    tooDeep,
  ),
  "nested YAML lists": yaml(() => `${config}a: ${around(50_000, "[", "", "]")}\n`, tooDeep),
  "nested YAML blocks": yaml(() => config + times(1000, (n) => `${" ".repeat(n)}a:\n`), tooDeep),
  "nested YAML dashes": yaml(() => `${config}a:\n${"- ".repeat(50_000)}b\n`, tooDeep),
  "nested Python": python(() => `server_args = ${around(50_000, "[", '"--sglang-tp"', "]")}\n`, tooDeep),
  "a Python sum of 50,000 strings": python(
    () => `a = ${'"--sglang-tp-size 1 " + '.repeat(50_000)}""\n`,
    either(tooDeep, /^Checked/m),
    true,
  ),
  "nested quotations": markdown(
    () => ["```sh\n", broken, "```\n"].map((line) => "> ".repeat(50_000) + line).join(""),
    either(found, tooDeep),
  ),
  "nested JSON": dockerfile(
    () => `FROM a\nCMD ${around(50_000, "[", '"sglang", "serve"', "]")}\n`,
    either(tooDeep, /^Checked/m),
  ),
  "nesting across formats": markdown(
    () =>
      `\`\`\`yaml\nrun: |\n${times(300, (n) => `  bash <<'E${n}'\n`)}  ${broken}${times(300, (n) => `  E${299 - n}\n`)}\`\`\`\n`,
    tooDeep,
  ),

  "an alias bomb": yaml(
    () => `${config}a0: &a0 [x]\n${times(40, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`)}`,
    /aliases .* more than 5 MB/,
  ),
  "a merge-key bomb": yaml(
    () => `${config}a0: &a0 {x: 1}\n${times(40, (n) => `a${n + 1}: &a${n + 1} {<<: [*a${n}, *a${n}], k${n}: 1}\n`)}`,
    either(found, /aliases .* more than 5 MB/),
  ),
  "an alias of itself": yaml(() => `${config}a: &a {<<: *a, b: [*a]}\n`, /^Checked/m),
  "a zip of 20,000": yaml(
    () =>
      `${base()}zip_override_a:\n  backend: {sglang_config: {aggregated: {port: [${times(20_000, (n) => `${n},`)}]}}}\n`,
    tooMany,
  ),
  "a sweep of a million": yaml(
    () =>
      `${base(', port: "{a0}"').replace(/^base:\n|^ {2}/gm, "")}sweep:\n${times(6, (n) => `  a${n}: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]\n`)}`,
    either(found, tooMany),
  ),
  "40 independent ifs": shell(
    () => `${times(40, (n) => `if [[ -n $V${n} ]]; then A+=(--port ${n}); fi\n`)}${serve} --tp eight "\${A[@]}"\n`,
  ),
  "a variable that doubles": shell(
    () => `A=x\n${'A="$A $A"\n'.repeat(100)}${serve} --tp eight $A\n`,
    either(found, /limit-exceeded/),
  ),
  "an array that doubles": shell(
    () => `A=(x)\n${'A+=("${A[@]}")\n'.repeat(100)}${serve} --tp eight "\${A[@]}"\n`,
    either(found, /limit-exceeded/),
  ),
  "a replacement that squares": shell(
    () => `A=xx\n${"A=${A//x/$A}\n".repeat(100)}${serve} --tp eight --host $A\n`,
    either(found, /limit-exceeded/),
  ),
  "a Dockerfile variable that doubles": dockerfile(
    () => `FROM a\nENV A=x\n${"ENV A=$A$A\n".repeat(100)}CMD ${serve} --tp eight --host $A\n`,
    either(found, /more than 5 MB/),
  ),
  "a Dockerfile reference that never closes": dockerfile(
    () => `FROM a\nENV A=\${${"a".repeat(300_000)}\nCMD ${broken}`,
  ),
  "a long build step on an official image": dockerfile(
    () => `FROM lmsysorg/sglang:v0.5.18\nRUN ${"pip cp sed ".repeat(50_000)}\nCMD ${broken}`,
  ),
  "a Kubernetes variable that doubles": yaml(
    () =>
      `containers:\n- command: [sglang, serve, --tp, eight, --host, $(A100)]\n  env:\n  - {name: A0, value: x}\n${times(100, (n) => `  - {name: A${n + 1}, value: $(A${n})$(A${n})}\n`)}`,
    either(found, /more than 5 MB/),
  ),
  "a notebook with 4 MB of output": notebook(() => notebookText([`!${broken}`], Array(100_000).fill("x".repeat(36)))),
  "a notebook of 2,000 cells": notebook(() => notebookText([...Array(2000).fill("import sglang\n!ls"), `!${broken}`])),
  "a notebook's cell of quotes and brackets": notebook(() =>
    notebookText([`${'("\\'.repeat(20_000)}\n%%`, `!${broken}`]),
  ),
  "a nested notebook": notebook(() => `{"sglang": ${around(50_000, "[", "1", "]")}}`, tooDeep),
  "an Engine with 5,000 keywords": python(
    () => `import sglang\nsglang.Engine(${times(5000, (n) => `field_${n}=1, `)})\n`,
    /\[unknown-flag\]/,
    true,
  ),
  "a Python list that doubles": python(
    () => `a = ["--tp", "8"]\n${"a = a + a\n".repeat(100)}run(["python3", "-m", "sglang.launch_server"] + a)\n`,
    /^Checked/m,
  ),
  "a Python list that extends itself": python(
    () => `a = ["--port", "8"]\n${"a.extend(a)\na += a\n".repeat(100)}run(["sglang", "serve"] + a)\n`,
    /^Checked/m,
  ),
  "Python calls that double": python(
    () =>
      `def f0():\n  return " "\n${times(60, (n) => `def f${n + 1}():\n  return f${n}() + f${n}() + f${n}()\n`)}run("${serve} --tp eight " + f60())\n`,
    either(found, /\[unread-launch\]/),
  ),
  "a ladder of 5,000 elifs": python(
    () =>
      `c = "${serve} --tp eight"\nif a == 0:\n  pass\n${times(5_000, (n) => `elif a == ${n + 1}:\n  c += " --port ${n}"\n`)}os.system(c)\n`,
    either(found, tooDeep),
  ),
  "a JavaScript string that doubles": javascript(
    () => `let a = "x";\n${"a += a;\n".repeat(100)}exec("${serve} --tp eight --host " + a);\n`,
  ),
  "40 independent ifs in JavaScript": javascript(
    () => `let c = "${serve} --tp eight";\n${times(40, (n) => `if (v${n}) c += " --port ${n}";\n`)}exec(c);\n`,
  ),
  "40 checks ahead of 40 ifs": javascript(
    () =>
      `export function f(v) {\n${times(40, (n) => `if (v.bad${n}) throw 1;\n`)}let c = "${serve} --tp eight";\n${times(40, (n) => `if (v.on${n}) c += " --port ${n}";\n`)}exec(c);\n}\n`,
  ),
  "nested JavaScript loops": javascript(
    () =>
      `const a = [1, 2, 3, 4, 5, 6, 7, 8];\n${times(12, (n) => `for (const v${n} of a)\n`)}exec("${serve} --tp eight");\n`,
  ),
  "endless JavaScript": javascript(() => `function f() { while (true) { f(); exec("${serve} --tp eight"); } }\nf();\n`),
  "a sum of 20,000 strings": javascript(
    () => `exec("${serve} --tp eight"${' + " "'.repeat(20_000)});\n`,
    either(found, tooDeep, /\[unread-launch\]/),
  ),
  "a page of 500 cells": javascript(() => cells(500)),
  "a page of 12,000 cells": javascript(() => cells(12_000), /more than 10,000 cells/, true),
  "an overlay that doubles its work": javascript(
    () =>
      `const f0 = () => [];\n${times(40, (n) => `const f${n + 1} = () => [...f${n}(), ...f${n}(), ...f${n}()];\n`)}${cells(200, 'overlayDims: [{ id: "a", options: [{ id: "b", flags: f40 }] }],')}`,
  ),
  "a minified bundle": javascript(
    () => `exec("${serve} --tp eight");${"a(b);".repeat(60_000)}\n`,
    /^Checked 0 launches/m,
  ),
  "nested JSX": javascript(
    () => `x = ${around(5_000, "<a>", `{"${serve} --tp eight"}`, "</a>")};\n`,
    either(found, tooDeep),
  ),
  "nested JavaScript brackets": javascript(() => `exec(${around(50_000, "(", `"${serve}"`, ")")});\n`, tooDeep),
  "a huge brace range": shell(() => `${serve} --tp eight --cuda-graph-bs {1..999999999999}\n`),
  "a product of braces": shell(() => `${serve} --tp eight --lora-paths ${"{a,b}".repeat(60)}\n`),
  "a huge seq and printf": shell(
    () => `printf -v A %999999999s x\n${serve} --tp eight --host "$A" --cuda-graph-bs $(seq 1 999999999)\n`,
  ),
  "a pattern that backtracks": shell(
    () =>
      `A=${"a".repeat(200)}\n[[ $A == ${"*a".repeat(30)}b || $A =~ ^(a+)+b ]] && B=1\n${serve} --tp eight --host \${A##${"*a".repeat(30)}b}$B\n`,
  ),
  "endless loops": shell(() => `for ((;;)); do while true; do i=$((i+1)); ${serve} --tp eight --port $i; done; done\n`),
  "nested loops": shell(
    () => times(12, (n) => `for v${n} in 1 2 3 4 5 6 7 8; do\n`) + broken + "done\n".repeat(12),
    either(found, tooLong, tooMany),
    true,
  ),
  "a recursive function": shell(() => `f() { f; f; ${broken}}\nf\n`),
  "calls that double": shell(
    () => `f0() { A+=x; }\n${times(60, (n) => `f${n + 1}() { f${n}; f${n}; }\n`)}f60\n${broken}`,
    either(found, tooLong),
    true,
  ),
  "eval recursion": shell(() => `A='eval "$A"; eval "$A"; ${broken}'\neval "$A"\n`, either(found, tooDeep, tooLong)),
  "bash -c recursion": shell(
    () => `export A='bash -c "$A"; bash -c "$A"; ${broken}'\nbash -c "$A"\n`,
    either(found, tooDeep, tooLong, tooMany),
  ),
  "a script that sources itself": shell(() => `source ./a.sh\nsource ./a.sh\n${broken}`),
  "a recipe with 5,000 profiles": yaml(
    () => `defaults: {mem_fraction_static: high}\nprofiles:\n${times(5_000, (n) => `  p${n}: {page_size: 1}\n`)}`,
    found,
    true,
  ),
  "profiles that multiply through aliases": yaml(
    () =>
      `defaults: {mem_fraction_static: 0.8}\nx0: &a0 {max_running_requests: 1}\n${times(5, (n) => `x${n + 1}: &a${n + 1} {profiles: {${times(8, (k) => `p${k}: *a${n}, `)}}}\n`)}`,
    tooMany,
    true,
  ),
  "long defaults beside many profiles": yaml(
    () => `defaults: ${"--mem-fraction-static 0.8 ".repeat(1_000)}\nprofiles:\n${times(1_000, (n) => `  p${n}: {}\n`)}`,
    /more than 500,000 flags/,
  ),
  "a recipe of sections 190 deep": yaml(
    () => `server: ${around(190, "{server: ", "{mem_fraction_static: high}", "}")}\n`,
  ),
  "JSON nested past the limit": of("a.json")(() => around(5_000, "[", '{"mem_fraction_static": 1}', "]"), tooDeep),
  "JSON with comments that never end": of("a.jsonc")(
    () => `{"server": {"mem_fraction_static": "high"}}\n${"/* /".repeat(50_000)}`,
  ),
  "JSON with a string of 2 MB": of("a.json")(
    () => `{"server": {"mem_fraction_static": "high"}, "note": "${"a\\n".repeat(700_000)}"}`,
    found,
    true,
  ),
  "5,000 overrides of a trainer": shell(
    () =>
      `python3 -m verl.trainer.main_ppo ${times(5_000, (n) => `a${n}.rollout.name=sglang `)} +a.rollout.engine_kwargs.sglang.page_sizee=2\n`,
    /\[unknown-flag\]/,
  ),
  "a GPU and a model with names of 100,000 letters": shell(
    () => `# launchlint: gpu=${"h100-".repeat(20_000)} model=${"Qwen3-8B_".repeat(11_000)}\n${broken}`,
  ),
  "a comment that names GPUs 50,000 times": shell(
    () => `# ${"8x H100 80 GB ".repeat(50_000)}\n${serve} --tp 2\n${broken}`,
  ),
  "1,000 launches that do not fit a guessed GPU": shell(
    () => times(1_000, (n) => `# 1 x L4\n${serve.replace("acme/small", "Qwen/Qwen3-32B")} --port ${n + 2_000}\n`),
    /\[weights-do-not-fit\]/,
    true,
  ),
  "a layout of a billion ranks on a known model": shell(
    () =>
      `# launchlint: gpu=h100 model=deepseek-ai/DeepSeek-R1\n${serve} --tp 1073741824 --ep 3 --pp-size 1000000 --context-length 1${"0".repeat(30)}\n`,
    /\[attention-tp-must-divide-heads\]/,
  ),
  ...Object.fromEntries(longRuns),
};
