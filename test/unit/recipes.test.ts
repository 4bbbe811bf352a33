import { describe, expect, test } from "vitest";
import { releaseOfImage } from "../../server/src/formats/releases/image";
import { argvs, check, open, previews } from "../support/project";

const file = "recipe.yaml";

function recipe(flags: string, head = "", image = "lmsysorg/sglang:v0.5.18") {
  return `${head}model: {path: small, container: "${image}"}\nbackend:\n  sglang_config:\n    aggregated:\n${flags.replace(/^/gm, "      ")}\n`;
}

describe("a role's block", () => {
  test("is sorted as written and rendered as srtctl does", () => {
    const flags =
      "tp_size: 010\ncuda-graph-bs: [1, 2]\nenable-metrics: yes\nnonsense: false\nother:\nmem-fraction-static: 0.90\nmodel-path: x";
    const { launches } = open(recipe(flags), { file });
    expect(argvs(recipe(flags), { file })).toEqual([
      ["--cuda-graph-bs", "1", "2", "--enable-metrics", "--mem-fraction-static", "0.9", "--tp-size", "8"],
    ]);
    expect(launches[0].written.unsent.map(({ text }) => text)).toEqual(["--model-path", "--nonsense", "--other"]);
  });

  test("follows the words that srtctl adds", () => {
    const text = `model: {path: "hf:acme/moe"}
resources: {gpus_per_node: 4, prefill_nodes: 4, prefill_workers: 2, decode_nodes: 0, decode_workers: 1}
backend:
  kv_events_config: {prefill: {topic: t}}
  prefill_environment: {A: "1", B: "{node}"}
  sglang_config: {prefill: {tp: 8}, decode: {tp: 8, served-model-name: moe-1}}
environment: {A: "2"}
`;
    const [prefill] = previews(text, { file });
    expect(prefill.launcherArgv.join(" ")).toBe(
      "--model-path acme/moe --served-model-name moe-1 --host 0.0.0.0 --port <port> --nccl-port <nccl-port> " +
        "--disaggregation-mode prefill --disaggregation-bootstrap-port <bootstrap-port> " +
        "--dist-init-addr <leader> --nnodes 2 --node-rank <rank> --dump-config-to <config-dump> " +
        '--kv-events-config {"publisher": "zmq", "topic": "t", "endpoint": "tcp://*:<kv-events-port>"} --request-plane tcp',
    );
    expect(prefill.env).toEqual({ A: "2", B: "{node}" });
    expect(open(text, { file }).launches.map(({ written }) => written.resources.gpus.value)).toEqual([8, 8]);
  });

  test.each([
    ["block style", recipe("«tp-sise»: 2")],
    ["CRLF", recipe("«tp-sise»: 2").replaceAll("\n", "\r\n")],
    ["a quoted key", recipe('"«tp-sise»": 2')],
    ["flow style after non-ASCII text", recipe("{api-key: 鍵🔑, «tp-sise»: 2}")],
    ["a second document", `kind: other\n---\n${recipe("«tp-sise»: 2")}`],
    ["an anchor", recipe("<<: *shared", "shared: &shared\n  «tp-sise»: 2\n")],
  ])("gets its finding and fix in %s", (_, marked) => {
    check(marked, { file, findings: ["unknown-flag:error"], fixed: marked.replace("«tp-sise»", "tp-size") });
  });

  test("is still checked beside a half-typed line", () => {
    check(recipe("enable-me\ntp-size: «two»"), { file, findings: ["invalid-value:error"] });
    check(recipe('page-size: "1\ntp-size: «two»'), { file, findings: ["invalid-value:error"] });
  });

  test("says nothing of a template, nor of another engine", () => {
    check(recipe("tp-size: {{ tp }}"), { file, findings: [] });
    expect(open("backend: {type: vllm, sglang_config: {decode: {a: 1}}}\n", { file }).launches).toEqual([]);
  });

  test("has its repeated keys and its nulls in lists noted", () => {
    const { observations } = open(recipe("tp: 1\ntp: 2\nlora-paths: [a, ~]"), { file }).analysis.reading;
    expect(observations).toMatchObject([
      { kind: "shadowed-key", key: { text: "--tp" }, sameValue: false },
      { kind: "null-value", key: { text: "--lora-paths" }, value: { text: "None" } },
    ]);
  });
});

