import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { Configurations } from "../../server/src/project/configuration";
import { memoryHost } from "../../server/src/project/memory-host";
import { argvs, check, fixesOf, open, root, unmark } from "../support/project";

const given = { file: "recipe.yaml", release: "0.5.18" };
const inJson = { ...given, file: "recipe.json" };
const wordsOf = (text: string, more = {}) =>
  open(text, { ...given, ...more }).launches.map(({ written, words }) =>
    `${written.variant ?? ""}: ${words.map((word) => word.text).join(" ")}`.replace(/^: /, ""),
  );
const problemsOf = (text: string, more = {}) =>
  open(text, { ...given, ...more })
    .findings.filter(({ severity }) => severity === "error" || severity === "warning")
    .map(({ rule, severity }) => `${rule}:${severity}`);
const scope = "Scope DP attention to the other scenarios";
const dp = { dp_size: 8, enable_dp_attention: true };
const dpFlags = "--dp-size 8 --enable-dp-attention";

/** Layouts in which DP attention reaches both scenarios, and belongs to one. */
const unscoped = {
  "defaults and profiles": `engine: sglang
defaults:
  tp_size: 8
  dp_size: 8
  enable_dp_attention: true
profiles:
  low-latency:
    max_running_requests: 8
  high-throughput:
    max_running_requests: 512
`,
  "scenarios beside a common block": `common: {tp: 8, dp: 8, enable_dp_attention: true}
low_latency: {cuda_graph_max_bs_decode: 16}
max_throughput: {chunked_prefill_size: 16384}
`,
  "arguments at the top": `framework: sglang
server_args:
  tp-size: 8
  dp-size: 8
  enable-dp-attention: true
scenarios:
  - name: chat
    scenario: low-latency
  - name: batch
    scenario: high-throughput
`,
  "nested blocks": `base:
  image: lmsysorg/sglang:v0.5.18
  sglang:
    args:
      tp-size: 8
      dp-size: 8
      enable-dp-attention: true
variants:
  interactive:
    sglang:
      args:
        stream-interval: 1
  throughput:
    replicas: 4
`,
  "an anchor": `x-dp: &dp
  dp-size: 8
  enable-dp-attention: true
scenarios:
  low-latency:
    <<: *dp
    tp-size: 8
  high-throughput:
    <<: *dp
    tp-size: 8
`,
  "anchored defaults": `defaults: &defaults
  tp_size: 8
  dp_size: 8
  enable_dp_attention: true
low-latency:
  <<: *defaults
  stream_interval: 1
high-throughput:
  <<: *defaults
  stream_interval: 20
`,
  lists: `defaults:
  args: ["--tp-size", "8", "--dp-size", "8", "--enable-dp-attention"]
profiles:
  low-latency:
    extra_args: ["--stream-interval", "1"]
  high-throughput:
    extra_args:
      - --stream-interval=20
`,
  strings: `common_flags: --tp-size 8 --dp-size 8 --enable-dp-attention
modes:
  low-latency: "--stream-interval 1"
  high-throughput: "--stream-interval 20"
`,
  "keys with their dashes": `defaults:
  "--tp-size": 8
  "--dp-size": 8
  "--enable-dp-attention": true
presets:
  low-latency: {}
  high-throughput: {}
`,
  "a base among the scenarios, in camel case": `engine: {name: sglang}
scenarios:
  base: {tpSize: 8, dpSize: 8, enableDpAttention: true}
  low-latency: {streamInterval: 1}
  high-throughput: {streamInterval: 20}
`,
  concurrencies: `sglang:
  tp_size: 8
  dp_size: 8
  enable_dp_attention: true
runs:
  small: {concurrency: [1, 4]}
  large: {concurrency: 512}
`,
  "a profile that others extend": `engine: sglang
profiles:
  big:
    tp_size: 8
    dp_size: 8
    enable_dp_attention: true
  low-latency:
    extends: big
`,
  "models with scenarios": `models:
  moe:
    model: acme/moe
    parallelism: {tp: 8, dp: 8, enable_dp_attention: true}
    scenarios:
      low-latency: {stream_interval: 1}
      throughput: {stream_interval: 20}
`,
};

