import { expect, test, vi } from "vitest";
import { defaultOptions } from "../../server/src/launch/options";
import { memoryHost } from "../../server/src/project/memory-host";
import { Service } from "../../server/src/service";
import { DisjointEdits } from "../../server/src/text/edits";
import { originOf } from "../../server/src/text/source";
import { fixesOf, open, root } from "../support/project";

const serve = "python3 -m sglang.launch_server --model-path acme/small";

function fixed(text: string, given = {}) {
  const { service, analysis } = open(text, given);
  return service.fixAll(analysis, () => true).analysis.document.text;
}

test("a rename never repeats a YAML key", () => {
  const text = "model-path: acme/small\ndata-parallel-size: 2\ntensor-parallel-size: 4\ntp: 8\n";
  expect(fixesOf(text, "flag-style", { file: "server.yaml" })).toEqual({ "Use long spellings": undefined });
});

test("a trainer's only flag for SGLang can be removed", () => {
  const fixes = fixesOf("python3 train.py --lr 1 --sglang-enable-dp-attention\n", "dp-attention-with-dp-size-one", {
    release: "0.5.14",
  });
  expect(Object.values(fixes)).toContain("python3 train.py --lr 1\n");
});

test("a key is renamed along with the variant's key that overrides it", () => {
  const recipe = (key: string) => `base:
  name: a
  model: {path: m, container: "lmsysorg/sglang:v0.5.18", precision: fp8}
  resources: {gpu_type: h200, gpus_per_node: 8, agg_nodes: 1, agg_workers: 1}
  backend: {sglang_config: {aggregated: {tp-size: 8, ${key}: 16}}}
override_big:
  backend: {sglang_config: {aggregated: {${key}: 64}}}
override_same:
  name: b
`;
  const fixes = fixesOf(recipe("cuda-graph-max-bs"), "deprecated-flag", { file: "recipe.yaml" });
  expect(Object.values(fixes)).toEqual([recipe("cuda-graph-max-bs-decode")]);
});

test.each([
  [
    "that every variant overrides",
    "cuda-graph-max-bs: 16",
    "cuda-graph-max-bs: 64",
    "cuda-graph-max-bs-decode: 16",
    "cuda-graph-max-bs-decode: 64",
  ],
  [
    "that a variant turns off",
    "cuda-graph-max-bs: 16",
    "cuda-graph-max-bs: false",
    "cuda-graph-max-bs-decode: 16",
    "cuda-graph-max-bs-decode: false",
  ],
  [
    "that a variant turns off, and whose new flag has a value",
    "enable-flashinfer-allreduce-fusion: true",
    "enable-flashinfer-allreduce-fusion: false",
    "flashinfer-allreduce-fusion-backend: auto",
    "flashinfer-allreduce-fusion-backend: false",
  ],
])("a key of base %s gets its new name in both places", (_, base, override, newBase, newOverride) => {
  const recipe = (inBase: string, inOverride: string) => `base:
  name: a
  model: {path: m, container: "lmsysorg/sglang:v0.5.18", precision: fp8}
  resources: {gpu_type: h200, gpus_per_node: 8, agg_nodes: 1, agg_workers: 1}
  backend: {sglang_config: {aggregated: {tp-size: 8, ${inBase}}}}
override_a:
  backend: {sglang_config: {aggregated: {${inOverride}}}}
${inOverride.endsWith("false") ? "override_b: {name: b}\n" : ""}`;
  const fixes = fixesOf(recipe(base, override), "deprecated-flag", { file: "recipe.yaml" });
  expect(Object.values(fixes)).toEqual([recipe(newBase, newOverride)]);
});

test("no comma is added to a Python string that is never closed", () => {
  const text = 'run(["python3", "-m", "sglang.launch_server",\n  "open\n  "--tp", "8"])\n';
  expect(fixed(text, { file: "run.py" })).toBe(text);
});

test("a plain edit for one launch may not change another", () => {
  const { service, analysis, launches } = open(`P=1\n${serve} --port $P\n${serve} --tp 2 --port $P\n`);
  const source = analysis.files.get(analysis.document.path);
  const editing = (start: number) => {
    const intents = [{ kind: "edit", at: originOf(source, start, start + 1), text: "4" }];
    return service.editsOf(analysis, { title: "", safe: false, changes: [{ launch: launches[1], intents }] });
  };
  expect(editing(source.text.indexOf("2 --port"))).toHaveLength(1);
  expect(editing(2)).toBeUndefined();
});

