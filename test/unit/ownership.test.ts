import { describe, expect, test } from "vitest";
import { type Given, open, root } from "../support/project";

const serve = "python3 -m sglang.launch_server --model-path acme/m";
const at = (release: string) => `# launchlint: sglang=${release}\n`;
const [old, current] = ["--cuda-graph-max-bs 8", "--cuda-graph-max-bs-decode 8"];
const dead = "SGLANG_ENABLE_FLASHINFER_GEMM=1";
const jit = "SGL_ENABLE_JIT_DEEPGEMM";
const image = (release: string) => `lmsysorg/sglang:v${release}`;

function fixed(text: string, given: Given = {}, unsafe = false) {
  const { service, analysis } = open(text, { release: "0.5.18", ...given });
  return service.fixAll(analysis, (fix) => fix.safe || unsafe).analysis.document.text;
}

function plan(text: string, given: Given = {}) {
  const { service, analysis } = open(text, given);
  return service.planUpgrade(analysis, { version: "0.5.18", assumeUpgraded: false });
}

const upgraded = (text: string, given: Given = {}) => [...plan(text, given).texts.values()].at(-1) ?? text;

describe("a variable", () => {
  test.each([
    `A=(%)\n${serve} "\${A[@]}" "$@"`,
    `A="%"\nB="--tp 2 $A"\n${serve} $B`,
    `A="%"\necho "flags: $A" >&2\n${serve} $A > server.log 2>&1 &\nclient`,
    `A=(${serve} %)\nprintf '%q ' "\${A[@]}" | tee "$OUT/command.txt"\n"\${A[@]}" &`,
    `A=(${serve} %)\nkeep() { local to=$1; shift; printf '%q ' "$@" | tee "$to"; mkdir "$to.d"; }\nkeep out "\${A[@]}"\n"\${A[@]}"`,
    `A="%"\n${serve} $A\nclient --framework lm-eval --port 1`,
    `f() { echo "%"; }\n${serve} $(f)`,
    `read -ra A <<< "%"\n${serve} "\${A[@]}"`,
    `run() { "$@"; }\nrun mkdir out\nrun ${serve} %`,
    `[ -n "$DRY" ] && R=echo || R=\n$R ${serve} %`,
    `A="%"\nif [ -n "$A" ]; then echo on; fi\n${serve} $A`,
    `A=(%)\n${serve} \${A[@]+"\${A[@]}"}`,
    `A="%" # A is for the server\n${serve} $A`,
    `A="%"\nrun() { ${serve} "$@"; }\nrun $A`,
    `run() { client "$1"; shift; ${serve} "$@"; }\nrun small %`,
    `run() { local extra="$1"; ${serve} $extra; }\nrun "%"`,
    `A="%"\ndocker run ${image("0.5.18")} bash -c "${serve} $A"`,
    `A="%"\nC="${serve} $A"\neval "$C"`,
    `A="%"\nC="${serve} $A"\nbash -c "$C"`,
    `A="%"\nssh host <<END\n${serve} $A\nEND`,
    `A="%"\nsource venv/bin/activate\n${serve} $A`,
    `for A in "%" "--tp 2"; do ${serve} $A; done`,
    `set -- % "$@"\n${serve} "$@"`,
    `A="%"\nclient "$AB" --A\n${serve} $A`,
    `A="%"\nfor k in "\${!M[@]}"; do client $k; done\n${serve} $A`,
    `A="%"\r\n${serve} $A\r\n`,
  ])("that only launches read is edited: %s", (frame) => {
    const text = (flag: string) => `${frame.replace(/%(?!q)/, flag)}\n`;
    expect(fixed(text(old))).toContain(current);
  });

  test.each([
    "vllm serve $A",
    'B="$A --x"\nclient $B',
    'client "${A#--}"',
    'name=A\nclient "${!name}"',
    'client "${!1}"',
    "declare -n r=A\nclient $r",
    "eval 'client $A'",
    'eval "client \\$$1"',
    "trap 'client $A' EXIT",
    "export A\n./other",
    "export A\npython3 report.py",
    "source ./missing.sh",
    'case "$A" in *max-bs\\ *) client ;; esac',
    "[[ $A == *bs\\ 8 ]] && client",
    'echo "$A" > args.txt',
    'echo "$A" | xargs client',
    'client $(echo "$A")',
    "cat > job.txt <<END\nclient $A\nEND",
    'client <<< "$A"',
    'f() { client "$@"; }\nf $A',
    "for w in $A; do client $w; done",
    `bash -c "${serve} $A; client $A"`,
    `C="${serve} $A; client $A"\neval "$C"`,
    `${serve} $A > "out-$A.txt"`,
    `docker run --name "$A" ${image("0.5.18")} ${serve} $A`,
  ])("stays when there is also: %s", (reader) => {
    const text = `A="${old}"\n${serve} $A\n${reader}\n`;
    expect(fixed(text, {}, true)).toContain(`A="${old}"`);
  });

  test.each([
    `run() { ${serve} "$@"; client "$@"; }\nrun ${old}\n`,
    `set -- ${old}\n${serve} "$@"\nclient "$@"\n`,
    `f() { echo "${old}"; }\n${serve} $(f)\nclient $(f)\n`,
    `A="${old}"\nf() { echo "$A"; }\n${serve} $A\nclient $(f)\n`,
    `read -ra A <<< "${old}"\n${serve} "\${A[@]}"\nclient "\${A[@]}"\n`,
    `printf -v A %s "${old}"\n${serve} $A\nclient $A\n`,
    `A=$(cat <<END\n${old}\nEND\n)\n${serve} $A\nclient $A\n`,
    `for e in sglang.launch_server vllm.api; do python3 -m $e --model-path m ${old}; done\n`,
    `if [ -n "$X" ]; then C=(vllm serve m); else C=(${serve}); fi\nC+=(${old})\n"\${C[@]}"\n`,
    `eval 'true && export ${dead}'\n${serve}\n`,
    `set -a\nA="${old}"\n${serve} $A\n./other\n`,
    `source ./missing.sh\nA="${old}"\n${serve} $A\nrun_benchmark\n`,
    `: "\${A:=${old}}"\n${serve} $A\nclient $A\n`,
    `export "A=${old}"\n${serve} $A\nclient $A\n`,
    `export ${jit}=0\n${serve}\ndocker run -e ${jit} acme/old\n`,
    `export ${jit}=0\n${serve}\nbash other.sh\n`,
  ])("stays in: %s", (text) => {
    expect(fixed(text)).toBe(text);
  });

  test.each([
    ["README.md", `\`\`\`bash\nA="${old}"\n${serve} $A\n%\n\`\`\`\n`, "client $A"],
    ["README.md", `\`\`\`bash\nA="${old}"\n${serve} $A\n\`\`\`\n\n%\n`, "```bash\nclient $A\n```"],
    [
      "compose.yaml",
      `services:\n  s:\n    image: ${image("0.5.18")}\n    command:\n      - bash\n      - -c\n      - |\n        A="${old}"\n        ${serve} $$A\n        %\n`,
      "client $$A",
    ],
  ])("in %s is edited unless it has another reader", (file, frame, reader) => {
    expect(fixed(frame.replace("%", ""), { file })).toContain(current);
    expect(
      fixed(
        frame.replace("%", () => reader),
        { file },
      ),
    ).not.toContain(current);
  });
});

