import type { Fix, Intent } from "../../fixes/intent";
import type { Changes } from "../../fixes/parallelism";
import { type Argument, placeOfName } from "../../launch/binding";
import type { BoundLaunch } from "../../launch/bound-launch";
import type { FlagValues } from "../../launch/flag-values";
import { placeOfWord } from "../../launch/word";
import type { Effective, Environment } from "../../sglang";
import { effectiveOf, type Parallelism } from "../../sglang";
import type { Place } from "../../text/place";
import { listOf, quoted } from "../../text/prose";

/** A launch as a constraint sees it. Flags go by any declared spelling, without a trainer's prefix. */
export interface ConstraintInput {
  readonly launch: BoundLaunch;
  readonly flags: FlagValues;
  readonly effective: Effective;
  readonly parallelism: Parallelism;
  readonly env: Environment;
  /** Whether the launch's release is this one or a later one. */
  since(version: string): boolean;
  /** Whether the flag is certainly written. */
  given(flag: string): boolean;
  /** Whether it certainly is not. */
  absent(flag: string): boolean;
  /** For a message: the flag as the user spells it, or would have to. */
  name(flag: string): string;
  /** The same with its values, if it is written: `--tp 8`. Also takes a variable. */
  shown(flag: string): string;
  /** An unsafe fix, with a title made from its changes. Undefined if one of them cannot be made. */
  fix(changes: Changes, title?: string): Fix | undefined;
  /** Reads what only a message or a fix needs, so that doubt about it does not lower the finding. */
  withoutDoubts<Result>(compute: () => Result): Result;
  /** Where a flag or a variable is written. */
  mention(name: string): Mention | undefined;
}

export interface Mention {
  readonly place: Place;
  readonly text: string;
  /** False for what a launcher adds. */
  readonly isOwn: boolean;
}

export function inputOf(launch: BoundLaunch): ConstraintInput {
  return launch.derived(newInput);
}

function newInput(launch: BoundLaunch): ConstraintInput {
  const { flags } = launch;
  const effective = effectiveOf(launch);
  const withoutDoubts: ConstraintInput["withoutDoubts"] = (compute) => launch.doubts.withoutDoubts(compute);
  return {
    launch,
    withoutDoubts,
    flags,
    effective,
    parallelism: effective.parallelism,
    env: effective.env,
    since: (version) => effective.since(version),
    given: (flag) => flags.use(flag) !== undefined && flags.presence(flag) === "set",
    absent: (flag) => flags.presence(flag) === "absent",
    name: (flag) => quoted(spellingOf(launch, flag)),
    shown: (flag) => withoutDoubts(() => quoted(textOf(launch, flag))),
    fix: (changes, title) => withoutDoubts(() => fixOf(launch, changes, title)),
    mention: (name) => withoutDoubts(() => mentionOf(launch, name)),
  };
}

function isFlag(name: string): boolean {
  return name.startsWith("--");
}

/** A trainer's own flags are found too, and its engine size stands for the TP size. */
function argumentOf(launch: BoundLaunch, flag: string): Argument | undefined {
  if (launch.program !== "trainer") return launch.flags.use(flag);
  if (flag === "--tp-size") return launch.trainerArgument("--rollout-num-gpus-per-engine");
  return (
    launch.flags.use(flag) ??
    launch.binding.uses.findLast(({ spelling }) => spelling === flag) ??
    launch.trainerArgument(flag)
  );
}

function spellingOf(launch: BoundLaunch, flag: string): string {
  const written = argumentOf(launch, flag)?.spelling;
  if (written) return written;
  const declared = launch.flags.flag(flag);
  const name = !declared || declared.options.includes(flag) ? flag : declared.name;
  return launch.program === "trainer" && declared ? `--sglang-${name.slice(2)}` : name;
}

function textOf(launch: BoundLaunch, name: string): string {
  if (isFlag(name)) {
    return [spellingOf(launch, name), ...(argumentOf(launch, name)?.values.map(({ text }) => text) ?? [])].join(" ");
  }
  const variable = launch.variable(name);
  return variable ? `${name}=${variable.value.text}` : name;
}

function mentionOf(launch: BoundLaunch, name: string): Mention | undefined {
  const argument = isFlag(name) ? argumentOf(launch, name) : undefined;
  const word = argument?.word ?? launch.variable(name)?.name;
  const place = argument ? placeOfName(argument) : word && placeOfWord(word);
  const isOwn = word?.addedBy !== "launcher";
  return place && { place, isOwn, text: `${quoted(textOf(launch, name))} ${isOwn ? "is set" : "comes from"} here.` };
}

function fixOf(launch: BoundLaunch, changes: Changes, title: string | undefined): Fix | undefined {
  const intents: Intent[] = [];
  const phrases = { set: [] as string[], add: [] as string[], remove: [] as string[] };
  for (const [name, to] of Object.entries(changes)) {
    const values = to === null || to === true ? [] : [String(to)];
    const spelling = isFlag(name) ? spellingOf(launch, name) : name;
    const argument = isFlag(name) ? argumentOf(launch, name) : undefined;
    if (to === null) {
      const variable = launch.variable(name);
      // Removing the last use alone would bring an earlier one to life.
      const uses = launch.flags.uses(name);
      for (const each of uses.length > 0 || !argument ? uses : [argument])
        intents.push({ kind: "remove", argument: each });
      if (variable) intents.push({ kind: "remove-variable", variable });
      if (argument || variable) phrases.remove.push(spelling);
    } else if (!isFlag(name)) {
      intents.push({ kind: "set-variable", name, value: values[0] ?? "1" });
      phrases.set.push(`${name}=${values[0] ?? "1"}`);
    } else if (!argument) {
      if (!launch.flags.flag(name) && launch.program !== "trainer") return undefined;
      intents.push({ kind: "add", added: [spelling, ...values] });
      phrases.add.push([spelling, ...values].join(" "));
    } else if (to !== true && argument.values[0]?.text !== values[0]) {
      intents.push({ kind: "set", argument, values });
      phrases.set.push(`${spelling} to ${to}`);
    }
  }
  const said = Object.entries(phrases).flatMap(([verb, items]) => (items.length > 0 ? `${verb} ${listOf(items)}` : []));
  const made = said.join(", and ").replace(/^./, (letter) => letter.toUpperCase());
  return intents.length > 0 ? { title: title ?? made, safe: false, intents } : undefined;
}
