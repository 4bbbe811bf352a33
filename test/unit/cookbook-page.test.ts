import { describe, expect, test } from "vitest";
import { dataText } from "../support/data";
import { argvs, check, fixesOf, open, previews, unmark } from "../support/project";

const file = "moe.jsx";
const sample = dataText("builders/cells.jsx.txt");
const model = '"--model-path {{MODEL_NAME}}"';
const cell = (flags: string, match = 'strategy: "balanced"', more = "") =>
  `    { match: { hw: "h200", ${match} }, ${more}flags: [${model}, ${flags}] },\n`;
const page = (cells: string, more = "") => `export const config = {
  modelNames: { default: "acme/moe" },
  dockerImages: { h200: "lmsysorg/sglang:v0.5.18" },${more}
  cells: [
${cells}  ],
};
`;
const commands = (text: string) => argvs(text, { file }).map((argv) => argv.slice(2).join(" "));
const rules = (text: string) => open(text, { file }).findings.map(({ rule }) => rule);
const lowLatency = 'strategy: "low-latency"';

describe("a cell", () => {
  test("is rendered with its model, image, variables and nodes", () => {
    const [first, second] = previews(sample, { file });
    expect(first).toMatchObject({ env: { NCCL_DEBUG: "INFO" }, release: { version: "0.5.18" } });
    expect(first.argv.slice(0, 2)).toEqual(["--model-path", "acme/moe"]);
    expect(second.release.version).toBe("0.5.14");
    expect(second.argv.join(" ")).toBe(
      '--model-path acme/moe-fp8 --tp 16 --expert-parallel-size 16 --nnodes 2 --node-rank {{NODE_RANK}} --dist-init-addr {{NODE0_IP}}:20000 --json-model-override-args {"a": 1} --host 0.0.0.0 --port 30000',
    );
  });

  test("takes `nnodes` where there is no choice of nodes, and its role's port", () => {
    const [command] = commands(page(cell('"--tp 16", "--port {{PORT}}"', 'pdMode: "decode"', "nnodes: 2, ")));
    expect(command).toMatch(/^--tp 16 --nnodes 2 .* --port 30100$/);
  });

  test("has its findings in its strings", () => {
    check(page(cell('"--tp «eight»", "«--trust-remot-code»"')), { file, findings: ["invalid-value", "unknown-flag"] });
  });

  test("has hovers and completion", () => {
    const at = (flags: string) => {
      const { text, cursor } = unmark(page(cell(flags)));
      const { service, analysis } = open(text, { file });
      const { path } = analysis.document;
      const labels = service.completionAt([analysis], path, cursor)?.suggestions.map(({ label }) => label);
      return { labels, hover: service.hoverAt(analysis, path, cursor)?.markdown };
    };
    expect(at('"--t‸p 4"').hover).toContain("In this launch:** `4`");
    expect(at('"--mem-fr‸"').labels).toContain("--mem-fraction-static");
    expect(at('\n"--mem-fr‸"\n"--tp 8"').labels).toContain("--mem-fraction-static");
    expect(at('"--attention-backend ‸"').labels).toContain("triton");
  });

  test("is read on a page that never names SGLang", () => {
    expect(rules(page(cell('"--tp eight"')).replace(/.*dockerImages.*/, ""))).toEqual(["invalid-value"]);
  });

  test("may overlap batches under DP attention on a build dated after the release that allows it", () => {
    const text = page(cell('"--tp 8", "--dp 8", "--enable-dp-attention", "--enable-two-batch-overlap"'));
    expect(rules(text.replace("v0.5.18", "v0.5.14"))).toEqual(["two-batch-overlap-needs-a2a"]);
    expect(rules(text.replace(":v0.5.18", "-rocm:v0.5.14-rocm720-mi35x-20260710"))).toEqual([]);
  });

  test("obeys a directive above it", () => {
    const faulty = cell('"--tp eight"');
    const text = page(`    // launchlint: disable=invalid-value\n${faulty}${cell('"--tp «nine»"')}`);
    check(text, { file, findings: ["invalid-value"] });
  });

  test.each(['"--tp {{TP}}"', '"--tp $TP"', '"--tp <gpus>"', "`--tp ${size()}`", '"--tp", size', `"--tp '8"`])(
    "leaves %s unknown",
    (flags) => expect(rules(page(cell(flags)))).toEqual([]),
  );

  test("gives nothing if it redirects, or on a diffusion page", () => {
    expect(commands(page(cell('"--tp x"', undefined, "redirect: true, ")))).toEqual([]);
    expect(commands(page(cell('"--num-gpus 4"') + cell('"--warmup"')))).toEqual([]);
  });

  test("gives no new finding wherever the text is cut, or loses a quote, comma or bracket", () => {
    const good = page(
      cell(
        '"--speculative-algorithm NEXTN", "--speculative-eagle-topk 1", "--speculative-num-steps 3", "--speculative-num-draft-tokens 4", "--max-running-requests 64"',
      ) + cell('"--dp 8", "--enable-dp-attention", "--tp 8"'),
    );
    expect(rules(good)).toEqual([]);
    for (let at = 0; at < good.length; at++) {
      const lost = /["[\]{},]/.test(good[at]) && !/\{\{|\}\}/.test(good.slice(at - 1, at + 2));
      for (const text of [good.slice(0, at), ...(lost ? [good.slice(0, at) + good.slice(at + 1)] : [])])
        expect(["", "unread-launch"], text).toContain(rules(text).join());
    }
  });
});

describe("overlays", () => {
  const overlay = (option: string) =>
    `\n  get rules() { return []; },\n  overlayDims: [{ id: "spec", default: "on", options: [{ id: "off", flags: ["--tp x"] }, { id: "on", ${option} }] }],`;

  test.each([
    ['flags: ["--page-size 64"]', "--tp 8 --pp-size 2 --page-size 64"],
    ['flags: ["--page-size 64", "--tp 16"], stripPrefixes: ["--tp", "--pp-size"]', "--tp 16 --page-size 64"],
    ['flags: (s) => (s.hw === "h200" ? ["--page-size 32"] : [])', "--tp 8 --pp-size 2 --page-size 32"],
    ['flags: () => ["--page-size " + "a=16".split(/[\\s=]/)[1]]', "--tp 8 --pp-size 2 --page-size 16"],
    ['flags: ["--page-size 64"], disabled: (s) => s.hw === "h200"', "--tp 8 --pp-size 2"],
  ])("apply their default: %s", (option, command) => {
    expect(commands(page(cell('"--tp 8", "--pp-size 2"'), overlay(option)))).toEqual([command]);
  });

  test("that cannot be followed cause no error", () => {
    const text = page(
      cell('"--speculative-algorithm NEXTN", "--speculative-eagle-topk 1"'),
      overlay("flags: (s) => more(s)"),
    );
    expect(open(text, { file }).findings.filter(({ severity }) => severity === "error")).toEqual([]);
  });

  test("keep the spelling of a flag that they strip", () => {
    const flags = cell('"--cuda-graph-max-bs 8"');
    const fixed = (option: string) => Object.values(fixesOf(page(flags, overlay(option)), "deprecated-flag", { file }));
    expect(fixed("flags: []")[0]).toContain("--cuda-graph-max-bs-decode 8");
    expect(fixed('stripPrefixes: (s) => (s.hw === "b200" ? ["--cuda-graph-max-bs"] : [])')).toEqual([undefined]);
  });
});

describe("fixes", () => {
  const removed = (text: string) => Object.values(fixesOf(text, "dp-attention-low-latency", { file }))[0];

  test.each([
    ['"--tp 8", "--dp 8", "--enable-dp-attention", "--enable-dp-lm-head"', '"--tp 8"'],
    ['"--dp 8", "--tp 8", "--enable-dp-attention", "--port {{PORT}}"', '"--tp 8", "--port {{PORT}}"'],
    ['"--dp 8 --tp 8 --enable-dp-attention"', '"--tp 8"'],
    ['\n"--tp 8",\n  "--dp=8", "--enable-dp-attention",\n"--enable-dp-lm-head"\n', '\n"--tp 8",\n'],
  ])("remove DP attention from %j, and from no other cell", (before, after) => {
    const other = cell(before);
    expect(removed(page(cell(before, lowLatency) + other))).toBe(page(cell(after, lowLatency) + other));
  });

  test.each(["\n", "\r\n"])("keep comments and the line end %j", (end) => {
    const expected = sample.replace('"--dp 8", ', "").replace('        "--enable-dp-attention",\n', "");
    expect(removed(sample.replaceAll("\n", end))).toBe(expected.replaceAll("\n", end));
  });

  test("leave a list alone that other cells or other code read", () => {
    const shared = 'const dp = ["--tp 8", "--dp 8", "--enable-dp-attention"];\n';
    const low = cell("...dp", lowLatency);
    expect(removed(shared + page(low))).toBe(`const dp = ["--tp 8"];\n${page(low)}`);
    expect(removed(shared + page(low + cell("...dp")))).toBeUndefined();
    expect(removed(`export ${shared}${page(low)}`)).toBeUndefined();
    expect(removed(shared + page(low, "\n  presets: [dp],"))).toBeUndefined();
  });

  test("add a flag as a string of its own", () => {
    const flags = ["--tp 8", "--dp 8", "--enable-dp-attention", "--speculative-algorithm DSPARK"];
    const fixed = (gap: string) => {
      const text = page(cell(flags.map((flag) => `${gap}'${flag}',`).join("") + gap));
      return Object.values(fixesOf(text, "dspark-dp-attention-needs-dp-lm-head", { file }))[0];
    };
    expect(fixed(" ")).toContain("', '--enable-dp-lm-head', ");
    expect(fixed("\n  ")).toContain("',\n  '--enable-dp-lm-head',\n");
  });

  test("replace the DP switch and size with the size of a later release", () => {
    const text = page(cell('"--tp 8", "--dp 8", "--enable-dp-attention"'));
    const [fixed] = Object.values(fixesOf(text, "deprecated-flag", { file, release: "0.5.23" }));
    expect(fixed).toBe(page(cell('"--tp 8", "--attn-dp-size 8"')));
  });

  test("change a value, and explain it", () => {
    const flags = (value: string) => `\n"--tp 8", "--dp 8", "--enable-dp-attention",\n${value}`;
    const [fixed] = Object.values(
      fixesOf(page(cell(flags('"--schedule-conservativeness 3"'))), "rounded-conservativeness", { file }),
    );
    expect(fixed).toMatch(/\n\/\/ .*\n"--schedule-conservativeness 3.33"\]/);
  });

  test("remove a variable", () => {
    const text = (env: string) => page(cell('"--tp 8"', undefined, `env: [${env}], `));
    const fixes = fixesOf(text('"SGLANG_NOTHING_READS_THIS=1", "A=1"'), "unknown-env", { file });
    expect(Object.values(fixes)).toContain(text('"A=1"'));
  });
});
