import { allowsChoice } from "../catalog/flag-set";
import { renamedValues, type Successor, successorOf } from "../catalog/successors";
import { compareVersions } from "../catalog/versions";
import type { Argument } from "../launch/binding";
import type { BoundLaunch } from "../launch/bound-launch";
import { optionAt, spellingIn } from "../launch/spellings";
import type { Word } from "../launch/word";
import { isUnknown } from "../text/source";
import { expressionOf } from "./followed-value";
import type { Intent, NewArgument } from "./intent";
import { withCpStrategy } from "./prefill-cp";

/** How to say at a launch's release what an old or foreign argument says. */
export interface Migration {
  /** For messages: `--moe-a2a-backend deepep`, `NAME=1`. Empty if the argument can simply go. */
  readonly replacement: readonly string[];
  /** The new flags, as their own program declares them. */
  readonly options: readonly string[];
  readonly note?: string;
  /** Absent where a person must decide, or where the new name does not work in this format. */
  readonly intents?: readonly Intent[];
}

/** A new flag with its value; `carried` keeps the old argument's. */
interface Step {
  readonly option: string;
  readonly value: string | typeof carried | undefined;
  /** The value of another flag, which `value` repeats. */
  readonly follows?: Word;
}

const carried = Symbol("carried");

/** Follows successors until it reaches flags that are current at the launch's release. */
export function migrationOf(launch: BoundLaunch, argument: Argument, from: string, first: Successor): Migration {
  // The finding does not rest on what its remedy reads.
  return launch.doubts.withoutDoubts(() => followSuccessors(launch, argument, from, first));
}

function followSuccessors(launch: BoundLaunch, argument: Argument, from: string, first: Successor): Migration {
  const { catalog, prefixed } = spellingIn(launch, argument.spelling);
  const version = catalog.nearest(launch.release.version);
  const steps: Step[] = [];
  const env: string[] = [];
  let manual = false;
  let { note } = first;
  const follow = (old: Step, listed: Successor, depth: number): void => {
    const successor = withCpStrategy(launch, listed);
    if (successor.manual) [manual, note] = [true, successor.note];
    env.push(...(successor.env ?? []));
    for (const text of successor.use) {
      const [option = "", fixed] = text.split(/=(.*)/s);
      const follows = fixed === undefined ? undefined : followedWord(launch, fixed);
      const value = fixed === undefined ? valueAfterRename(launch, argument, old) : fixedValue(launch, fixed, follows);
      manual ||= value === null;
      const step: Step = { option, value: value ?? undefined, follows };
      const flag = catalog.declaring(option, version);
      const wasRemoved = !flag && catalog.releasesWith(option).some((each) => compareVersions(each, version) < 0);
      const next = (wasRemoved || flag?.deprecated) && depth < 5 ? successorOf(catalog, option, version) : undefined;
      if (next) {
        follow(step, next, depth + 1);
      } else steps.push(flag && flag.type === undefined ? { option, value: undefined } : step);
    }
  };
  follow({ option: from, value: argument.values.length > 0 ? carried : undefined }, first, 0);
  const works = steps.every(({ option, value }) => {
    const flag = optionAt(launch, argument, prefixed(option))?.flag;
    if (flag?.type === "str" && typeof value === "string" && !allowsChoice(flag, value)) return false;
    return flag && (flag.type === undefined || value !== undefined);
  });
  const shown = steps.map(({ option, value, follows }) => {
    const text = (follows && expressionOf(follows)) ?? value;
    return prefixed(option) + (typeof text === "string" ? ` ${text}` : "");
  });
  return {
    replacement: [...shown, ...env],
    options: steps.map(({ option }) => option),
    note,
    intents: works && !manual ? intentsFor(launch, argument, steps, env) : undefined,
  };
}

/** Null where the value must be translated and is not known. */
function valueAfterRename(launch: BoundLaunch, argument: Argument, { option, value }: Step): Step["value"] | null {
  const renamed = renamedValues(spellingIn(launch, argument.spelling).catalog.file.program, option);
  if (!renamed || value === undefined) return value;
  const [word] = argument.values;
  if (value === carried && (!word || word.doubt)) return null;
  const text = value === carried ? (word?.text ?? "") : value;
  return Object.hasOwn(renamed, text) ? renamed[text] : value;
}

/** The other flag in a successor's `{--tp-size}`. */
function flagNamedBy(text: string): string | undefined {
  return /^\{(--.*)\}$/.exec(text)?.[1];
}

function followedWord(launch: BoundLaunch, text: string): Word | undefined {
  const other = flagNamedBy(text);
  return other && launch.program !== "trainer" ? launch.flags.use(other)?.values[0] : undefined;
}

function fixedValue(launch: BoundLaunch, text: string, follows: Word | undefined): string | null {
  const other = flagNamedBy(text);
  if (!other) return text;
  const expression = follows && expressionOf(follows);
  // A second command substitution would run its program again.
  if (follows && expression) return /`|\$\((?!\(|[A-Z_]+\))/.test(expression) ? null : follows.text;
  const value = other === "--tp-size" && launch.program === "trainer" ? undefined : launch.flags.value(other);
  return !follows?.doubt && (typeof value === "number" || typeof value === "string") ? String(value) : null;
}

function intentsFor(
  launch: BoundLaunch,
  argument: Argument,
  steps: readonly Step[],
  env: readonly string[],
): Intent[] | undefined {
  const { prefixed } = spellingIn(launch, argument.spelling);
  const variables = env.map((assignment): Intent => {
    const [name = "", value = ""] = assignment.split("=");
    return { kind: "set-variable", name, value };
  });
  const rivalOf = ({ option }: Step): Argument | undefined => {
    const declared = launch.parser.options.find(prefixed(option));
    return launch.binding.uses.find(
      (use) => use !== argument && use.flag === declared?.flag && use.option.owner === declared.owner,
    );
  };
  const texts = argument.values.map(({ text }) => text);
  const valuesOf = ({ value }: Step): string[] => (value === carried ? texts : value === undefined ? [] : [value]);
  // Where the launch already sets the new flag to something else, only its author knows which was meant.
  const disagrees = (step: Step): boolean => {
    const rival = rivalOf(step);
    return rival !== undefined && rival.values.map(({ text }) => text).join("\0") !== valuesOf(step).join("\0");
  };
  if (steps.some(disagrees)) return undefined;
  const needed = steps.filter((step) => !rivalOf(step));
  const [only] = needed;
  if (only && needed.length === 1 && (only.value === carried || (only.value === undefined && texts.length === 0))) {
    return [{ kind: "rename", argument, to: prefixed(only.option) }, ...variables];
  }
  if (needed.some(({ value }) => value === carried) && argument.values.some(isUnknown)) return undefined;
  const by = needed.map((step): NewArgument => [prefixed(step.option), ...valuesOf(step)]);
  return [{ kind: "replace", argument, by, follows: needed.find((step) => step.follows)?.follows }, ...variables];
}
