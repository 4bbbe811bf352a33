import { hasPreview } from "../../features/preview";
import type { Severity } from "../../launch/options";
import type { Analysis } from "../../project/analysis";
import { type Finding, reaches } from "../../rules/finding";
import type { Category } from "../../rules/rule";
import type { Service } from "../../service";
import type { LineIndex } from "../../text/lines";
import { comparePlaces, type Place, placeKey } from "../../text/place";
import type { Input, Inputs } from "../inputs";
import { type Location, Locator } from "../locations";

/** A finding without its launches, which would keep every file's analysis in memory. */
export interface Reported extends Location {
  readonly place: Place;
  readonly rule: string;
  readonly category: Category;
  readonly severity: Severity;
  readonly message: string;
  readonly fixes: readonly { readonly title: string; readonly safe: boolean }[];
  readonly related: readonly (Location & { readonly message: string })[];
  /** The text that is underlined. */
  readonly text: string;
  /** Of its file. */
  readonly lines: LineIndex;
}

export interface Checked {
  /** By file and position. */
  readonly findings: Reported[];
  readonly files: number;
  readonly launches: number;
}

/** Checks each input. What several of them find in a file that they share is reported once, at its worst. */
export function checkAll(inputs: Inputs, found: readonly Input[]): Checked {
  const results: { path: string; isFragment: boolean; findings: Reported[] }[] = [];
  const included = new Set<string>();
  let launches = 0;
  for (const [{ path }, analysis] of inputs.analyses(found, "Checked")) {
    const locator = new Locator(analysis, (each) => inputs.shown(each));
    const findings = analysis.findings
      .filter(({ place }) => place.file === path || !inputs.configurations.isIgnored(place.file))
      .map((finding) => reportedOf(finding, analysis, locator, inputs.service));
    results.push({ path, isFragment: isFragment(analysis), findings });
    for (const file of configFilesOf(analysis)) included.add(file);
    launches += analysis.launches.filter(hasPreview).length;
  }
  const worst = new Map<string, Reported>();
  for (const result of results) {
    // The launch that loads a `--config` file knows its release and its other flags; the file alone only guesses.
    if (result.isFragment && included.has(result.path)) {
      result.findings = result.findings.filter(
        ({ category, rule }) => category === "syntax" || rule === "unused-directive",
      );
    }
    for (const finding of result.findings) {
      const key = `${finding.rule} ${placeKey(finding.place)}`;
      const earlier = worst.get(key);
      if (!earlier || !reaches(earlier.severity, finding.severity)) worst.set(key, finding);
    }
  }
  const findings = [...worst.values()].sort((a, b) => comparePlaces(a.place, b.place));
  return { findings, files: results.length, launches };
}

/** Whether a file holds flags but starts nothing. */
export function isFragment({ launches }: Analysis): boolean {
  return launches.length > 0 && launches.every(({ written }) => written.partial === "flags");
}

/** The other files that were read for a file whose launches load a `--config` file, which is one of them. */
export function configFilesOf({ launches, files, document }: Analysis): string[] {
  if (!launches.some(({ written }) => written.config)) return [];
  return [...files.keys()].filter((file) => file !== document.path);
}

export function reportedOf(finding: Finding, analysis: Analysis, locator: Locator, service: Service): Reported {
  const { place, rule, category, severity, message } = finding;
  return {
    ...locator.locate(place),
    place,
    rule,
    category,
    severity,
    message,
    fixes: service.fixesOf(analysis, finding).map(({ title, safe }) => ({ title, safe })),
    related: finding.related.map((other) => ({ ...locator.locate(other.place), message: other.message })),
    text: locator.textOf(place.file).slice(place.start, place.end),
    lines: locator.linesOf(place.file),
  };
}