describe("a statement", () => {
  test.each([
    "[ -n $F ] && %",
    "[ -n $F ] || %",
    "% && client",
    "[ -n $F ] &&\n  %",
    "if [ -n $F ]; then\n  %\nfi",
    "if [ -n $F ]; then %; fi",
    "if [ -n $F ]; then\n  client\nelse\n  # why\n  %\nfi",
    "f() {\n  %\n}\nf",
    "for i in 1; do\n  %\ndone",
    "{\n  %\n}",
    "%; client",
  ])("stays in: %s", (frame) => {
    const text = `${frame.replace("%", `export ${dead}`)}\n${serve}\n`;
    expect(fixed(text)).toBe(text);
  });

  test.each([
    [`export ${dead}\n`, ""],
    [`if [ -n $F ]; then\n  export ${dead}\n  client\nfi\n`, "if [ -n $F ]; then\n  client\nfi\n"],
    [`export A=1 ${dead}\n`, "export A=1\n"],
    [`${dead} `, ""],
  ])("goes from: %s", (before, after) => {
    expect(fixed(`${before}${serve}\n`)).toBe(`${after}${serve}\n`);
  });
});

describe("a flag takes only its own values", () => {
  const gone = "--enable-piecewise-cuda-graph";
  test.each(['"$@"', "$EXTRA", '"${MORE[@]}"', "$(cat flags)", '"$ONE"'])("and leaves %s", (rest) => {
    expect(upgraded(`${at("0.5.9")}${serve} ${gone} ${rest}\n`)).toBe(`${at("0.5.18")}${serve} ${rest}\n`);
  });

  test("and leaves the model of sglang serve", () => {
    expect(upgraded(`${at("0.5.9")}sglang serve ${gone} acme/m\n`)).toContain(" acme/m");
  });

  test.each(["--enforce-eager", "--disable-log-requests", "--num-prompts", "--cuda-graph-bs 1 --cuda-graph-bs 2 4"])(
    "where nothing tells how many %s has",
    (flag) => {
      expect(fixed(`${serve} ${flag} "$@"\n`, {}, true)).toContain('"$@"');
    },
  );
});

