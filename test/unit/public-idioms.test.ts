import { describe, expect, test } from "vitest";
import { argvs, check, fixesOf, open } from "../support/project";

const release = "0.5.18";
const py = { file: "run.py", release };
const serve = "sglang serve --model-path m";
const dp = "--tp 8 --dp 8 --enable-dp-attention";
const problems = (text, given) =>
  open(text, { release, ...given })
    .findings.filter(({ severity }) => severity !== "hint")
    .map(({ rule, severity }) => `${rule}:${severity}`);

describe("Python builders", () => {
  test("a bare generator may unpack pairs", () => {
    const code = `F = {"--tp": 2, "--port": 1}\nos.system("${serve} " + " ".join(f"{k} {v}" for k, v in F.items()))`;
    expect(argvs(code, py)).toEqual([["--model-path", "m", "--tp", "2", "--port", "1"]]);
  });

  test("text with an unknown part is no switch", () => {
    const code = `def f(name):
    flags = []
    for k, v in dict(host=f"{name}.local").items():
        flags.append(f"--{k}" if v is True else f"--{k} {v}")
    os.system("${serve} " + " ".join(flags))
`;
    expect(argvs(code, py)).toHaveLength(1);
    expect(problems(code, py)).toEqual([]);
  });
});

describe("a comment in a document that stands for more flags", () => {
  const md = { file: "guide.md" };
  const fence = (rest) => `\`\`\`bash\nsglang serve --sleep-on-idle${rest}\n\`\`\`\n`;

  test.each(["# ... rest of args", "# …", "# other flags"])("%s leaves none missing", (comment) => {
    expect(problems(fence(` \\\n  ${comment}`), md)).toEqual([]);
  });

  test("another comment does not, and written flags are still checked", () => {
    expect(problems(fence("\n# then wait"), md)).toEqual(["missing-model:error"]);
    expect(problems(fence(" --tp many \\\n  # ..."), md)).toEqual(["invalid-value:error"]);
  });
});

test("a model that the caller may give is not missing, but one that a branch forgets is", () => {
  const code = `c = ["python3", "-m", "sglang.launch_server"]
for name, flag in {"MODEL": "--model-path", "TP": "--tp"}.items():
    value = os.getenv(name)
    if value is not None and value != "":
        c.extend([flag, value])
subprocess.Popen(c)`;
  expect(problems(code, py)).toEqual([]);
  const script = (test) => `A=()\nif [ ${test} ]; then A+=(--model-path "$MODEL"); fi\nsglang serve "\${A[@]}"\n`;
  expect(problems(script('-n "$MODEL"'))).toEqual([]);
  expect(problems(script('"$GPU" = h200'))).toEqual(["missing-model:error"]);
});

describe("the scenario", () => {
  const found = ["dp-attention-low-latency:warning"];
  const script = (mode) =>
    `MODE=\${1:-${mode}}\nif [ "$MODE" = throughput ]; then N=8; else N=1; fi\n${serve} ${dp} --stream-interval $N\n`;

  test("of an else is the variable's default", () => {
    expect(problems(script("latency"))).toEqual(found);
    expect(problems(script("debug"))).toEqual([]);
    const code = `def f(goal="low-latency"):\n    n = 8 if goal == "throughput" else 1\n    os.system(f"${serve} ${dp} --stream-interval {n}")`;
    expect(problems(code, py)).toEqual(found);
  });

  test("of an else is scoped by the test that it fails", () => {
    const [fixed] = Object.values(fixesOf(script("latency"), "dp-attention-low-latency", { release }));
    expect(fixed).toContain('[ "$MODE" = throughput ]');
    expect(problems(fixed)).toEqual([]);
  });

  test("does not follow from a test's limit on requests", () => {
    const code = `os.system("${serve} ${dp} --max-running-requests 16")`;
    expect(problems(code, py)).toEqual(found);
    expect(problems(code, { file: "test_dp.py" })).toEqual([]);
  });
});

test("speculation's limit is a warning only where the workload exceeds it", () => {
  const only = ["speculation-caps-running-requests"];
  const launch = `sglang serve --model-path deepseek-ai/DeepSeek-R1 --tp 8 «--speculative-algorithm» EAGLE`;
  check(launch, { only, release, findings: [`${only}:info`] });
  check(`${launch} &\npython3 -m sglang.bench_serving --max-concurrency 64`, {
    only,
    release,
    findings: [`${only}:warning`],
  });
});

