import type { Change, OfferedFix } from "../fixes/change";
import { changesOnlyWhatWasMeant } from "../fixes/verify";
import type { Finding } from "../rules/finding";
import { ownFaults } from "../rules/own-faults";
import { applyEdits, DisjointEdits, editsByFile, type TextEdit } from "../text/edits";
import { type Analysis, analyze } from "./analysis";
import { type FileHost, withTexts } from "./file-host";
import { fileBlocking, ownedAlternatives } from "./shared-text";

export interface FixOutcome {
  /** The new text of each file that changed. */
  readonly texts: ReadonlyMap<string, string>;
  readonly fixed: number;
  /** The other files for whose sake a fix was not made. */
  readonly blockingFiles: readonly string[];
  /** Of the fixed text. */
  readonly analysis: Analysis;
}

export interface Trial {
  readonly edits: TextEdit[];
  readonly texts: ReadonlyMap<string, string>;
  readonly analysis: Analysis;
}

export function verifiedEdits(analysis: Analysis, fix: OfferedFix, host: FileHost): TextEdit[] | undefined {
  return (tryChanges(analysis, fix, host) ?? tryInAllVariants(analysis, fix, host))?.edits;
}

/** A key that a variant overrides can only be renamed along with its override. */
function tryInAllVariants(analysis: Analysis, fix: OfferedFix, host: FileHost): Trial | undefined {
  const [first] = fix.changes;
  if (first?.launch?.written.variant === undefined) return undefined;
  if (!first.intents.every(({ kind }) => kind === "rename" || kind === "replace")) return undefined;
  const { role } = first.launch.written;
  const alike = analysis.findings
    .flatMap(({ fixes }) => fixes)
    .filter(({ title, changes }) => title === fix.title && changes.some(({ launch }) => launch?.written.role === role));
  const changes = alike.flatMap((each) => each.changes);
  return alike.length > 1 ? tryChanges(analysis, { changes, safe: fix.safe }, host) : undefined;
}

/** Writes changes in each way that there is, and gives the first whose result reads back as intended. */
export function tryChanges(
  before: Analysis,
  wanted: Pick<OfferedFix, "changes" | "safe">,
  host: FileHost,
): Trial | undefined {
  const { changes, safe } = wanted;
  for (const edits of ownedAlternatives(before, changes)) {
    if (fileBlocking(before, wanted, edits, host)) continue;
    const trial = withEdits(before, edits, host);
    if (trial && changesOnlyWhatWasMeant(before, trial.analysis, changes, safe)) return trial;
  }
  return undefined;
}

/** The analysis as it would be after some edits. Undefined if they touch a file that it did not read. */
export function withEdits(before: Analysis, edits: TextEdit[], host: FileHost): Trial | undefined {
  const texts = new Map<string, string>();
  for (const [file, own] of editsByFile(edits)) {
    const text = before.files.get(file)?.text;
    if (text === undefined) return undefined;
    texts.set(file, applyEdits(text, own));
  }
  const overlay = withTexts(host, (path) => texts.get(path) ?? before.files.get(path)?.text);
  const { document, options } = before;
  const analysis = analyze({ ...document, text: texts.get(document.path) ?? document.text }, options, overlay);
  return analysis.findings.some(({ rule }) => Object.hasOwn(ownFaults, rule)) ? undefined : { edits, texts, analysis };
}

type Eligible = (fix: OfferedFix, finding: Finding, current: Analysis) => boolean;

interface Choice {
  readonly fix: OfferedFix;
  readonly finding: Finding;
}

const mostRounds = 100;
const fewestFailedReadings = 16;
const mostTextInFailedReadings = 1_000_000;