describe("a duplicate", () => {
  const flag = "--trust-remote-code";
  test.each([
    ["serve.sh", `A=()\n[ -n "$X" ] && A+=(${flag})\n[ -n "$Y" ] && A+=(${flag})\n${serve} "\${A[@]}"\n`],
    ["serve.sh", `A=(${flag})\nE=\${E:-${flag}}\n${serve} "\${A[@]}" "\${A[@]}" $E\n`],
    ["serve.sh", `A=(--port 1 "$@")\nA+=(--port 1)\n${serve} "\${A[@]}" "\${A[@]}"\n`],
    ["serve.sh", `for i in 1 2; do A+=" ${flag}"; done\nE=\${E:-${flag}}\n${serve} $A $E\n`],
    ["serve.sh", `E=\${E:-${flag}}\n${serve} ${flag} $E\n`],
    ["serve.sh", `[ -n "$X" ] && P="--port 2"\n${serve} --port 1 $P\n`],
    ["server.yaml", `model-path: m\n{% if a %}\ntp-size: 8\n{% else %}\ntp-size: 8\n{% endif %}\n`],
    [
      "pod.yaml",
      `kind: Pod\nspec:\n  containers:\n    - image: ${image("0.5.18")}\n      command: [sglang, serve, m]\n      args:\n        {{- if .a }}\n        - --host=a\n        - ${flag}\n        {{- end }}\n        {{- if .b }}\n        - ${flag}\n        {{- end }}\n`,
    ],
  ])("stays in %s: %s", (file, text) => {
    expect(fixed(text, { file })).toBe(text);
  });

  test("goes from the branch, where the other copy is on every path", () => {
    const text = (more: string) => `A=(${flag})\n[ -n "$X" ] && A+=(--tp 2${more})\n${serve} "\${A[@]}"\n`;
    expect(fixed(text(` ${flag}`))).toBe(text(""));
  });

  test("never loses the copy that wins", () => {
    const text = `P=\n[ -n "$X" ] && P="--port 2"\n${serve} --port 1 $P\n`;
    expect(fixed(text, {}, true)).toBe(text);
  });
});

describe("an anchor", () => {
  const compose = (other: string) => `x-env: &env
  ${jit}: "0"
services:
  s:
    image: ${image("0.5.18")}
    environment: *env
    command: ${serve} --host 0.0.0.0
  other:
    image: ${image("0.5.18")}
${other}`;
  test.each([
    ["    environment: *env\n", false],
    ["    environment: {<<: *env, A: b}\n    command: ./start\n", false],
    [`    environment: *env\n    command: ${serve} --host 0.0.0.0\n`, true],
    ["    command: ./start\n", true],
  ])("is edited only if launches alone inherit it: %s", (other, isEdited) => {
    expect(fixed(compose(other), { file: "compose.yaml" }).includes(jit)).toBe(!isEdited);
  });
});