describe("a fix", () => {
  const fixed = (text, given) => {
    const { service, analysis } = open(text, { release, ...given });
    return service.fixAll(analysis, () => true).analysis.document.text;
  };

  test("renames no key that a launcher reads among its own", () => {
    const yaml = { file: "job.yaml" };
    const keys = "engine: sglang\nserver:\n  max_running_requests: 64\n  cuda_graph_max_bs: 128\n";
    const mixed = `${keys}  validate_weight: false\n`;
    expect(problems(mixed, yaml)).toEqual(["deprecated-flag:info"]);
    expect(fixed(mixed, yaml)).toBe(mixed);
    expect(fixed(keys, yaml)).toContain("cuda_graph_max_bs_decode: 128");
  });

  test("of DeepEP's old switch keeps its mode", () => {
    const launch = `${serve} --tp 8 --enable-deepep-moe --deepep-mode low_latency --enable-eplb\n`;
    expect(problems(launch)).toEqual(["unknown-flag:error"]);
    expect(fixed(launch)).toBe(launch.replace("--enable-deepep-moe", "--moe-a2a-backend deepep"));
  });

  test("takes a flag out of its own piece, and leaves the next alone", () => {
    const page = (flags) => String.raw`let c = "${serve}";
if (a) c += " \\\n  --dp 1${flags}";
c += " \\\n  --port 1";
execSync(c);`;
    expect(fixed(page(String.raw` \\\n  --enable-dp-attention`), { file: "run.js" })).toBe(page(""));
  });
});

test("bare JSON is a fault in a string for a shell, and not in one for a helper that may split it", () => {
  const command = 'python3 -m sglang.launch_server --model-path m --lora-paths {"lora_name":"a","lora_path":"b"}';
  const rules = (run) => open(`${run}("""${command}""")\n`, { file: "a.py", release }).findings.map(({ rule }) => rule);
  expect(rules("launch_server_cmd")).toEqual([]);
  expect(rules("import os\nos.system")).toEqual(["shell-quoting"]);
});

test("a field that may be left empty, and a document's sample of a generator, lack nothing", () => {
  const page = (rest) =>
    `const page = { generateCommand: function (values) {\n  let cmd = "python3 -m sglang.launch_server";\n  cmd += ${rest};\n  return cmd;\n} };\n`;
  const rules = (text, file) => open(text, { file }).findings.map(({ rule }) => rule);
  expect(rules(page('" --model " + (values.name || "")'), "page.js")).toEqual([]);
  expect(rules(page('" --model " + ""'), "page.js")).toEqual(["missing-value"]);
  expect(rules(`~~~js\n${page('" --tp 2"')}~~~\n`, "README.md")).toEqual([]);
});

test("the paths of a script for another host do not multiply those that lead to it", () => {
  const each = (line) => Array.from({ length: 7 }, (_, index) => line(index)).join("");
  const outer = each((index) => `if [ -f /a${index} ]; then N="$N"a; else N="$N"b; fi\n`);
  const inner = each((index) => `[ -f /b${index} ] && K="\\\${K}${index}"\n`);
  const text = `N=\n${outer}ssh node bash -s <<END\nK=k\n${inner}${serve} --served-model-name $N --api-key \\$K --tp many\nEND\n`;
  expect(problems(text)).toEqual(["invalid-value:error"]);
});

test("a test for a method of the launch arguments hides no field", () => {
  const guarded = (use) => `if hasattr(server_args, "freeze"):\n    server_args.${use}\n`;
  expect(problems(guarded("freeze()"), py)).toEqual([]);
  expect(problems(guarded("freeze.clear()"), py)).toEqual(["defensive-getattr:warning"]);
});

