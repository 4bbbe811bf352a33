import { describe, expect, test } from "vitest";
import { dataLines } from "../support/data";
import { open } from "../support/project";

const reports = dataLines("reports.jsonl");

/** The reports that no rule catches yet. One that is caught must leave this list. */
const missed: string[] = [];

function findingsOf(report, side) {
  const { findings } = open(report[side], { file: report.file, release: report.sglang });
  const lineAt = (offset) => report[side].slice(0, offset).split("\n").length;
  return findings.map(({ rule, severity, message, place }) => ({ rule, severity, message, line: lineAt(place.start) }));
}

/** A finding that the good text has too says nothing about the mistake. */
function isCaught(report) {
  const remaining = new Set(findingsOf(report, "good").map(({ message }) => message));
  return findingsOf(report, "bad").some(
    ({ line, severity, message }) => line === report.line && severity === report.severity && !remaining.has(message),
  );
}

describe("mistakes that users have reported", () => {
  test("each is caught on its line, with its severity", () => {
    expect(reports.filter((report) => !isCaught(report)).map(({ name }) => name)).toEqual(missed);
  });

  test.each(reports.map((report) => [report.name, report]))("the repair of %s has no error", (_, report) => {
    expect(findingsOf(report, "good").filter(({ severity }) => severity === "error")).toEqual([]);
  });
});
