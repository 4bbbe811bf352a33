import { expect, test } from "vitest";
import { folderWith, serve } from "../support/cli";

const recipe = (image: string, keys: string) => `name: r
model: {path: acme/moe, container: "${image}", precision: fp8}  # pinned
resources: {gpu_type: h200, gpus_per_node: 8, agg_nodes: 1, agg_workers: 1}
backend:
  sglang_config:
    aggregated:
      tp-size: 8
${keys}`;
const oldKeys =
  "      # small batches\n      cuda-graph-max-bs: 8  # tuned\n      prefill-round-robin-balance: true  # why\n";
const newKeys = "      # small batches\n      cuda-graph-max-bs-decode: 8  # tuned\n      # why\n";
const write = ["upgrade", ".", "--to", "v0.5.18", "--write"];
const plan = (folder, ...more) =>
  JSON.parse(folder.run(["upgrade", "--to", "0.5.18", "--format", "json", ...more]).stdout).files;

test("migrates flags and moves the tag, keeps comments, and then has nothing to do", () => {
  const folder = folderWith({ "r.yaml": recipe("lmsysorg/sglang:v0.5.8-cu130", oldKeys) });
  expect(folder.run(write.slice(0, -1)).stdout).toContain("ready to migrate");
  expect(folder.read("r.yaml")).toContain("v0.5.8");
  expect(folder.run(write).status).toBe(0);
  expect(folder.read("r.yaml")).toBe(recipe("lmsysorg/sglang:v0.5.18-cu130", newKeys));
  expect(plan(folder)).toMatchObject([{ status: "unchanged", changes: [], defaults: [] }]);
});

test("replaces removed flags, values and variables, and moves a directive", () => {
  const script = (release, variable, flags) =>
    `# launchlint: sglang=${release}\nexport ${variable}=0\n${serve} --tp 8 ${flags}\n`;
  const folder = folderWith({
    "s.sh": script("v0.4.10", "SGL_ENABLE_JIT_DEEPGEMM", "--enable-ep-moe --enable-deepep-moe --pp 1"),
  });
  expect(folder.run(write.slice(0, -1)).status).toBe(1);
  expect(folder.run(write).status).toBe(0);
  expect(folder.read("s.sh")).toBe(
    script("v0.5.18", "SGLANG_ENABLE_JIT_DEEPGEMM", "--ep-size 8 --moe-a2a-backend deepep --pp-size 1"),
  );
});

test.each([
  "dynamo-sglang",
  "lmsysorg/sglang:nightly-dev-20260528-0abe6a85",
  "lmsysorg/sglang:v0.5.12@sha256:0123abcd",
  "/images/lmsysorg+sglang+v0.5.12.sqsh",
])("leaves %s alone unless the user moves it", (image) => {
  const folder = folderWith({ "r.yaml": recipe(image, oldKeys) });
  expect(folder.run(write).stdout).toContain("left alone");
  expect(folder.read("r.yaml")).toBe(recipe(image, oldKeys));
  expect(folder.run([...write, "--assume-upgraded"]).stdout).toContain(`Move image ${image} to 0.5.18`);
  expect(folder.read("r.yaml")).toBe(recipe(image, newKeys));
});

test("changes nothing in a file that does not migrate fully", () => {
  const text = recipe("lmsysorg/sglang:v0.5.8", `${oldKeys}      torchao-config: int8wo\n`);
  const folder = folderWith({ "r.yaml": text });
  const { status, stdout } = folder.run(write);
  expect([status, folder.read("r.yaml")]).toEqual([1, text]);
  expect(stdout).toMatch(/stops parsing .*--torchao-config.*for a person/);
});

test("reports new constraints, vanished variables and the defaults of unset flags", () => {
  const pinned = "# launchlint: sglang=0.5.12\n";
  const folder = folderWith({
    "a.sh": `${pinned}SGLANG_OPT_USE_DEEPGEMM_MEGA_MOE=1 SGLANG_ENABLE_SPEC_V2=1 ${serve}\n`,
    "b.sh": `${pinned}${serve} --enable-hierarchical-cache --hicache-mem-layout page_first\n`,
  });
  const [a, b] = plan(folder);
  expect(a.changes.map(({ rule, migration }) => [rule, migration])).toEqual([
    ["unknown-env", null],
    ["spec-v2-variable-removed", null],
  ]);
  const layout = { name: "--hicache-mem-layout", before: "layer_first", after: "page_first" };
  expect(a.defaults).toContainEqual(layout);
  expect(b.defaults).not.toContainEqual(layout);
});

test("never moves a launch to an older release", () => {
  const text = recipe("lmsysorg/sglang:v0.5.16", "");
  const folder = folderWith({ "r.yaml": text });
  expect(folder.run(["upgrade", "--to", "0.5.12", "--write", "--assume-upgraded"]).stdout).toContain(
    "newer than 0.5.12",
  );
  expect(folder.read("r.yaml")).toBe(text);
});

test("changes shared flags only when every script that reads them can follow", () => {
  const user = (pin) => `${pin}source ./flags.sh\n${serve} "\${FLAGS[@]}"\n`;
  const pinned = "# launchlint: sglang=0.5.12\n";
  const folder = folderWith({ "flags.sh": "FLAGS=(--cuda-graph-max-bs 8)\n", "a.sh": user(pinned), "b.sh": user("") });
  folder.run(write);
  expect([folder.read("flags.sh"), folder.read("a.sh")]).toEqual(["FLAGS=(--cuda-graph-max-bs 8)\n", user(pinned)]);
  folder.write("b.sh", user(pinned));
  folder.run(write);
  expect(folder.read("flags.sh")).toBe("FLAGS=(--cuda-graph-max-bs-decode 8)\n");
  expect([folder.read("a.sh"), folder.read("b.sh")]).toEqual(Array(2).fill(user("# launchlint: sglang=0.5.18\n")));
});

test("keeps the name that a --config file accepts", () => {
  const config = "model-path: acme/small\ncuda-graph-max-bs: 8\n";
  const folder = folderWith({ "c.yaml": config, "s.sh": `# launchlint: sglang=0.5.12\n${serve} --config c.yaml\n` });
  folder.run(write);
  expect(folder.read("c.yaml")).toBe(config);
  expect(folder.read("s.sh")).toContain("sglang=0.5.18");
});

test("refuses a release that it does not know", () => {
  const folder = folderWith();
  for (const args of [["--to", "0.6.0"], ["--to", "soon"], []]) {
    const { status, stderr } = folder.run(["upgrade", ...args]);
    expect([status, stderr.trimEnd().split("\n").length]).toEqual([2, 1]);
  }
});

test.each([
  ["0.5.18", " --nsa-prefill-cp-mode round-robin-split", "--enable-prefill-cp --cp-strategy interleave"],
  ["0.5.18", "", "--enable-prefill-cp --cp-strategy interleave"],
  [
    "0.5.16",
    " --nsa-prefill-cp-mode round-robin-split",
    "--enable-nsa-prefill-context-parallel --cp-strategy interleave",
  ],
])("renames DeepSeek-V4's CP switch only where that works: %s%s", (to, mode, expected) => {
  const script = (release, flags) =>
    `# launchlint: sglang=${release}\nsglang serve --model-path deepseek-ai/DeepSeek-V4-Pro --tp 8 ${flags}\n`;
  const folder = folderWith({ "s.sh": script("0.5.13", `--enable-nsa-prefill-context-parallel${mode}`) });
  folder.run(["upgrade", "--to", to, "--write"]);
  expect(folder.read("s.sh")).toBe(script(to, expected));
});