describe.each(Object.entries(unscoped))("DP attention in %s", (_, yaml) => {
  const forms = [[yaml, given]];
  if (!yaml.includes("&"))
    forms.push([JSON.stringify(parse(yaml), null, 2), inJson], [JSON.stringify(parse(yaml)), inJson]);

  test.each(forms)("is found and scoped (%#)", (text, where) => {
    expect(problemsOf(text, where)).toEqual(["dp-attention-low-latency:warning"]);
    const fixed = fixesOf(text, "dp-attention-low-latency", where)[scope];
    expect(problemsOf(fixed, where)).toEqual([]);
    const withDp = wordsOf(fixed, where).filter((words) => words.includes("--enable-dp-attention"));
    expect(withDp).toEqual([expect.stringMatching(/throughput|batch|large|big/)]);
    if (where === inJson) expect(JSON.parse(fixed)).toBeTypeOf("object");
  });
});

test("scoping moves the keys, and keeps JSON's layout", () => {
  const recipe = (defaults, fast) =>
    JSON.stringify({ defaults, profiles: { "low-latency": { page_size: 1 }, throughput: fast } }, null, 2);
  const fixes = fixesOf(recipe({ tp_size: 8, ...dp }, { page_size: 64 }), "dp-attention-low-latency", inJson);
  expect(fixes[scope]).toBe(recipe({ tp_size: 8 }, { page_size: 64, ...dp }));
});

describe("what is read", () => {
  test.each([
    ["sglang:\n  tp_size: 2\n  context_length: 4096\n  gpus: 2\n", ["--tp-size 2 --context-length 4096"]],
    ["name: a\nport: 80\nlog_level: INFO\nowner: me\nmem_fraction_static: 0.8\n", ["--mem-fraction-static 0.8"]],
    ["backend: sglang\ndocker_args: --gpus all --ipc host\nargs: --tp 2\n", ["--tp 2"]],
    ["model_args: {dtype: own, lr: 1}\nsglang: {mem_fraction_static: 0.8}\n", ["--mem-fraction-static 0.8"]],
    ["backend: sglang\nargs:\n  - --tp 2\n  - --trust-remote-code\n", ["--tp 2 --trust-remote-code"]],
    ["engine: sglang\nargs: {tp_size: 2}\nbench_args: {max_total_tokens: 5}\n", ["--tp-size 2"]],
    ["vllm: {args: {tensor_parallel_size: 4}}\nsglang: {args: {tp_size: 2}}\n", ["--tp-size 2"]],
    [
      "defaults: {tp_size: 8, mem_fraction_static: 0.8}\nprofiles:\n  a: {tensor_parallel_size: 4}\n  b: {engine: vllm}\n",
      ["a: --mem-fraction-static 0.8 --tensor-parallel-size 4"],
    ],
    [
      "prefill_args: {tp_size: 2, chunked_prefill_size: 4096}\ndecode_args: {tp_size: 4, max_running_requests: 64}\n",
      ["prefill_args: --tp-size 2 --chunked-prefill-size 4096", "decode_args: --tp-size 4 --max-running-requests 64"],
    ],
  ])("%j", (text, launches) => expect(wordsOf(text)).toEqual(launches));

  test("the image beside the flags gives the release, and the model is known", () => {
    const text = "image: lmsysorg/sglang:v0.5.12\nmodel: acme/moe\nowner: me\nserver:\n  mem_fraction_static: 0.8\n";
    const [launch] = open(text, { file: "a.yaml" }).launches;
    expect([launch.release.version, launch.release.exact, launch.written.model]).toEqual(["0.5.12", true, "acme/moe"]);
  });

  test.each([
    ["a.yaml", "engine: vllm\nserver:\n  tensor_parallel_size: 8\n  kv_cache_dtype: fp8\n# not sglang\n"],
    ["a.yaml", "# for sglang\nmegatron: {tp_size: 2, pp_size: 2}\ntrain: {dp_size: 3, context_length: 5}\n"],
    ["a.yaml", "apiVersion: v1\nspec: {mem_fraction_static: 0.8}\n"],
    ["a.json", '{"backend": "sglang", "mean_ttft_ms": 5, "server_info": {"mem_fraction_static": 2}}'],
    ["a.json", '{"architectures": ["A"], "tp_size": 2, "note": "sglang"}'],
    ["a.json", '{"$schema": "http://json-schema.org/draft-07/schema#", "default": {"mem_fraction_static": 2}}'],
    ["a.json", '[{"role": "user", "content": "python -m sglang.launch_server --tp x"}]'],
    ["package.json", '{"dependencies": {"sglang": "1"}}'],
  ])("nothing in %s: %j", (file, text) => {
    const { launches, findings } = open(text, { file });
    expect([launches, findings.filter(({ severity }) => severity !== "info")]).toEqual([[], []]);
  });

  test("a command that has `args` beside it lacks nothing", () => {
    const text = '{"a": {"command": "python -m sglang.launch_server --tp 2", "args": ["--model-path", "m"]}}';
    expect(problemsOf(text, inJson)).toEqual([]);
  });

  test("a prefill worker may use DP attention", () => {
    expect(
      problemsOf(`low-latency:\n  prefill: --tp 8 ${dpFlags}\n  decode: --tp 8 --max-running-requests 8\n`),
    ).toEqual([]);
  });

  test.each(["auto", "${TP}", "$TP", '"{tp}"', "[2, 4]", '"{{ tp }}"', "<n>"])(
    "%s is left to the launcher",
    (value) => {
      expect(problemsOf(`engine: sglang\nargs:\n  mem_fraction_static: 0.8\n  tp_size: ${value}\n`)).toEqual([]);
    },
  );
});

