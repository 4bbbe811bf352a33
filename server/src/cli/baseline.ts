import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { posix } from "node:path";
import { relativePath, toCorePath } from "../host/paths";
import { readTextFile, reasonOf, writeAtomically } from "../host/text-file";
import { groupBy } from "../text/group-by";
import type { Reported } from "./reports/reported";
import { UsageError } from "./status";
import { jsonText } from "./terminal";

const formatVersion = 1;
const fields = ["file", "rule", "severity", "text", "line"] as const;
const severities: readonly string[] = ["hint", "info", "warning", "error"];

/** A finding without its position. `text` and `line` are hashes, since a launch line may hold a key. */
export type BaselineEntry = Readonly<Record<(typeof fields)[number], string>>;

export interface Baseline {
  /** Where its paths start, so that it works from any working directory. */
  readonly folder: string;
  readonly entries: readonly BaselineEntry[];
}

export function readBaseline(name: string): Baseline {
  const path = toCorePath(name);
  const refusal = (reason: string): UsageError => new UsageError(`Cannot read the baseline ${name}: ${reason}.`);
  let content: { formatVersion?: unknown; findings?: unknown } | null;
  try {
    content = JSON.parse(readTextFile(path, Number.POSITIVE_INFINITY).text);
  } catch (error) {
    throw refusal(error instanceof SyntaxError ? "it is not valid JSON" : reasonOf(error));
  }
  if (typeof content?.formatVersion === "number" && content.formatVersion > formatVersion) {
    throw refusal(`a newer LaunchLint wrote it, in format ${content.formatVersion}`);
  }
  const entries = content?.formatVersion === formatVersion ? content.findings : undefined;
  if (!Array.isArray(entries) || !entries.every(isEntry)) throw refusal("it was not made by --write-baseline");
  return { folder: posix.dirname(path), entries };
}

export function writeBaseline(name: string, findings: readonly Reported[]): void {
  const path = toCorePath(name);
  const entries = entriesOf(findings, posix.dirname(path));
  try {
    // `--write-baseline serve.sh` is an easy slip.
    const present = existsSync(name) ? readTextFile(path).text : "";
    if (present.trim() !== "" && !/"formatVersion"[\s\S]*"findings"/.test(present)) {
      throw new Error("it exists and is not a baseline");
    }
    writeAtomically(path, jsonText({ formatVersion, findings: entries }));
  } catch (error) {
    throw new UsageError(`Cannot write the baseline ${name}: ${reasonOf(error)}.`);
  }
}

/**
 * Each entry excuses one finding that is no more severe: the one on an unchanged line if there is one, or else one on
 * the same text.
 */
export function notInBaseline(findings: readonly Reported[], baseline: Baseline): Reported[] {
  const current = entriesOf(findings, baseline.folder);
  // The mildest entry that will do is spent first.
  let known = severities.flatMap((severity) => baseline.entries.filter((entry) => entry.severity === severity));
  const excused = new Set<BaselineEntry | undefined>();
  for (const compared of [["file", "rule", "text", "line"] as const, ["file", "rule", "text"] as const]) {
    const keyOf = (entry: BaselineEntry): string => compared.map((field) => entry[field]).join("\0");
    const unused = groupBy(known, keyOf);
    for (const entry of current.filter((each) => !excused.has(each))) {
      const alike: BaselineEntry[] = unused.get(keyOf(entry)) ?? [];
      const at = alike.findIndex(({ severity }) => severities.indexOf(severity) >= severities.indexOf(entry.severity));
      if (at < 0) continue;
      alike.splice(at, 1);
      excused.add(entry);
    }
    const left = new Set([...unused.values()].flat());
    known = known.filter((entry) => left.has(entry));
  }
  return findings.filter((_, index) => !excused.has(current[index]));
}

function entriesOf(findings: readonly Reported[], folder: string): BaselineEntry[] {
  return findings.map(({ path, rule, severity, text, lines, line }) => ({
    file: relativePath(folder, path),
    rule,
    severity,
    text: hashOf(text),
    line: hashOf(lines[line - 1] ?? ""),
  }));
}

function hashOf(text: string): string {
  return createHash("sha256").update(text.trim().replace(/\s+/g, " ")).digest("hex").slice(0, 16);
}

function isEntry(value: Partial<BaselineEntry> | null): boolean {
  return fields.every((field) => typeof value?.[field] === "string");
}
