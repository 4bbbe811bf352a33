import { join } from "node:path";
import { expect, test } from "vitest";
import { brokenAmong, describeFailures, fuzz } from "./fuzz";
import { pasted } from "./paste";
import { loadSeeds } from "./seeds";

test("mutated inputs of every format keep every property", () => {
  const { failures, counts } = fuzz(loadSeeds(join(import.meta.dirname, "..")), 1, 0, 400);
  expect(describeFailures(failures)).toEqual([]);
  expect(counts["fixes applied"]).toBeGreaterThan(200);
  expect(counts["previews pasted"]).toBe(40);
});

test.each([
  ["a.sh", "if a; then b; fi\n", "if a; then fi\n", "bash"],
  ["a.py", "a = [1]\n", "a = [1\n", "python"],
  ["a.yaml", "a: &x 1\nb: *x\n", "b: *x\n", "yaml"],
  ["a.md", "```yaml\nrun: python -m sglang a\n```\n", "```yaml\nrun: python -m sglang (\n```\n", "bash"],
])("the judges notice a broken %s, unless it was broken before", (file, text, after, judge) => {
  const rewrites = [text, after].map((before, index) => ({ index, detail: "", input: { file, text: before }, after }));
  expect(brokenAmong(rewrites)).toMatchObject([{ index: 0, property: `no fix breaks ${judge}` }]);
});

test("the stand-ins notice a command that bash expands", () => {
  expect(pasted([{ command: 'SGLANG_V=1 python3 "$(canary)" *' }])[0]).toEqual(["ran the canary", "1", "", "n"]);
});