describe("a file that others take in", () => {
  const library = `A="${old}"\n`;
  const user = (release: string, more = "") => `${at(release)}source "$(dirname "$0")/lib.sh"\n${serve} $A\n${more}`;
  const saved = (beside: Record<string, string>) => {
    const { service, analysis } = open(user("0.5.18"), { beside: { "lib.sh": library, ...beside } });
    return service.safeEdits([analysis], `${root}/lib.sh`)?.edits;
  };

  test("is fixed on save if all of them ask for it", () => {
    expect(saved({})).toHaveLength(1);
    expect(saved({ "b.sh": user("0.5.18"), "sub/lib.sh": library, "sub/c.sh": user("0.5.5") })).toHaveLength(1);
  });

  test.each([
    { "old.sh": user("0.5.5") },
    { "b.sh": user("0.5.18", "client $A\n") },
    { "jobs/bench": "#!/bin/bash\n. ../lib.sh\nclient $A\n" },
    { "far.sh": 'source "$TOOLS/v1/lib.sh"\nclient $A\n' },
    { "middle.sh": "source lib.sh\n", "old.sh": `${at("0.5.5")}source middle.sh\n${serve} $A\n` },
  ])("stays on save beside the unopened %j", (beside) => {
    expect(saved(beside)).toBeUndefined();
  });

  test("keeps the positional parameters that another of them passes on", () => {
    const beside = { "lib.sh": `set -- ${old}\n`, "b.sh": 'source lib.sh\nclient "$@"\n' };
    const { service, analysis } = open(`${at("0.5.18")}source lib.sh\n${serve} "$@"\n`, { beside });
    expect(service.fixAll(analysis, () => true)).toMatchObject({ fixed: 0, blockingFiles: [`${root}/b.sh`] });
  });

  test("is upgraded only along with them", () => {
    const { otherUsers } = plan(user("0.5.9"), { beside: { "lib.sh": library, "old.sh": user("0.5.5") } });
    expect(otherUsers).toEqual([{ user: `${root}/old.sh`, shared: `${root}/lib.sh` }]);
  });
});

describe("an upgrade", () => {
  const moe = "--enable-ep-moe";
  test.each([
    ["TP=${TP:-8}\n% --tp $TP %", "--ep-size $TP"],
    ['TP=8\n% --tp "$TP" %', '--ep-size "$TP"'],
    ["% --tp=${1:-8} %", "--ep-size ${1:-8}"],
    ['% --tp "$TP" %', '--ep-size "$TP"'],
    ["% --tp 4 %", "--ep-size 4"],
    ['TP=8\n[ -n "$S" ] && TP=4\nbash -c "% --tp $TP %"', "--ep-size $TP"],
  ])("writes a size as the one that it follows: %s", (frame, size) => {
    const text = (flag: string) => `${frame.replace("%", serve).replace("%", () => flag)}\n`;
    expect(upgraded(at("0.4.10") + text(moe))).toBe(at("0.5.18") + text(size));
  });

  test.each([
    `command: ${serve} --host 0.0.0.0 --tp \${TP:-8} %--ep-size \${TP:-8}`,
    `command: ["sglang", "serve", "--model-path", "m", "--tp", "\${TP:-8}", "%--ep-size", "\${TP:-8}`,
  ])("does so in Compose: %s", (frame) => {
    const [start, size] = frame.replace('"sglang", "serve"', '"python3", "-m", "sglang.launch_server"').split("%");
    const end = start.includes("[") ? '"]' : "";
    const text = (release, flag) => `services:\n  s:\n    image: ${image(release)}\n    ${start}${flag}${end}\n`;
    expect(upgraded(text("0.4.10", moe), { file: "compose.yaml" })).toBe(text("0.5.18", size));
  });

  test.each([
    `${at("0.4.10")}${serve} --tp $(nproc) ${moe}\n`,
    `${at("0.4.10")}${serve} \${EP:-${moe}} --ep-size 3 --tp 6\n`,
    `${at("0.4.10")}A="${moe}"\n${serve} --tp 8 $A\nclient $A\n`,
    `${at("0.4.10")}A="${moe}"\nrun() { ${serve} --tp $1 $A; }\nrun "$2"\n`,
    `V=0.5.9\ndocker run ${image("$V")} ${serve}\ndocker run acme/client:$V\n`,
    `run() { docker run ${image("$1")} ${serve}; }\nrun 0.5.9\nrun 0.5.14\n`,
  ])("leaves alone: %s", (text) => {
    expect(plan(text).obstacles).not.toEqual([]);
  });

  test.each([
    `V=0.5.9\necho "on $V"\ndocker run ${image("$V")} ${serve}\n`,
    `I=${image("0.5.9")}\ndocker run "$I" ${serve}\n`,
    `I=${image("0.5.9")}\ndocker pull "$I"\ndocker run "$I" ${serve}\n`,
  ])("moves a tag that only launches read: %s", (text) => {
    expect(upgraded(text)).toBe(text.replace("0.5.9", "0.5.18"));
  });

  test("moves a Dockerfile's argument unless another step reads it", () => {
    const text = (step: string) => `ARG V=0.5.9\nFROM ${image("${V}")}\n${step}CMD ${serve} --host 0.0.0.0\n`;
    expect(upgraded(text(""), { file: "Dockerfile" })).toContain("V=0.5.18");
    expect(upgraded(text("ARG V\nCOPY patches-${V} /p\n"), { file: "Dockerfile" })).toContain("V=0.5.9");
  });
});