test("a fork that has flags of its own may have lifted a start-up check, but not arithmetic", () => {
  const startup = (flags, given = { release: undefined }) =>
    problems(`${serve} ${flags}`, given).filter((each) => !each.startsWith("unknown-flag"));
  const refused = "--attention-backend flashmla --enable-deterministic-inference";
  expect(startup(refused)).toEqual(["deterministic-attention-backend:error"]);
  expect(startup(`${refused} --acme-router`)).toEqual(["deterministic-attention-backend:warning"]);
  expect(startup(`${refused} --acme-router`, {})).toEqual(["deterministic-attention-backend:error"]);
  expect(startup("--tp 4 --dp 8 --enable-dp-attention --acme-router")).toEqual([
    "dp-attention-tp-not-multiple-of-dp:error",
  ]);
});

test.each([
  ["--sglang-dp-size 2", "The trainer stops"],
  ["--sglang-tp-size 2", "The trainer takes the TP size"],
  ["--sglang-host 0.0.0.0", "The trainer replaces"],
  ["--sglang-port 1", "The trainer sets --port"],
  ["--router-log-level debug", "Miles replaces"],
])("Miles is named only for what slime does not do: %s", (flags, start) => {
  const { findings } = open(`python3 train.py --rollout-num-gpus-per-engine 4 --sglang-page-size 64 ${flags}\n`, {
    release,
  });
  expect(findings.map(({ message }) => message.slice(0, start.length))).toEqual([start]);
});

test.each([
  ['"tok_s": 91.4', 0],
  ['"output_throughput": 1503.27', 0],
  ['"latency_ms": 12.5', 0],
  ['"target_tok_s": 91.4', 1],
  ['"max_latency_s": 0.5', 1],
  ['"ttft_ms": 200', 1],
])("a command in JSON is a record only beside a measured speed: %s", (figure, launches) => {
  const text = `{"runs": [{"command": "${serve} --cuda-graph-max-bs 8", ${figure}}]}\n`;
  expect(open(text, { file: "runs.json", release }).launches).toHaveLength(launches);
});

describe("slots that an installer fills in", () => {
  test.each(["__PORT__", "@PORT@", "@@PORT@@", "%PORT%", "PORT_PLACEHOLDER"])("%s is an unknown word", (slot) => {
    expect(problems(`${serve} --port ${slot} --tp=${slot} --trust-remote-code ${slot}\n`)).toEqual([]);
    const list = JSON.stringify([...serve.split(" "), "--port", slot]);
    expect(problems(`subprocess.run(${list})\n`, py)).toEqual([]);
  });

  test("the rest of a unit's template is checked and fixed", () => {
    const unit = (flag) => `[Service]\nExecStart=/usr/bin/${serve} --port __PORT__ ${flag} __SHARE__\n`;
    check(unit("«--mem-fraction-statik»"), {
      file: "llm.service.in",
      release,
      findings: ["unknown-flag:error"],
      fixed: unit("--mem-fraction-static"),
    });
  });

  test.each(["__PORT", "@8000", "PORT"])("%s is no slot", (value) => {
    expect(problems(`${serve} --port ${value}\n`)).toEqual(["invalid-value:error"]);
  });
});

test("a project that has sglang_ fields which no trainer registers is told nothing of their defaults", () => {
  const share = 'share = getattr(args, "sglang_mem_fraction_static", 0.7)\n';
  const told = (code) => open(code, py).findings[0].message;
  const own = `${share}nodes = getattr(args, "sglang_nnodes", 1)\n`;
  expect(told(share)).toContain("defaults to None");
  expect(told(own)).toContain("If the field is always there");
  expect(fixesOf(own, "defensive-getattr", py)).toEqual({});
  expect(told(`${share}groups = getattr(args, "sglang_config", None)\n`)).toContain("defaults to None");
});

test("a version shim stays info in such a project", () => {
  const code = 'a = getattr(args, "sglang_moe_dp_size", 1)\nb = getattr(args, "sglang_nnodes", 1)\n';
  expect(open(code, { file: "run.py" }).findings.map(({ severity }) => severity)).toEqual(["info", "warning"]);
});

test("flags in a message of several lines are no unread launch", () => {
  const lines = '    "--context-length and "\n    f"--max-running-requests {n} "\n    "--disable-radix-cache"\n)\n';
  const rulesOf = (head) => open(`import sglang\n${head}(\n${lines}`, py).findings.map(({ rule }) => rule);
  expect(rulesOf("raise ValueError")).toEqual([]);
  expect(rulesOf("flags = ")).toEqual(["unread-launch"]);
});
