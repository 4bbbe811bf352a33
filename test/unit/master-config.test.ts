import { describe, expect, test } from "vitest";
import { check, fixesOf, open, previews, unmark } from "../support/project";

const file = "configs/nvidia-master.yaml";
const script = "benchmarks/single_node/fixed_seq_len/moe_fp8_b200.sh";
const recipe = "benchmarks/multi_node/srt-slurm-recipes/moe.yaml";
const recipeText =
  "model: {container: alias}\nresources: {decode_workers: 2}\nbackend: {sglang_config: {prefill: {tp: 4}, decode: {tp: 8}}}\n";

function entry(row: string, { name = "moe", version = "0.5.12", framework = "sglang" } = {}) {
  return `${name}:
  image: lmsysorg/sglang:v${version}
  model-prefix: moe
  precision: fp8
  runner: cluster:b200-east
  framework: ${framework}
  scenarios:
    fixed-seq-len:
    - {isl: 8192, osl: 1024, search-space: [{${row}}]}
`;
}

const split = (decode, prefill = "tp: 4") =>
  entry(
    `conc-list: [4, 8], prefill: {${prefill}, additional-settings: [CONFIG_FILE=recipes/moe.yaml]}, decode: {${decode}}`,
  );

describe("rows", () => {
  test("are judged for DP attention by their highest concurrency, and have no preview", () => {
    const marked = entry("tp: 8, «dp-attn»: true, conc-start: 1, conc-end: 16");
    check(marked, { file, findings: ["dp-attention-low-latency"], fixed: entry("tp: 8, conc-start: 1, conc-end: 16") });
    check(entry("tp: 8, dp-attn: true, conc-start: 1, conc-end: 256"), { file, findings: [] });
    check(entry("tp: 8, dp-attn: true, conc-end: 4", { framework: "vllm" }), { file, findings: [] });
    expect(previews(unmark(marked).text, { file })).toEqual([]);
  });

  test("of several nodes spare prefill, and are never fixed in place of their recipe", () => {
    const marked = split("num-worker: 1, tp: 8, «dp-attn»: true", "tp: 4, dp-attn: true");
    check(marked, { file, findings: ["dp-attention-low-latency"] });
    expect(Object.values(fixesOf(unmark(marked).text, "dp-attention-low-latency", { file }))).toEqual([undefined]);
  });

  test("are compared with their recipe", () => {
    const beside = { [recipe]: recipeText };
    check(split("num-worker: «1», tp: «16»"), { file, beside, findings: ["row-mismatch", "row-mismatch"] });
    check(split("num-worker: 2, tp: 8", "tp: 1, pcp-size: 4"), { file, beside, findings: [] });
  });

  test("of an agentic benchmark ask for the name that the recipe serves", () => {
    const text = (model) => split("tp: 8").replace("  runner:", `  model: ${model}\n  runner:`);
    const agentic = (model) => text(model).replace("fixed-seq-len", "agentic-coding");
    const beside = { [recipe]: recipeText.replace("{tp: 4}", "{tp: 4, served-model-name: moe}") };
    check(agentic("«acme/moe»"), { file, beside, findings: ["row-mismatch"] });
    check(agentic("moe"), { file, beside, findings: [] });
    check(text("acme/moe"), { file, beside, findings: [] });
  });

  test("link to their scripts and recipes", () => {
    const text = entry("tp: 8", { name: "single" }) + split("tp: 8");
    const { links } = open(text, { file, beside: { [script]: "", [recipe]: recipeText } }).analysis.reading;
    expect(links.map(({ from, to }) => [text.slice(from.start, from.end), to.file])).toEqual([
      ["single", `/project/${script}`],
      ["CONFIG_FILE=recipes/moe.yaml", `/project/${recipe}`],
    ]);
  });
});

describe("the release", () => {
  const launch = "python3 -m sglang.launch_server --model-path acme/moe\n";
  const releaseOf = (master, beside = {}) =>
    previews(launch, { file: script, beside: { [file]: master, ...beside } })[0].release;

  test("of a script is that of the entries that run it", () => {
    expect(releaseOf(entry("tp: 8"))).toMatchObject({ version: "0.5.12", exact: true });
    expect(releaseOf(entry("tp: 8", { version: "0.5.11" }))).toMatchObject({ version: "0.5.11", exact: true });
    expect(releaseOf(entry("tp: 8") + entry("tp: 4", { name: "b", version: "0.5.11" })).exact).toBe(false);
  });

  test("is not lent to a script that another one takes precedence over", () => {
    expect(releaseOf(entry("tp: 8"), { [script.replace(".sh", "_sglang.sh")]: "" }).exact).toBe(false);
  });

  test("of a recipe with an alias is hinted at", () => {
    const [{ release }] = previews(recipeText, { file: recipe, beside: { [file]: split("tp: 8") } });
    expect(release).toMatchObject({ version: "0.5.12", exact: false });
  });
});

test("the AMD table's strings are checked as some of a launch's flags", () => {
  const marked = `Moe:\n  base_flags: "--page-size «big» --json-model-override-args '{\\"a\\": 1}'"\n  dp_flags: --attn-dp-size 8\n`;
  check(marked, { file: "models.yaml", findings: ["invalid-value"] });
});