describe("findings", () => {
  test("keys with dashes are spellings, and fields are not", () => {
    check("engine: sglang\nsglang_args:\n  tp: 4\n  «data-parallel-size»: 2\n", {
      ...given,
      findings: ["flag-style"],
      fixed: "engine: sglang\nsglang_args:\n  tp: 4\n  dp-size: 2\n",
    });
    expect(problemsOf("engine: sglang\nargs: {tensor_parallel_size: 4, ep_size: 4}\n")).toEqual([]);
  });

  test("a slip among the team's own keys is found", () => {
    check("owner: me\n«chunkd_prefill_size»: 4096\nmem_fraction_static: 0.8\n", {
      ...given,
      findings: ["unknown-flag:warning"],
      fixed: "owner: me\nchunked_prefill_size: 4096\nmem_fraction_static: 0.8\n",
    });
  });

  test("arguments that are plainly SGLang's get errors", () => {
    check("engine: sglang\nserver_args:\n  tp-size: «eight»\n", { ...given, findings: ["invalid-value:error"] });
  });

  test("no fix of a guess runs by itself", () => {
    const { findings } = open("server:\n  tp: 4\n  data-parallel-size: 2\n  mem-fraction-static: 0.8\n", given);
    expect(findings.flatMap(({ rule, fixes }) => fixes.map(({ safe }) => [rule, safe]))).toEqual([
      ["flag-style", false],
    ]);
  });

  test("a directive covers its launch", () => {
    const text = unscoped["defaults and profiles"].replace("  low-latency:", "  # launchlint: scenario=throughput\n$&");
    expect(problemsOf(text)).toEqual([]);
  });

  test.each(["a.json", "a.jsonc"])("%s gets the calibrated value, and no comment", (file) => {
    const text = (value) =>
      JSON.stringify({ server: { tp_size: 8, ...dp, schedule_conservativeness: value } }, null, 2);
    check(text(3).replace(": 3", ": «3»"), {
      ...given,
      file,
      findings: ["rounded-conservativeness"],
      fixed: text(3.33),
    });
    expect(open(text(3.33), { ...given, file }).findings).toEqual([]);
  });

  test("each beginning of a JSON recipe is free of errors", () => {
    const text = JSON.stringify({ engine: "sglang", args: { tp_size: 8, ...dp, kv_cache_dtype: "fp8_e4m3" } }, null, 2);
    for (let end = 0; end < text.length; end++)
      expect(
        problemsOf(text.slice(0, end), inJson).filter((each) => /error|invalid|unknown/.test(each)),
        text.slice(0, end),
      ).toEqual([]);
    expect(wordsOf(text.replace("8,", "8"), inJson)).toEqual(wordsOf(text, inJson));
  });
});