export function fixAll(first: Analysis, eligible: Eligible, host: FileHost): FixOutcome {
  const texts = new Map<string, string>();
  const seen = new Set<string>();
  const readingsLeft = Math.max(fewestFailedReadings, mostTextInFailedReadings / (first.document.text.length + 1));
  const failed: FailedFixes = { keys: new Set(), readingsLeft };
  let analysis = first;
  let fixed = 0;
  for (let round = 0; round < mostRounds; round++) {
    let step = nextStep(analysis, eligible, failed, host);
    // Other fixes may have cleared the way for one that was refused.
    if (!step && round > 0 && failed.keys.size > 0) {
      failed.keys.clear();
      step = nextStep(analysis, eligible, failed, host);
    }
    // Two fixes that undo each other must not go on for ever.
    const state = JSON.stringify([...new Map([...texts, ...(step?.trial.texts ?? [])])]);
    if (!step || seen.has(state)) break;
    seen.add(state);
    for (const [file, text] of step.trial.texts) texts.set(file, text);
    analysis = step.trial.analysis;
    fixed += step.count;
  }
  for (const [file, text] of texts) if (text === first.files.get(file)?.text) texts.delete(file);
  const left = analysis.findings.flatMap((finding) =>
    finding.fixes.slice(0, 1).filter((fix) => eligible(fix, finding, analysis)),
  );
  const blockingFiles = left.flatMap((fix) =>
    ownedAlternatives(analysis, fix.changes).flatMap((edits) => fileBlocking(analysis, fix, edits, host) ?? []),
  );
  return { texts, fixed: texts.size > 0 ? fixed : 0, blockingFiles: [...new Set(blockingFiles)], analysis };
}

/** The fixes that did not read back as intended. Each costs a reading, so a long file is allowed fewer. */
interface FailedFixes {
  /** Of those that failed by themselves, which are given up. */
  readonly keys: Set<string>;
  readingsLeft: number;
}

function keyOf({ fix, finding: { rule, place } }: Choice): string {
  return `${rule} ${place.file} ${place.start} ${fix.title}`;
}

/** As many fixes as one reading verifies, which is usually all that do not overlap. Halving finds those at fault. */
function nextStep(
  analysis: Analysis,
  eligible: Eligible,
  failed: FailedFixes,
  host: FileHost,
): { trial: Trial; count: number } | undefined {
  let accepted: readonly Choice[] = [];
  let verified: Trial | undefined;
  const accept = (more: readonly Choice[]): void => {
    if (failed.readingsLeft <= 0) return;
    const all = [...accepted, ...more];
    const changes = all.flatMap(({ fix }) => fix.changes);
    const trial = tryChanges(analysis, { changes, safe: all.every(({ fix }) => fix.safe) }, host);
    if (trial) [accepted, verified] = [all, trial];
    else failed.readingsLeft--;
    if (!trial && all[0] && !all[1]) failed.keys.add(keyOf(all[0]));
    if (trial || more.length === 1) return;
    accept(more.slice(0, more.length >> 1));
    accept(more.slice(more.length >> 1));
  };
  const isWanted = (choice: Choice): boolean =>
    eligible(choice.fix, choice.finding, analysis) && !failed.keys.has(keyOf(choice));
  while (!verified && failed.readingsLeft > 0) {
    const batch = compatibleFixes(analysis, isWanted, host);
    if (batch.length === 0) break;
    accept(batch);
  }
  return verified && { trial: verified, count: accepted.length };
}

/**
 * Each finding's first writable fix, less those that overlap an earlier one. A fix that changes a launch may settle its
 * other findings, so those wait for the next reading.
 */
function compatibleFixes(analysis: Analysis, isWanted: (choice: Choice) => boolean, host: FileHost): Choice[] {
  const batch: Choice[] = [];
  const altered = new Set<Change["launch"]>();
  const taken = new DisjointEdits();
  for (const finding of analysis.findings) {
    for (const fix of finding.fixes) {
      if (fix.isAlternative || !isWanted({ fix, finding })) continue;
      const launches = fix.changes.flatMap(({ launch }) => launch ?? []);
      if (launches.some((launch) => altered.has(launch))) break;
      const edits = ownedAlternatives(analysis, fix.changes).find((way) => !fileBlocking(analysis, fix, way, host));
      if (!edits) continue;
      // Plain edits are verified less closely, and must not let other fixes pass with them.
      if (isPlainEdit(fix) === isPlainEdit(batch[0]?.fix ?? fix) && taken.add(edits)) {
        batch.push({ fix, finding });
        if (!fix.safe && !fix.migrates) for (const launch of launches) altered.add(launch);
      }
      break;
    }
  }
  return batch;
}

function isPlainEdit({ changes: [first] }: OfferedFix): boolean {
  return first?.intents.some(({ kind }) => kind === "edit") ?? false;
}
