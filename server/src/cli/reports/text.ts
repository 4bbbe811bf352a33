import type { Severity } from "../../launch/options";
import { cached } from "../../text/cached";
import { counted, listOf, visible } from "../../text/prose";
import type { Checked } from "../check-all";
import type { Location } from "../locations";
import type { Colors } from "../terminal";
import { excerptOf } from "./excerpt";
import type { Reported } from "./reported";

const colorNames = { error: "red", warning: "yellow", info: "cyan", hint: "gray" } as const;

/** More hints than this would bury the other findings. */
const mostHints = 5;

export function textReport(findings: readonly Reported[], colors: Colors): string {
  const inFull = (some: readonly Reported[]): string =>
    some.map((finding) => `${linesOf(finding, colors).join("\n")}\n\n`).join("");
  const hints = findings.filter(({ severity }) => severity === "hint");
  if (hints.length <= mostHints) return inFull(findings);
  return `${digestOf(hints, colors)}\n${inFull(findings.filter(({ severity }) => severity !== "hint"))}`;
}

/** One line for each rule and underlined text. */
function digestOf(hints: readonly Reported[], colors: Colors): string {
  const alike = new Map<string, { first: Reported; count: number }>();
  for (const hint of hints) cached(alike, `${hint.rule} ${hint.text}`, () => ({ first: hint, count: 0 })).count++;
  const lines = [...alike.values()].map(({ first, count }) => {
    const others = count > 1 ? ` (And at ${counted(count - 1, "other place")}.)` : "";
    return `${linesOf(first, colors)[0]}${others}\n`;
  });
  return lines.join("") + (alike.size < hints.length ? "--format json lists every hint.\n" : "");
}

function linesOf(finding: Reported, colors: Colors): string[] {
  const { severity, rule, message, related, fixes, lines } = finding;
  const paint = (text: string): string => colors.bold(colors[colorNames[severity]](text));
  const remarks = [
    ...related.map((other) => `${colors.bold("see")} ${positionOf(other)}: ${visible(other.message)}`),
    ...fixes.map(({ title, safe }) => `${colors.bold(safe ? "fix" : "unsafe fix")}: ${visible(title)}`),
  ];
  return [
    `${colors.bold(positionOf(finding))}: ${paint(`${severity}[${rule}]`)}: ${visible(message)}`,
    ...excerptOf(finding, lines, remarks, paint, colors),
  ];
}

function positionOf({ file, line, column }: Location): string {
  // GitHub's runner obeys a line that starts with `::`.
  return `${/^\s*::/.test(file) ? "./" : ""}${visible(file)}:${line}:${column}`;
}

const nouns: readonly (readonly [Severity, string])[] = [
  ["error", "error"],
  ["warning", "warning"],
  ["info", "note"],
  ["hint", "hint"],
];

export function summaryOf({ findings, files, launches }: Checked, inBaseline: number): string {
  const counts = nouns.flatMap(([severity, noun]) => {
    const count = findings.filter((finding) => finding.severity === severity).length;
    return count > 0 ? [counted(count, noun)] : [];
  });
  const found = counts.length > 0 ? listOf(counts) : inBaseline > 0 ? "nothing new" : "no problems";
  const known = inBaseline > 0 ? ` (${inBaseline} in the baseline)` : "";
  return `Checked ${counted(launches, "launch", "launches")} in ${counted(files, "file")}: ${found}${known}.`;
}

/** What `--fix` and `--unsafe-fixes` would do, as far as they were not given. */
export function fixAdvice(findings: readonly Reported[], tried: "none" | "safe" | "all"): string | undefined {
  const fixable = findings.filter(({ fixes }) => fixes.length > 0);
  const safe = fixable.filter(({ fixes }) => fixes.some((fix) => fix.safe)).length;
  const unsafe = fixable.length - safe;
  const advice = [
    ...(safe > 0 && tried === "none" ? [`${safe} can be fixed with --fix`] : []),
    ...(unsafe > 0 && tried !== "all"
      ? [`${unsafe} can be fixed with --fix --unsafe-fixes, which may change the launch`]
      : []),
  ];
  return advice.length > 0 ? `${advice.join("; ")}.` : undefined;
}