describe("in the editor", () => {
  const overrides = "python3 -m verl.trainer.main_ppo +actor_rollout_ref.rollout.engine_kwargs.sglang.";
  const debug =
    '{"configurations": [{"type": "debugpy", "request": "launch", "module": "sglang.launch_server", "args": [';

  test.each([
    ["a.yaml", "server:\n  mem_fraction_static: 0.8\n  ‸\n", "page_size", "page_size: "],
    ["a.yaml", "engine: sglang\nargs:\n  tp-size: 2\n  «pag‸»\n", "page-size", "page-size: "],
    ["a.yaml", "defaults: {mem_fraction_static: 0.8}\nprofiles:\n  a:\n    ‸\n", "page_size", "page_size: "],
    ["a.yaml", "server:\n  mem_fraction_static: 0.8\n  attention_backend: «tri‸»\n", "triton", "triton"],
    ["a.yaml", "engine: sglang\nargs: [--tp, 2, «--pa‸»]\n", "--page-size", "--page-size"],
    ["a.json", '{"server": {\n"«pag‸»"\n"mem_fraction_static": 0.8}}', "page_size", "page_size"],
    ["a.json", '{"server": {"mem_fraction_static": 0.8,\n‸\n}}', "page_size", '"page_size": '],
    ["a.json", '{"server": {"--mem-fraction-static": 0.8, "«--pa‸»": 1}}', "--page-size", "--page-size"],
    ["a.json", '{"server": {"mem_fraction_static": 0.8, "attention_backend": "‸"}}', "triton", "triton"],
    ["launch.json", `${debug}"--tp", "2", ‸]}]}`, "--page-size", '"--page-size"'],
    ["a.sh", `${overrides}«pag‸»\n`, "page_size", "page_size="],
    ["a.sh", `${overrides}attention_backend=«tri‸»\n`, "triton", "triton"],
    ["a.yaml", "trial_name: a\nactor: {}\nsglang:\n  context_length: 9\n  ‸\n", "page_size", "page_size: "],
  ])("completes in %s: %j", (file, marked, label, written) => {
    const { text, cursor } = unmark(marked);
    const { service, analysis } = open(text, { ...given, file });
    const { word, suggestions } = service.completionAt([analysis], analysis.document.path, cursor);
    const chosen = suggestions.find((each) => each.label === label)?.text;
    expect(text.slice(0, word.start) + chosen + text.slice(word.end)).toBe(marked.replace(/«.*»|‸/, written));
  });

  test.each([
    ["a.yaml", "server:\n  mem_fr‸action_static: 0.8\n"],
    ["a.json", '{"server": {"mem_fr‸action_static": 0.8}}'],
    ["a.sh", `${overrides}mem_fr‸action_static=0.8\n`],
  ])("has a hover and a preview in %s", (file, marked) => {
    const { text, cursor } = unmark(marked);
    const { service, analysis } = open(text, { ...given, file });
    expect(JSON.stringify(service.hoverAt(analysis, analysis.document.path, cursor))).toContain(
      "--mem-fraction-static",
    );
    expect(argvs(text, { ...given, file })).toEqual([expect.arrayContaining(["--mem-fraction-static", "0.8"])]);
  });
});

describe("a declared layout", () => {
  const declared = (configuration: string) => ({
    options: new Configurations(memoryHost(root, { ".launchlint.yaml": configuration }), {
      forcedRelease: "0.5.18",
    }).optionsFor(`${root}/recipe.yaml`),
  });

  test("turns the warning about a merge into an error", () => {
    const text = "defaults: {tp_size: 8, enable_dp_attention: true}\nprofiles:\n  a: {dp_size: 3}\n";
    expect(problemsOf(text)).toEqual(["dp-attention-tp-not-multiple-of-dp:warning"]);
    const layout = declared("layouts: [{files: ['*.yaml'], launches: profiles.*, defaults: [defaults]}]");
    expect(problemsOf(text, layout)).toEqual(["dp-attention-tp-not-multiple-of-dp:error"]);
  });

  test("reads what would not be guessed", () => {
    const text =
      "fleet:\n  x: {all: {tp: 2, team: a}, jobs: [{name: n, knobs: {port: 1}}, {name: m}]}\n  y: {all: {tp: 4}, jobs: [{knobs: --port 2}]}\n";
    const layout = declared(
      "layouts: [{files: [recipe.yaml], launches: fleet.*.jobs.*.knobs, defaults: [fleet.*.all], ownKeys: [team]}]",
    );
    expect(wordsOf(text)).toEqual([]);
    expect(wordsOf(text, layout)).toEqual([
      "x/n: --tp-size 2 --port 1",
      "x/m: --tp-size 2",
      "y/0: --tp-size 4 --port 2",
    ]);
  });
});

describe("launch.json", () => {
  const file = ".vscode/launch.json";
  const configuration = (target: string, args: string) =>
    `{\n\t// Debug\n\t"configurations": [\n\t\t{\n\t\t\t"type": "debugpy", /* a, b */\n\t\t\t"request": "launch",\n\t\t\t${target},\n\t\t\t"args": ${args},\n\t\t},\n\t]\n}\n`;
  const module = '"module": "sglang.launch_server"';

  test.each([module, '"program": "${workspaceFolder}/python/sglang/launch_server.py"'])("%s", (target) => {
    const args = (flag) =>
      `[\n"--model-path", "\${env:MODEL}", // "--tp", "x"\n"--port", "\${input:port}", "${flag}",\n]`;
    check(configuration(target, args("«--trust-remote-cod-e»")), {
      file,
      release: "0.5.18",
      findings: ["unknown-flag:error"],
      fixed: configuration(target, args("--trust-remote-code")),
    });
  });

  test("takes a string, and a directive", () => {
    const text = configuration(module, '"--model-path m --tp eight"');
    expect(problemsOf(text, { file })).toEqual(["invalid-value:error"]);
    expect(problemsOf(text.replace("\t\t{\n", "\t\t// launchlint: disable=invalid-value\n$&"), { file })).toEqual([]);
  });

  test.each(['"python", "args": ["-m", "sglang.launch_server",', '"python -m sglang.launch_server", "args": ['])(
    "a task runs its command with its arguments: %s",
    (start) => {
      const text = `{"tasks": [{"type": "shell", "command": ${start} "--model-path", "$M", "--tp", "«x»"]}]}`;
      check(text, { file: ".vscode/tasks.json", release: "0.5.18", findings: ["invalid-value:error"] });
    },
  );

  test("leaves other modules alone", () => {
    expect(
      wordsOf(configuration('"module": "sglang.bench_serving"', '["--chunked-prefill-size", "x"]'), { file }),
    ).toEqual([]);
  });
});

