import fc from "fast-check";
import { expect, test } from "vitest";
import { cliPath } from "../../support/cli";
import { faultyProjects, judgeErrors } from "./errors";
import { fixableProjects, judgeFixes } from "./fixes";

test("after --fix and upgrade, bash runs the same programs with the same words but for those that were meant", () => {
  const { failures, counts } = judgeFixes(fc.sample(fixableProjects, { seed: 1, numRuns: 150 }), cliPath);
  expect(failures).toEqual([]);
  // A command that changed nothing would pass too.
  expect(counts.fixed).toBeGreaterThan(40);
  expect(counts.upgraded).toBeGreaterThan(60);
});

test("a script gets an error only if bash passes the bad words", () => {
  const { failures, counts } = judgeErrors(fc.sample(faultyProjects, { seed: 1, numRuns: 300 }), cliPath);
  expect(failures).toEqual([]);
  expect(counts["with an error"]).toBeGreaterThan(30);
});
