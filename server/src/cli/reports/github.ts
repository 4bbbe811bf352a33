import { relativePath, toCorePath } from "../../host/paths";
import { isInside } from "../../text/paths";
import { visible } from "../../text/prose";
import type { Reported } from "./reported";

const commands = { error: "error", warning: "warning", info: "notice", hint: "notice" } as const;

/** Workflow commands, which GitHub Actions shows as annotations. */
export function githubReport(findings: readonly Reported[]): string {
  // An annotation's path starts at the checkout, wherever the step runs.
  const checkouts = [process.env.GITHUB_WORKSPACE || ".", "."].map((folder) => toCorePath(folder));
  return findings
    .map(({ path, file, line, column, endLine, endColumn, rule, severity, message }) => {
      const checkout = checkouts.find((folder) => isInside(path, folder));
      const properties = {
        file: checkout === undefined ? file : relativePath(checkout, path),
        line,
        // GitHub refuses columns on an annotation of several lines.
        ...(line === endLine ? { col: column, endLine, endColumn } : { endLine }),
        title: `LaunchLint (${rule})`,
      };
      const list = Object.entries(properties).map(([key, value]) => `${key}=${escaped(String(value), /[%:,]/g)}`);
      return `::${commands[severity]} ${list.join(",")}::${escaped(message, /%/g)}\n`;
    })
    .join("");
}

function escaped(text: string, special: RegExp): string {
  return visible(text).replace(special, encodeURIComponent);
}