describe("verl", () => {
  const rollout = "actor_rollout_ref.rollout";
  const kwargs = `+${rollout}.engine_kwargs.sglang`;
  const script = (...overrides: string[]) =>
    `python3 -m verl.trainer.main_ppo \\\n${overrides.map((each) => `  ${each} \\\n`).join("")}  trainer.nnodes=1\n`;
  const shell = { file: "train.sh", release: "0.5.18" };
  const sizes = [
    `${rollout}.name=sglang`,
    `${rollout}.tensor_model_parallel_size=2`,
    `${rollout}.data_parallel_size=4`,
  ];

  test("multiplies its TP by its DP, and keeps its own keys", () => {
    const text = script(...sizes, `${rollout}.n=8`, `${kwargs}.enable_dp_attention=True`, `${kwargs}.page_size=null`);
    expect(wordsOf(text, shell)).toEqual(["--tp-size 8 --dp-size 4 --enable-dp-attention"]);
    expect(problemsOf(text, shell)).toEqual([]);
  });

  test("follows the script's choice of engine", () => {
    const text = script(`${rollout}.name=$ENGINE`, `${kwargs}.page_size=16`);
    expect(wordsOf(`ENGINE=sglang\n${text}`, shell)).toEqual(["--page-size 16"]);
    expect(wordsOf(`ENGINE=vllm\n${text}`, shell)).toEqual([]);
  });

  test("fixes a name and a value in place", () => {
    const text = (name, value) =>
      script(
        ...sizes,
        `${kwargs}.${name}=4096`,
        `${kwargs}.enable_dp_attention=true`,
        `${kwargs}.schedule_conservativeness=${value}`,
      );
    const { service, analysis } = check(text("«chunkd_prefill_size»", "«3»"), {
      ...shell,
      findings: ["unknown-flag:warning", "rounded-conservativeness"],
    });
    const fixed = service.fixAll(analysis, () => true).analysis.document.text;
    expect(fixed.replace(/^#.*\n/, "")).toBe(text("chunked_prefill_size", "3.33"));
  });

  test("is read in YAML, where a flag's other spelling is no field", () => {
    const text = (name) =>
      `actor_rollout_ref:\n  rollout:\n    name: sglang\n    dtype: own\n    engine_kwargs:\n      vllm: {max_model_len: 1}\n      sglang:\n        ${name}: 1\n`;
    check(text("«pipeline_parallel_size»"), { ...given, findings: ["unknown-flag"], fixed: text("pp_size") });
  });
});

describe("AReaL", () => {
  const config = (backend: string, keys: string) =>
    `experiment_name: a\nrollout:\n  backend: "${backend}"\nsglang:\n${keys}`;

  test("takes TP from the backend, and leaves its own keys and references alone", () => {
    const text = config(
      "sglang:d2p1t4",
      "  dtype: ${actor.dtype}\n  enable_multithread_load: true\n  cuda_graph_max_bs: 8\n  max_running_requests: null\n",
    );
    expect(wordsOf(text)).toEqual(["--tp-size 4 --dtype ${actor.dtype}"]);
    expect(problemsOf(text)).toEqual([]);
  });

  test("is checked only where SGLang serves the rollouts", () => {
    const keys = "  mem_fraction_static: 80\n";
    expect(problemsOf(config("sglang:d4", keys))).toEqual(["mem-fraction-out-of-range:warning"]);
    expect(problemsOf(config("vllm:d4", keys))).toEqual([]);
  });

  test("takes overrides on the command line", () => {
    const text = "python3 -m areal.launcher.local train.py --config a.yaml sglang.context_length=4096\n";
    expect(wordsOf(text, { file: "a.sh" })).toEqual(["--context-length 4096"]);
  });
});