test("frontend.args go to SGLang's router alone, as written", () => {
  const text = (type) =>
    recipe("tp: 1", `frontend: {type: ${type}, args: {policy: random, dp-aware: true, x: false}}\n`);
  expect(previews(text("sglang"), { file }).map(({ program, argv }) => [program, argv])).toEqual([
    ["server", ["--tp", "1"]],
    ["router", ["--policy", "random", "--dp-aware"]],
  ]);
  expect(previews(text("dynamo"), { file })).toHaveLength(1);
});

describe("variants", () => {
  const section = (name, flags) => `${name}:\n  backend:\n    sglang_config:\n      aggregated: {${flags}}\n`;
  const base = section("base", "tp: 2, page-size: 16");
  const variants = (text) => previews(text, { file }).map(({ variant, argv }) => `${variant}: ${argv.join(" ")}`);

  test("merge deeply, delete with null and zip their lists", () => {
    const text =
      base +
      section("override_a", "page-size: null") +
      section("zip_override_z", "tp: [4, 8], cuda-graph-bs: [[1, 2]]");
    expect(variants(text)).toEqual([
      "a: --tp 2",
      "z_0: --cuda-graph-bs 1 2 --page-size 16 --tp 4",
      "z_1: --cuda-graph-bs 1 2 --page-size 16 --tp 8",
    ]);
  });

  test("have a finding on the element at fault", () => {
    const marked = base + section("zip_override_z", "tp: [4, «4.0», 8]");
    const { findings } = check(marked, {
      file,
      findings: ["invalid-value:error"],
      fixed: marked.replace("«4.0»", "4"),
    });
    expect(findings[0].message).toContain("z_1, 1 of 3");
  });

  test("get back a key that a zip's null deletes", () => {
    const marked = base + section("zip_override_z", "page-size: [«null», 32]");
    const [first] = previews(check(marked, { file, findings: ["restored-key"] }).analysis.document.text, { file });
    expect(first.argv).toEqual(["--tp", "2"]);
    expect(first.launcherArgv.slice(-2)).toEqual(["--page-size", "16"]);
  });

  test("sweep the cross product, and are summarised", () => {
    const flags = 'tp: "{tp}"\napi-key: "k{n}"';
    expect(variants(recipe(flags, "sweep: {tp: [1], n: [a, b]}\n"))).toEqual([
      "tp1_na: --api-key ka --tp 1",
      "tp1_nb: --api-key kb --tp 1",
    ]);
    const { findings } = check(recipe(flags, "sweep: {tp: [1, «x»], n: [a, b]}\n"), {
      file,
      findings: ["invalid-value"],
    });
    expect(findings[0].message).toContain("2 of 4");
  });

  test("past the limit are refused before they are made", () => {
    const axes = Array.from({ length: 40 }, (_, n) => `a${n}: [1, 2]`).join(", ");
    expect(open(recipe("tp: 1", `sweep: {${axes}}\n`), { file }).findings[0].message).toContain("10,000 launches");
  });

  test("keep DP attention for those that are not low-latency", () => {
    const shared = section("base", "tp: 8, dp: 8, «enable-dp-attention»: true");
    const rest = "override_lowlat:\n  name: a\noverride_maxtpt:\n  name: b\n";
    const { service, analysis } = check(shared + rest, {
      file,
      release: "0.5.21",
      findings: ["dp-attention-low-latency"],
    });
    expect(variants(service.fixAll(analysis, () => true).analysis.document.text)).toEqual([
      "lowlat: --tp 8",
      "maxtpt: --dp 8 --enable-dp-attention --tp 8",
    ]);
  });

  test.each(["tp: [1, 2], dp: [1, 1], ep: «[1, 1, 1]»", "tp: «[]»"])("need lists of one length: %s", (flags) => {
    check(base + section("zip_override_z", flags), { file, findings: ["recipe-structure:error"] });
  });

  test("need a list to zip", () => {
    check(base + section("«zip_override_z»", "tp: 4"), { file, findings: ["recipe-structure:error"] });
  });
});

