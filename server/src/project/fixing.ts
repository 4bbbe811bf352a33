import type { Change, OfferedFix } from "../fixes/change";
import { changesOnlyWhatWasMeant } from "../fixes/verify";
import { writeChanges } from "../fixes/write";
import type { Finding } from "../rules/finding";
import { applyEdits, combineEdits, type TextEdit } from "../text/edits";
import { type Analysis, analyze } from "./analysis";
import type { FileHost } from "./file-host";

export interface FixOutcome {
  /** The new text of each file that changed. */
  readonly texts: ReadonlyMap<string, string>;
  readonly fixed: number;
  /** Of the fixed text. */
  readonly analysis: Analysis;
}

export interface Trial {
  readonly edits: TextEdit[];
  readonly texts: ReadonlyMap<string, string>;
  readonly analysis: Analysis;
}

export function writableFixes(analysis: Analysis, finding: Finding): OfferedFix[] {
  return finding.fixes.filter((fix) => writeChanges(fix.changes, analysis.launches).length > 0);
}

export function verifiedEdits(analysis: Analysis, fix: OfferedFix, host: FileHost): TextEdit[] | undefined {
  return tryChanges(analysis, fix.changes, fix.safe, host)?.edits;
}

/** Writes changes in each way that there is, and gives the first whose result reads back as intended. */
export function tryChanges(
  before: Analysis,
  changes: readonly Change[],
  safe: boolean,
  host: FileHost,
): Trial | undefined {
  for (const edits of writeChanges(changes, before.launches)) {
    const trial = withEdits(before, edits, host);
    if (trial && changesOnlyWhatWasMeant(before, trial.analysis, changes, safe)) return trial;
  }
  return undefined;
}

/** The analysis as it would be after some edits. Undefined if they touch a file that it did not read. */
export function withEdits(before: Analysis, edits: TextEdit[], host: FileHost): Trial | undefined {
  const texts = new Map<string, string>();
  for (const file of new Set(edits.map((edit) => edit.file))) {
    const text = before.files.get(file)?.text;
    if (text === undefined) return undefined;
    const own = edits.filter((edit) => edit.file === file);
    texts.set(file, applyEdits(text, own));
  }
  const overlay: FileHost = {
    rootOf: (path) => host.rootOf(path),
    read: (path, root) => texts.get(path) ?? before.files.get(path)?.text ?? host.read(path, root),
    list: (folder, root) => host.list(folder, root),
  };
  const { document, options } = before;
  const analysis = analyze({ ...document, text: texts.get(document.path) ?? document.text }, options, overlay);
  const isOwnFault = ({ rule }: Finding): boolean => rule === "internal-error" || rule === "limit-exceeded";
  return analysis.findings.some(isOwnFault) ? undefined : { edits, texts, analysis };
}

const mostRounds = 100;

export function fixAll(
  first: Analysis,
  eligible: (fix: OfferedFix, finding: Finding, current: Analysis) => boolean,
  host: FileHost,
): FixOutcome {
  const texts = new Map<string, string>();
  const seen = new Set<string>();
  const refused = new Set<string>();
  let analysis = first;
  let fixed = 0;
  for (let round = 0; round < mostRounds; round++) {
    const step = nextStep(analysis, eligible, refused, host);
    // Two fixes that undo each other must not go on for ever.
    const state = JSON.stringify([...new Map([...texts, ...(step?.trial.texts ?? [])])]);
    if (!step || seen.has(state)) break;
    seen.add(state);
    for (const [file, text] of step.trial.texts) texts.set(file, text);
    analysis = step.trial.analysis;
    fixed += step.count;
  }
  for (const [file, text] of texts) if (text === first.files.get(file)?.text) texts.delete(file);
  return { texts, fixed: texts.size > 0 ? fixed : 0, analysis };
}

/** As many fixes as can be verified by one reading, which is usually all that do not overlap. */
function nextStep(
  analysis: Analysis,
  eligible: (fix: OfferedFix, finding: Finding, current: Analysis) => boolean,
  refused: Set<string>,
  host: FileHost,
): { trial: Trial; count: number } | undefined {
  const keyOf = (fix: OfferedFix, { rule, place }: Finding): string =>
    `${rule} ${place.file} ${place.start} ${fix.title}`;
  const choices = analysis.findings
    .map((finding) => ({
      finding,
      fixes: finding.fixes.filter((fix) => eligible(fix, finding, analysis) && !refused.has(keyOf(fix, finding))),
    }))
    .filter(({ fixes }) => fixes.length > 0);
  const batch = compatibleFixes(
    analysis,
    choices.map(({ fixes }) => fixes),
  );
  for (let size = batch.length; size > 1; size >>= 1) {
    const fixes = batch.slice(0, size);
    const changes = fixes.flatMap((fix) => fix.changes);
    const safe = fixes.every((fix) => fix.safe);
    const trial = tryChanges(analysis, changes, safe, host);
    if (trial) return { trial, count: size };
  }
  for (const { finding, fixes } of choices) {
    for (const fix of fixes) {
      const trial = tryChanges(analysis, fix.changes, fix.safe, host);
      if (trial) return { trial, count: 1 };
      refused.add(keyOf(fix, finding));
    }
  }
  return undefined;
}

/**
 * Each finding's first writable fix, less those that overlap an earlier one. A fix that changes a launch may settle its
 * other findings, so those wait for the next reading.
 */
function compatibleFixes(analysis: Analysis, choices: readonly (readonly OfferedFix[])[]): OfferedFix[] {
  const batch: OfferedFix[] = [];
  const altered = new Set<Change["launch"]>();
  let taken: TextEdit[] = [];
  for (const fixes of choices) {
    for (const fix of fixes) {
      const [edits] = writeChanges(fix.changes, analysis.launches);
      if (!edits) continue;
      const launches = fix.changes.flatMap(({ launch }) => launch ?? []);
      const combined = launches.some((launch) => altered.has(launch)) ? undefined : combineEdits([...taken, ...edits]);
      if (combined) {
        taken = combined;
        batch.push(fix);
        if (!fix.safe && !fix.migrates) for (const launch of launches) altered.add(launch);
      }
      break;
    }
  }
  return batch;
}
