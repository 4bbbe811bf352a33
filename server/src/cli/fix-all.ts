import type { Analysis } from "../project/analysis";
import type { FixOutcome } from "../project/fixing";
import { reaches } from "../rules/finding";
import type { Input, Inputs } from "./inputs";
import { configFilesOf, isFragment } from "./reports/reported";
import type { Rewrite } from "./rewriting";
import { note } from "./terminal";

export interface PlannedFix extends Rewrite {
  /** The problems that were fixed on behalf of this file. */
  readonly count: number;
}

/** Works out the text of every file once it is fixed. Nothing is written. */
export function planFixes(inputs: Inputs, found: readonly Input[], unsafe: boolean): PlannedFix[] {
  const readers = new Map<string, Input[]>();
  const loaded = new Set<string>();
  const fixable: Input[] = [];
  for (const [input, analysis] of inputs.analyses(found, "Read")) {
    for (const file of isFragment(analysis) ? [] : analysis.files.keys()) {
      if (!readers.get(file)?.push(input)) readers.set(file, [input]);
    }
    for (const file of configFilesOf(analysis)) loaded.add(file);
    if (analysis.findings.some(({ fixes }) => fixes.some(({ safe }) => safe || unsafe))) fixable.push(input);
  }
  const planned = new Map<string, PlannedFix>();
  for (const [input, analysis] of inputs.analyses(fixable, "Fixed")) {
    if (isFragment(analysis) && loaded.has(input.path)) continue;
    const outcome = fixOne(inputs, input, analysis, unsafe, readers);
    let count = outcome?.fixed ?? 0;
    for (const [path, after] of outcome?.texts ?? []) {
      const earlier = planned.get(path) ?? { path, before: analysis.files.get(path)?.text ?? "", count: 0 };
      planned.set(path, { ...earlier, after, count: earlier.count + count });
      inputs.unsaved.set(path, after);
      count = 0;
    }
  }
  inputs.unsaved.clear();
  return [...planned.values()].filter(({ before, after }) => before !== after);
}

/** Fixes in the files that it reads too, or failing that in the file alone. */
function fixOne(
  inputs: Inputs,
  input: Input,
  analysis: Analysis,
  unsafe: boolean,
  readers: ReadonlyMap<string, readonly Input[]>,
): FixOutcome | undefined {
  const isOwn = (file: string): boolean => file === input.path;
  const isWritable = (file: string): boolean => isOwn(file) || (!input.piped && !inputs.configurations.isIgnored(file));
  for (const mayChange of [isWritable, isOwn]) {
    const outcome = inputs.service.fixAll(analysis, (fix, { place }) => (fix.safe || unsafe) && mayChange(place.file));
    const changed = [...outcome.texts.keys()];
    if (!changed.every(mayChange)) continue;
    const others = new Set(changed.flatMap((file) => readers.get(file) ?? []).filter((other) => other !== input));
    const harmed = [...others].find((other) => isHarmed(inputs, other, outcome.texts));
    if (!harmed) return outcome;
    note(
      `Held back fixes for ${inputs.shown(input.path)}: they would change text that ${inputs.shown(harmed.path)} needs.`,
    );
    if (changed.every(isOwn)) break;
  }
  return undefined;
}

/** Whether another user of a shared file, perhaps on another release, would gain a warning or an error. */
function isHarmed(inputs: Inputs, other: Input, texts: ReadonlyMap<string, string>): boolean {
  const problems = (): string[] =>
    (inputs.analyze(other)?.findings ?? [])
      .filter(({ severity }) => reaches(severity, "warning"))
      .map(({ rule, severity }) => `${rule} ${severity}`);
  const before = problems();
  const kept = [...texts.keys()].map((path) => [path, inputs.unsaved.get(path)] as const);
  for (const [path, text] of texts) inputs.unsaved.set(path, text);
  const after = problems();
  for (const [path, text] of kept) {
    if (text === undefined) inputs.unsaved.delete(path);
    else inputs.unsaved.set(path, text);
  }
  const countIn = (list: readonly string[], problem: string): number => list.filter((each) => each === problem).length;
  return [...new Set(after)].some((problem) => countIn(after, problem) > countIn(before, problem));
}