describe("recipe-structure", () => {
  test.each([
    ["environment: {A: «010»}\n", 'environment: {A: "010"}\n'],
    ["«benchmarks»: {}\n", "benchmark: {}\n"],
    ["resources: {«gpu_per_node»: 1}\n", "resources: {gpus_per_node: 1}\n"],
  ])("repairs %j", (head, fixed) => {
    check(recipe("tp: 1", head), { file, findings: ["recipe-structure:error"], fixed: recipe("tp: 1", fixed) });
  });

  test("is gentle with keys that another branch may have, and takes quoted numbers", () => {
    const head = 'extras: 1\nresources: {«switch_group»: 1, agg_nodes: "1"}\n';
    check(recipe("tp: 1", head), { file, findings: ["recipe-structure:warning"] });
  });
});

describe("the release", () => {
  test.each([
    ["lmsysorg/sglang:v0.5.12.post1-cu130-runtime", "exact 0.5.12.post1 pinned"],
    ["docker.io/lmsysorg/sglang:v0.5.12-rocm720-mi35x", "exact 0.5.12 pinned"],
    ["lmsysorg/sglang:v0.5.14-cu130@sha256:20260101", "exact 0.5.14"],
    ["/images/lmsysorg+sglang+v0.5.5.post2.sqsh", "exact 0.5.5.post2"],
    ["lmsysorg/sglang:v0.5.12-my-patch", "hint 0.5.12"],
    ["lmsysorg/sglang-rocm:v0.5.15.post1-rocm720-mi35x-20260722", "hint 0.5.15.post1 2026-07-22"],
    ["lmsysorg/sglang:nightly-dev-cu13-20260528-0abe6a85", "nightly 2026-05-28"],
    ["sglang-v0.5.11-cu130", "hint 0.5.11"],
    ["0.5.6.post2", "hint 0.5.6.post2"],
    ["lmsysorg/sglang:latest", "unknown"],
    ["nvcr.io/nvidia/ai-dynamo/sglang-runtime:0.8.0", "unknown"],
    ["vllm/vllm-openai:v0.5.4", "unknown"],
  ])("of %s", (text, expected) => {
    const { kind, version, date, pin } = releaseOfImage({ file: "/a", text });
    expect([kind, version, date, pin && "pinned"].filter(Boolean).join(" ")).toBe(expected);
    if (pin) expect(text.slice(pin.start, pin.end)).toBe(version);
  });

  test.each([
    ["an alias of the cluster", "", "main", "0.5.10", true],
    ["identity", "identity: {frameworks: {sglang: 0.5.11}}\n", "other", "0.5.11", false],
    ["an image that a script may patch", "setup_script: patch.sh\n", "lmsysorg/sglang:v0.5.12", "0.5.12", false],
  ])("comes from %s", (_, head, image, version, exact) => {
    const beside = { "srtslurm.yaml": "containers: {main: /x/lmsysorg+sglang+v0.5.10.sqsh}\n" };
    expect(previews(recipe("tp: 1", head, image), { file, beside })[0].release).toMatchObject({ version, exact });
  });
});

test("SGLang's CI recipes take flags from runtime, mtp and server_args", () => {
  const marked = `backend: {sglang_config: {decode: {tensor-parallel-size: 8, data-parallel-size: 8}}}
runtime: {page_size: «big», wide_ep: {decode_extra_flags: "--watchdog-timeout «soon»"}}
model: {server_args: [--stream-interval, «often»]}
mtp: {enabled: true}
`;
  const { analysis } = check(marked, { file, findings: ["invalid-value", "invalid-value", "invalid-value"] });
  const [{ argv, launcherArgv }] = previews(analysis.document.text, { file });
  expect(argv).toEqual(["--data-parallel-size", "8", "--tensor-parallel-size", "8"]);
  expect(launcherArgv.join(" ")).toContain("--enable-dp-attention --speculative-algorithm EAGLE");
});

test("Miles' server groups are fields", () => {
  const marked =
    "sglang:\n  - server_groups:\n      - {worker_type: decode, overrides: {page_size: «big», enable_metrics: false}}\n";
  const { launches } = check(marked, { file, findings: ["invalid-value"] });
  expect(launches[0].role).toBe("decode");
});
