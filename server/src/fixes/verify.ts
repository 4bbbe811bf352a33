import type { Value } from "../catalog/format";
import { type Argument, wordsOf } from "../launch/binding";
import type { BoundLaunch } from "../launch/bound-launch";
import { addsSyntaxErrors, type Reading } from "../launch/reading";
import { hasTrainerPrefix } from "../launch/trainer";
import type { Word } from "../launch/word";
import { cached } from "../text/cached";
import { placeKey } from "../text/place";
import type { Change } from "./change";
import { type Intent, removedBy } from "./intent";

interface State {
  readonly reading: Reading;
  readonly launches: readonly BoundLaunch[];
}

/**
 * Compares a file's launches before and after a fix. Those that it is for must come out as its intents say, and all
 * others as they were. A safe fix may respell shared text for all, as long as every launch stores the same values.
 */
export function changesOnlyWhatWasMeant(
  before: State,
  after: State,
  changes: readonly Change[],
  safe: boolean,
): boolean {
  if (addsSyntaxErrors(before.reading, after.reading)) return false;
  if (after.reading.repeatedKeys > before.reading.repeatedKeys) return false;
  const byLaunch = new Map<BoundLaunch | undefined, Intent[]>();
  for (const { launch, intents } of changes) cached(byLaunch, launch, () => []).push(...intents);
  const staying = before.launches.filter((launch) => !vanishes(launch, byLaunch.get(launch) ?? [], safe));
  if (safe && !sameSets(staying.map(meaningOf), after.launches.map(meaningOf))) return false;
  const intents = changes.flatMap((change) => change.intents);
  if (intents.some(({ kind }) => kind === "edit")) return keepsOtherLaunches(before, after, changes);
  // Words that belong to no launch yet are replaced so that they start one.
  const unbound = byLaunch.get(undefined) ?? [];
  if (unbound.some((each) => each.kind === "replace-words" && each.by.length > 0))
    return after.launches.length > before.launches.length;
  const expected = staying.map((launch) => signatureOf(launch, byLaunch.get(launch) ?? [], safe));
  const actual = after.launches.map((launch) => signatureOf(launch, [], safe));
  // Paths through a script may split or fall together, so only the distinct launches are compared.
  return sameSets(expected, actual);
}

/** A trainer's command is a launch only as long as it has a flag for SGLang. */
function vanishes(launch: BoundLaunch, intents: readonly Intent[], safe: boolean): boolean {
  if (launch.program !== "trainer" || intents.length === 0) return false;
  const removed = intents.map(removedBy);
  const gone = new Set(removed.flatMap((words) => words ?? []));
  if (removed.includes(undefined) || launch.words.some((word) => hasTrainerPrefix(word.text) && !gone.has(word)))
    return false;
  return !safe || launch.binding.uses.every(({ flag }) => flag.action === "deprecated_noop");
}

/** What plain text does to its own launch is not foretold. One that is written wholly elsewhere must stay as it is. */
function keepsOtherLaunches(before: State, after: State, changes: readonly Change[]): boolean {
  if (before.launches.length > 0 && after.launches.length === 0) return false;
  if (changes.some(({ launch }) => !launch)) return true;
  const changed = new Set(changes.map(({ launch }) => launch && placeKey(launch.written.place)));
  const remaining = new Set(after.launches.map(meaningOf));
  return before.launches.every(
    (launch) => changed.has(placeKey(launch.written.place)) || remaining.has(meaningOf(launch)),
  );
}

function sameSets(a: readonly string[], b: readonly string[]): boolean {
  const [first, second] = [new Set(a), new Set(b)];
  return first.size === second.size && a.every((item) => second.has(item));
}

/** What the parser stores, and the words that it does not. */
function meaningOf(launch: BoundLaunch): string {
  const stored = new Map<string, Value>();
  for (const { flag, option, value, values } of launch.binding.uses) {
    if (flag.action === "deprecated_noop") continue;
    const key = `${option.owner} ${flag.dest}`;
    const own = value ?? values.map(({ text }) => text);
    stored.set(key, flag.action === "append" ? [stored.get(key) ?? null, own] : own);
  }
  const bound = new Set(launch.binding.uses.flatMap(wordsOf));
  const others = launch.words.filter((word) => !bound.has(word)).map(({ text }) => text);
  const { entry, role, variant, partial } = launch.written;
  const values = [...stored].sort(([a], [b]) => (a < b ? -1 : 1));
  return JSON.stringify([entry, role, variant, partial, values, others.sort(), launch.refusedKeys.length]);
}

/** A launch's arguments and variables once some intents are carried out, in an order that no format changes. */
function signatureOf(launch: BoundLaunch, intents: readonly Intent[], anySpelling: boolean): string {
  const texts = new Map<Word, readonly string[]>();
  const added: string[] = [];
  const variables = new Map(launch.variables().map(({ name, value }) => [name.text, value.text]));
  const edited = new Map<Argument, { name: string; values: readonly string[] }>();
  const replace = (words: readonly Word[], by: readonly string[]): void => {
    for (const [index, word] of words.entries()) texts.set(word, index === 0 ? by : []);
  };
  const edit = (argument: Argument, change: { name?: string; values?: readonly string[] }): void => {
    const { spelling: name, values } = argument;
    const now = { name, values: values.map(({ text }) => text), ...edited.get(argument), ...change };
    edited.set(argument, now);
    replace(wordsOf(argument), now.name === "" ? now.values : [now.name, ...now.values]);
  };
  for (const intent of intents) {
    if (intent.kind === "rename") edit(intent.argument, { name: intent.to });
    else if (intent.kind === "set") edit(intent.argument, { values: intent.values });
    else if (intent.kind === "add") added.push(...intent.added);
    else if (intent.kind === "remove") replace(wordsOf(intent.argument), []);
    else if (intent.kind === "replace") replace(wordsOf(intent.argument), intent.by.flat());
    else if (intent.kind === "replace-words") replace(intent.words, intent.by);
    else if (intent.kind === "gate") replace(intent.arguments.flatMap(wordsOf), []);
    else if (intent.kind === "set-variable") variables.set(intent.name, intent.value);
    else if (intent.kind === "remove-variable") variables.delete(intent.variable.name.text);
    else if (intent.kind === "rename-variable") {
      const { name, value } = intent.variable;
      variables.set(intent.to, variables.get(name.text) ?? value.text);
      variables.delete(name.text);
    }
  }
  // A launcher's own additions follow from the rest (more GPUs bring `--nnodes`), and are not the fix's to foretell.
  const own = launch.words.filter((word) => word.addedBy !== "launcher" || word.site);
  const words = [...own.flatMap((word) => texts.get(word) ?? [word.text]), ...added];
  const { entry, role, variant } = launch.written;
  return JSON.stringify([entry, role, variant, anySpelling || groupedByFlag(words), [...variables].sort()]);
}

function groupedByFlag(words: readonly string[]): string[] {
  const groups: string[] = [];
  for (const word of words) {
    if (word.startsWith("--") || groups.length === 0) groups.push(word.replace(/^(--[^=\s]*)=/, "$1\0"));
    else groups[groups.length - 1] += `\0${word}`;
  }
  return groups.sort();
}
