import { describe, expect, test } from "vitest";
import { shipped } from "../../server/src/catalog/catalog";
import { shippedVariables } from "../../server/src/catalog/variables";
import { describeVariable } from "../../server/src/features/describe";
import { maskerOf } from "../../server/src/features/secrets";
import { dataLines } from "../support/data";
import { check, open } from "../support/project";

const serve = "python3 -m sglang.launch_server --model-path acme/small";
const router = "python3 -m sglang_router.launch_router --worker-urls http://a:1";
const changes = dataLines("release-changes.jsonl");
const { versions } = shipped.server;

/** The last release before a change, those at which it is unknown, and all that have it. */
function sidesOf({ before, after }) {
  const [from, to] = [versions.indexOf(before), versions.indexOf(after)];
  return { earlier: [before], between: versions.slice(from + 1, to), later: versions.slice(to) };
}

const faults = (words, release) =>
  open(`${serve} ${words}`, { release }).launches[0].binding.faults.map(({ kind }) => kind);
const parserFindings = (words, release) =>
  open(`${serve} ${words}`, { release }).findings.filter(
    ({ category, rule, severity }) =>
      (category === "arguments" || rule === "deprecated-flag") && /error|warning/.test(severity),
  );
const sampleValue = ({ flag, type, choice }) =>
  choice ?? shipped.server.declaring(flag, "0.5.18")?.choices?.[0] ?? { bool: "", json: "'{}'" }[type] ?? "1";

test("the changes are all there", () => {
  const count = (kind) => changes.filter(({ change }) => change === kind).length;
  expect([count("added"), count("removed")]).toEqual([70, 27]);
});

test.each(changes.filter(({ change }) => change === "added"))("$flag came with $after", (row) => {
  const words = `${row.flag} ${sampleValue(row)}`;
  expect(faults(words, row.before)).toEqual(["unknown"]);
  for (const release of sidesOf(row).later) expect(faults(words, release), release).toEqual([]);
});

test.each(changes.filter(({ change }) => change === "removed"))("$flag is gone by $after", (row) => {
  const words = `${row.flag} ${sampleValue(row)}`;
  const { between, later } = sidesOf(row);
  // The parser had this one only to refuse it.
  const wasRefused = row.flag === "--enable-expert-distribution-metrics";
  expect(faults(words, row.before)).toEqual(wasRefused ? ["removed"] : []);
  for (const release of between) expect(parserFindings(words, release), release).toHaveLength(wasRefused ? 1 : 0);
  for (const release of later) expect(parserFindings(words, release), release).toMatchObject([{ severity: "error" }]);
});

test.each(changes.filter(({ change }) => change === "choices"))(
  "$flag gains $gains and loses $loses by $after",
  (row) => {
    const { earlier, between, later } = sidesOf(row);
    const takers = (choice) =>
      [...earlier, ...between, ...later].filter((each) => faults(`${row.flag} ${choice}`, each).length === 0);
    for (const choice of row.gains) expect(takers(choice), choice).toEqual([...between, ...later]);
    for (const choice of row.loses) expect(takers(choice), choice).toEqual([...earlier, ...between]);
  },
);

describe("what is unknown", () => {
  test("a flag that may be gone does not make an abbreviation ambiguous", () => {
    expect(["0.5.18", "0.5.20", "0.5.21"].map((each) => faults("--mamba-s float32", each))).toEqual([
      ["ambiguous"],
      [],
      [],
    ]);
    expect(["0.5.18", "0.5.20", "0.5.21"].map((each) => faults("--collect-tokens", each))).toEqual([
      [],
      [],
      ["unknown"],
    ]);
    expect(faults("--cuda-graph-max 8", "0.5.20")).toEqual(["ambiguous"]);
  });

  test("a --no- form that 0.5.23 may have is accepted there", () => {
    expect(["0.5.22", "0.5.23"].map((each) => faults("--no-mm-enable-dp-encoder", each))).toEqual([["unknown"], []]);
  });

  test("a parser that 0.5.22 lacks is a warning at 0.5.23, beside other errors", () => {
    const text = `${serve} --tool-call-parser «acme9» --schedule-policy «acme9»`;
    check(text, { release: "0.5.22", findings: ["invalid-value:error", "invalid-value:error"] });
    check(text, { release: "0.5.23", findings: ["invalid-value:warning", "invalid-value:error"] });
  });

  test.each([
    `${router} «--acme-mode»`,
    `${router} --policy «acme»`,
    "python3 -m sglang_router.launch_server --model-path m «--router-acme-mode»",
    "python3 -m sglang_router.launch_server --model-path m --router-policy «acme»",
  ])("the router after 0.5.18 gives no error: %s", (marked) => {
    const at = (release) => open(marked.replace(/[«»]/g, ""), { release }).findings;
    expect(at("0.5.18")).toMatchObject([{ severity: "error" }]);
    expect(at("0.5.19")).toMatchObject([
      { severity: "warning", message: expect.stringContaining("Assuming SGLang 0.5.18") },
    ]);
  });

  test("a variable of a later build silences a finding, and raises none", () => {
    const at = (assignment, release) =>
      open(`${assignment} ${serve}`, { release }).findings.map(({ message }) => message);
    expect(at("SGLANG_USE_ATTN_TP_NGRAM=maybe", "0.5.19")).toEqual([]);
    expect(at("SGLANG_USE_ATTN_TP_NGRAM=1", "0.5.18")).toEqual([expect.not.stringContaining("0.5.19")]);
    expect(at("SGLANG_QWEN4_PLE_FILE_DIR=/ple", "0.5.18")).toEqual([]);
    expect(describeVariable("SGLANG_USE_ATTN_TP_NGRAM", "0.5.23").available).toBe(true);
    const lost = shippedVariables
      .names()
      .filter((name) => shippedVariables.reads(name, "0.5.18") && !shippedVariables.reads(name, "0.5.23"));
    expect(lost).toEqual([]);
  });

  test("--config takes what the lenient loader takes", () => {
    const beside = { "c.yaml": "model-path: m\ncuda-graph-max-bs-decode: 8\ncontext-length: null\n" };
    const at = (release) => open("python3 -m sglang.launch_server --config c.yaml", { release, beside }).findings;
    expect(at("0.5.18").filter(({ severity }) => severity === "error")).toHaveLength(2);
    expect(at("0.5.19")).toEqual([]);
  });
});

test("--monokernel-backend gives way to its switch, value and all", () => {
  const fixed = `${serve} --enable-amd-monokernel --port 1`;
  check(`${serve} «--monokernel-backend» amd --port 1`, { release: "0.5.23", findings: ["deprecated-flag"], fixed });
});

test("a successor whose value is gone too is left to a person", () => {
  const at = (release) => open(`${serve} --enforce-piecewise-cuda-graph`, { release }).findings[0];
  expect(at("0.5.21").fixes).toHaveLength(1);
  expect(at("0.5.22")).toMatchObject({ fixes: [], message: expect.stringContaining("lasts through 0.5.21") });
});

test("--watermark-config is masked", () => {
  const [launch] = open(`${serve} --enable-watermark --watermark-config '{"key_b": "5eed"}'`, {
    release: "0.5.23",
  }).launches;
  expect(launch.words.map(maskerOf(launch)).at(-1).text).toBe("••••••••");
});

test("--enable-hicache came with 0.5.23", () => {
  expect(["0.5.22", "0.5.23"].map((each) => faults("--enable-hicache", each))).toEqual([["unknown"], []]);
});
