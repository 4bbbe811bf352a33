import { posix } from "node:path";
import { expect } from "vitest";
import { hasPreview, previewOf } from "../../server/src/features/preview";
import { type CheckOptions, defaultOptions } from "../../server/src/launch/options";
import { memoryHost } from "../../server/src/project/memory-host";
import { Service } from "../../server/src/service";
import { applyEdits } from "../../server/src/text/edits";

export const root = "/project";

export interface Given {
  /** Its name decides the format. */
  file?: string;
  /** As if given with `--sglang`. */
  release?: string;
  /** Other files, by relative path. */
  beside?: Readonly<Record<string, string>>;
  options?: Partial<CheckOptions>;
}

/** Analyses a text in a workspace that exists only in memory. */
export function open(text: string, { file = "serve.sh", release, beside = {}, options }: Given = {}) {
  const forcedRelease = release?.replace(/^v/, "");
  const service = new Service(memoryHost(root, beside), () => ({ ...defaultOptions, forcedRelease, ...options }));
  const analysis = service.analyze({ path: posix.join(root, file), text });
  const crash = analysis.findings.find((finding) => finding.rule === "internal-error");
  if (crash) throw new Error(crash.message);
  return { service, analysis, findings: analysis.findings, launches: analysis.launches };
}

export function previews(text: string, given?: Given) {
  return open(text, given).launches.filter(hasPreview).map(previewOf);
}

export function argvs(text: string, given?: Given) {
  return previews(text, given).map((preview) => preview.argv);
}

/** Takes out the `«»` that mark ranges and the `‸` that marks the cursor. */
export function unmark(marked: string) {
  const ranges: [number, number][] = [];
  const opened: number[] = [];
  let text = "";
  let cursor: number | undefined;
  for (const character of marked) {
    if (character === "«") opened.push(ranges.push([text.length, text.length]) - 1);
    else if (character === "»") ranges[opened.pop() as number][1] = text.length;
    else if (character === "‸") cursor = text.length;
    else text += character;
  }
  return { text, ranges, cursor };
}

export interface Expected extends Given {
  /** One for each `«range»`, in order: `"rule"` or `"rule:severity"`. Any other finding fails, unless `only` is set. */
  findings: string[];
  /** Looks at these rules alone. */
  only?: string[];
  /** The text once every fix, unsafe ones too, has run. It must be clean of the rules that were found. */
  fixed?: string;
}

/** The one entry point for rule tests. */
export function check(marked: string, expected: Expected) {
  const { text, ranges } = unmark(marked);
  const opened = open(text, expected);
  const { service, analysis } = opened;
  const counts = (finding) => expected.only?.includes(finding.rule) ?? true;
  const findings = opened.findings.filter(counts);
  const shown = (rule, [start, end], file = analysis.document.path) =>
    `${rule} at ${start} «${analysis.files.get(file)?.text.slice(start, end)}»`;
  expect(
    findings.map(({ rule, severity, place }, index) =>
      shown(
        expected.findings[index]?.includes(":") ? `${rule}:${severity}` : rule,
        [place.start, place.end],
        place.file,
      ),
    ),
  ).toEqual(expected.findings.map((rule, index) => shown(rule, ranges[index] ?? [0, 0])));
  if (expected.fixed !== undefined) {
    const after = service.fixAll(analysis, (_, finding) => counts(finding)).analysis;
    expect(after.document.text).toBe(expected.fixed);
    const found = new Set(findings.map((finding) => finding.rule));
    if (expected.fixed !== text)
      expect(after.findings.filter(({ rule }) => found.has(rule)).map((f) => f.message)).toEqual([]);
  }
  return { ...opened, findings };
}

/** The text after each fix of a rule's first finding, by title; undefined where the fix is withheld. */
export function fixesOf(text: string, rule: string, given?: Given) {
  const { service, analysis, findings } = open(text, given);
  const finding = findings.find((each) => each.rule === rule);
  if (!finding) throw new Error(`No ${rule} finding, only: ${findings.map((each) => each.rule).join(", ")}`);
  return Object.fromEntries(
    finding.fixes.map((fix) => {
      const edits = service.editsOf(analysis, fix);
      return [fix.title, edits && applyEdits(text, edits)];
    }),
  );
}
