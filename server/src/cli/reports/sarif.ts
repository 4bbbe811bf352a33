import { pathToFileURL } from "node:url";
import { version } from "../../../../package.json";
import { describeRule } from "../../features/describe";
import { toCorePath, toSystemPath } from "../../host/paths";
import { childOf, isInside } from "../../text/paths";
import type { Location } from "../locations";
import { jsonText } from "../terminal";
import type { Reported } from "./reported";

const levels = { error: "error", warning: "warning", info: "note", hint: "note" } as const;
const baseId = "%SRCROOT%";

/** SARIF 2.1.0. `complete` is false when some file could not be read. */
export function sarifReport(findings: readonly Reported[], complete: boolean): string {
  const base = toCorePath(".");
  const baseUri = uriOf(childOf(base, ""));
  const physicalLocation = ({ path, line, column, endLine, endColumn }: Location): object => ({
    artifactLocation: isInside(path, base)
      ? { uri: uriOf(path).slice(baseUri.length).replaceAll(":", "%3A"), uriBaseId: baseId }
      : { uri: uriOf(path) },
    region: { startLine: line, startColumn: column, endLine, endColumn },
  });
  const ids = [...new Set(findings.map(({ rule }) => rule))].sort();
  const run = {
    tool: { driver: { name: "LaunchLint", version, rules: ids.map(descriptorOf) } },
    invocations: [{ executionSuccessful: complete }],
    originalUriBaseIds: { [baseId]: { uri: baseUri } },
    columnKind: "utf16CodeUnits",
    results: findings.map((finding) => ({
      ruleId: finding.rule,
      ruleIndex: ids.indexOf(finding.rule),
      level: levels[finding.severity],
      message: messageOf(finding.message),
      locations: [{ physicalLocation: physicalLocation(finding) }],
      relatedLocations: finding.related.map((other, id) => ({
        id,
        physicalLocation: physicalLocation(other),
        message: messageOf(other.message),
      })),
    })),
  };
  return jsonText({ $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] });
}

function descriptorOf(id: string): object {
  const rule = describeRule(id);
  if (!rule) return { id };
  const help = [rule.summary, rule.details].filter(Boolean).join("\n\n");
  return {
    id,
    shortDescription: { text: rule.summary },
    fullDescription: { text: rule.details ?? rule.summary },
    help: { text: help, markdown: help },
    defaultConfiguration: { level: levels[rule.severity] },
    properties: { tags: [rule.category] },
  };
}

/** In SARIF even plain text can hold a link, as `[text](target)`. */
function messageOf(text: string): { text: string } {
  return { text: text.includes("](") ? text.replace(/[\\[\]]/g, "\\$&") : text };
}

function uriOf(path: string): string {
  return pathToFileURL(toSystemPath(path)).href.replace(/[[\]^|]/g, encodeURIComponent);
}