describe("scoping DP attention", () => {
  const recipe = (base: string, fast: string, wide: string) => `base:
  name: a
  model: {path: m, container: "${image("0.5.18")}", precision: fp8}
  resources: {gpu_type: h200, gpus_per_node: 8, agg_nodes: 1, agg_workers: 1}
  backend:
    sglang_config:
      aggregated:
${base}        tp-size: 8
override_lowlat:
  benchmark: {concurrencies: [4]}
${fast}override_maxtpt:
  benchmark: {concurrencies: [512]}
  backend:
    sglang_config:
      aggregated:
        page-size: 64
${wide}`;
  const keys = "        # One rank a GPU\n        dp-size: 8\n        enable-dp-attention: true  # for throughput\n";

  test("carries the keys' comments along", () => {
    expect(fixed(recipe(keys, "", ""), { file: "recipe.yaml" }, true)).toBe(recipe("", "", keys));
  });

  test("leaves no empty anchor", () => {
    const text = (merge: string) => `x-dp: &dp
  dp-size: 8
  enable-dp-attention: true
name: a
model: {path: m, container: "${image("0.5.18")}", precision: fp8}
resources: {gpu_type: h200, gpus_per_node: 8, prefill_nodes: 1, prefill_workers: 1, decode_nodes: 1, decode_workers: 1}
backend:
  sglang_config:
    prefill:
      <<: *dp
      tp-size: 8
    decode:
${merge}      tp-size: 8
benchmark: {concurrencies: [4]}
`;
    const { service, analysis } = open(text("      <<: *dp\n"), { file: "recipe.yaml" });
    const after = service.fixAll(analysis, (_, { rule }) => rule === "dp-attention-low-latency").analysis;
    expect(after.document.text).toBe(text(""));
  });
});

test("3.33 goes where the value is defined", () => {
  const launch = `${serve} --tp 8 --dp 8 --enable-dp-attention --schedule-conservativeness`;
  expect(fixed(`C=\${C:-3}\necho "C=$C"\n${launch} "$C"\n`, {}, true)).toMatch(/C=\$\{C:-3\.33\}.*"\$C"\n$/s);
  expect(fixed(`${launch} \${C:-3}\n`, {}, true)).toContain("${C:-3.33}");
});

test("a directive's remark stays", () => {
  expect(fixed(`# launchlint: disable=flag-style -- ticket 12\n${serve}\n`)).toBe(`# ticket 12\n${serve}\n`);
});

test("a Python list that another command takes stays", () => {
  const text = (more: string) =>
    `c = ["--cuda-graph-max-bs", "8"]\nrun(["python3", "-m", "sglang.launch_server", "--model-path", "m"] + c)\n${more}`;
  expect(fixed(text(""), { file: "a.py" }, true)).toContain("max-bs-decode");
  expect(fixed(text('run(["vllm"] + c)\n'), { file: "a.py" }, true)).not.toContain("max-bs-decode");
});