test("a few fixes that fail do not hold up hundreds that work, nor cost a reading each", () => {
  const shared = `F=(--tp_size)\n${serve} "\${F[@]}" 2\npython3 -m sglang_router.launch_router "\${F[@]}"\n`;
  const text = shared + `${serve} --tp_size 2\n`.repeat(300);
  const rootOf = vi.fn(() => root);
  const service = new Service({ ...memoryHost(root, {}), rootOf }, () => defaultOptions);
  const analysis = service.analyze({ path: `${root}/a.sh`, text });
  const after = service.fixAll(analysis, ({ title }) => title.includes("--tp-size")).analysis.document.text;
  expect(after).toBe(shared + `${serve} --tp-size 2\n`.repeat(300));
  // Each reading asks for its root once.
  expect(rootOf.mock.calls.length).toBeLessThan(30);
});

test("a fix that was refused is tried again once others have changed the text", () => {
  const text = `${serve} --tp 4 \\\n  \${X:+--enable-flashinfer-cutlass-moe} \\\n  --enable-dp-attention \\ #`;
  const once = fixed(text, { release: "0.5.3.post3" });
  expect(once).toContain("--quantization modelopt_fp4");
  expect(fixed(once, { release: "0.5.3.post3" })).toBe(once);
});

test("an operator moves up when the last words ahead of it go", () => {
  const fixes = fixesOf(`${serve} \\\n  --port &\nwait\n`, "missing-value");
  expect(Object.values(fixes)).toContain(`${serve} &\nwait\n`);
});

test("edits are gathered unless they overlap", () => {
  const edits = new DisjointEdits();
  const add = (start: number, end: number, text = "") => edits.add([{ file: "a", start, end, text }]);
  expect([add(4, 8), add(0, 2), add(4, 8), add(8, 8, "x"), add(2, 4)]).toEqual([true, true, true, true, true]);
  expect([add(4, 8, "x"), add(5, 5, "x"), add(1, 9), add(7, 10)]).toEqual([false, false, false, false]);
});

test("a lone curly quote is not made a straight one", () => {
  const text =
    "services:\n  a:\n    command: python3 -m sglang.launch_server --model-path m --enable-metrics\u201c --tp 8\n";
  expect(fixesOf(text, "pasted-character", { file: "compose.yaml" })).toEqual({});
});

test("no space is added to Python that only resembles a string", () => {
  const text =
    'args = (\n    "--sglang-tp-size 8 "\n -   "--sglang-enable-metrics "\n    "--sglang-log-requests "\nLOG=server.log\n    "--sglang-page-size 1 "\n)\n';
  const { service, analysis } = open(text, { file: "run.py" });
  expect(service.fixAll(analysis, () => true).analysis.document.text).toBe(text);
});

test("a new item lines up with a dash that stands above its value", () => {
  const pod = (items) =>
    `containers:\n  - name: s\n    command: [sglang, serve, --model-path, m]\n    args:\n      -\n        ${items}\n`;
  const [fixed] = Object.values(fixesOf(pod("--disable-cuda-graph"), "deprecated-flag", { file: "pod.yaml" }));
  const rest = ["disabled", "--cuda-graph-backend-prefill", "disabled"].map((word) => `\n      - ${word}`);
  expect(fixed).toBe(pod(`--cuda-graph-backend-decode${rest.join("")}`));
});

test("removing a repeated key is not safe where that also changes how broken YAML reads", () => {
  const text =
    "configs:\n  - hardware: b200\n    parameters:\n     model_path: a/b\n      model_path: a/b\n      page_size: 8\n";
  const { service, analysis } = open(text, { file: "moe.yaml" });
  expect(analysis.findings.map(({ rule }) => rule)).toContain("duplicate-flag");
  expect(service.fixAll(analysis, ({ safe }) => safe).fixed).toBe(0);
});

test("a word is not split where that would drop a comment inside it", () => {
  const fixes = fixesOf('sglang serve --model-path m "--tp 2 `# why` --port 1"', "joined-arguments");
  expect(Object.values(fixes).filter((text) => text !== undefined && !text.includes("# why"))).toEqual([]);
});

test("several stray words are not taken for a model", () => {
  expect(fixesOf("python3 -m sglang.launch_server two words", "stray-argument")).toEqual({});
});
