import { type Catalog, shipped } from "../../catalog/catalog";
import { type Flag, type FlagSet, isSwitch } from "../../catalog/flag-set";
import type { Value } from "../../catalog/format";
import { successorOf } from "../../catalog/successors";
import { type FlagUse, wordOfFault, wordsOf } from "../../launch/binding";
import type { BoundLaunch } from "../../launch/bound-launch";
import { attnDpSize, dpSize, dpSwitch } from "../../sglang/parallelism";
import { isMadeUp } from "../cursor";

export interface FlagSetting {
  /** Unknown values are the text that was written for them. */
  readonly value: Value;
  readonly by: "file" | "launcher" | "default";
}

/** The last release that has a flag says what became of it. */
function lastWith({ name }: Flag, catalog: Catalog): FlagSet | undefined {
  const version = catalog.at(catalog.newest).find(name) ? catalog.newest : catalog.releasesWith(name).at(-1);
  return version === undefined ? undefined : catalog.at(version);
}

/** One name for a setting in every release and under every spelling: the current one of the newest release. */
function currentName(flag: Flag, flags: FlagSet): string {
  const last = lastWith(flag, shipped[flags.program]);
  const [known, among] = last ? [last.find(flag.name) ?? flag, last] : [flag, flags];
  if (!known.deprecated) return known.name;
  return among.flags.find(({ dest, deprecated }) => dest === known.dest && !deprecated)?.name ?? known.name;
}

/** A deprecated switch as the settings that it stands for, where those are fixed. */
function spelledOut({ flag, option }: FlagUse): [string, Value][] | undefined {
  const catalog = shipped[option.owner === "router" ? "router" : "server"];
  const isOld = isSwitch(flag) && lastWith(flag, catalog)?.find(flag.name)?.deprecated !== undefined;
  const successor = isOld ? successorOf(catalog, flag.name, catalog.newest) : undefined;
  if (!successor || successor.manual || successor.env || (!flag.deprecated && successor.use.length === 0))
    return undefined;
  return successor.use.map((text) => {
    const [name = "", value] = text.split("=");
    return [name, value ?? true];
  });
}

/** What a launch's words come to, by flag. */
export function flagSettings(launch: BoundLaunch): Map<string, FlagSetting> {
  const { uses, foreign, faults, lastUnknownWord } = launch.binding;
  const settings = new Map<string, FlagSetting>();
  const asWritten = (words: readonly { text: string }[]): Value => words.map(({ text }) => text).join(" ") || true;
  for (const use of uses) {
    const { flag, option, word, value, values } = use;
    const by = isMadeUp(word) ? "launcher" : "file";
    if ((flag.name === "--config" && launch.written.config) || (by === "launcher" && value === undefined)) continue;
    const isOwn = option.owner === (launch.program === "router" ? "router" : "server");
    const name = isOwn ? currentName(flag, launch.parser.flags) : option.text;
    // A recipe mounts its model at a path that says nothing.
    const own =
      by === "launcher" && flag.dest === "model_path" && value === "/model" ? launch.written.model : undefined;
    const stored = own ?? (value === undefined ? asWritten(values) : value);
    const earlier = settings.get(name)?.value;
    const all = flag.action === "append" ? [...(Array.isArray(earlier) ? earlier : []), stored] : stored;
    for (const [key, each] of (isOwn && spelledOut(use)) || [[name, all] as const])
      settings.set(key, { value: each, by });
  }
  for (const { spelling, values } of [
    ...foreign,
    ...faults.flatMap((fault) => (fault.kind === "unknown" || fault.kind === "ambiguous" ? [fault.argument] : [])),
  ]) {
    settings.set(spelling, { value: asWritten(values), by: "file" });
  }
  const bound = new Set([...uses, ...foreign].flatMap(wordsOf));
  const loose = [...faults.filter(({ kind }) => kind === "stray").map(wordOfFault), lastUnknownWord?.word];
  for (const word of loose) if (word && !bound.has(word)) settings.set(word.text, { value: true, by: "file" });
  return settings;
}

/** The same settings in the terms of `--attn-dp-size`, into which the switch moves the DP size. */
export function withoutDpSwitch(settings: ReadonlyMap<string, FlagSetting>): Map<string, FlagSetting> {
  const one: FlagSetting = { value: 1, by: "default" };
  const moved = new Map([[attnDpSize, one], ...settings]);
  const switched = settings.get(dpSwitch)?.value;
  if (typeof switched === "boolean") moved.delete(dpSwitch);
  if (switched === true && moved.get(attnDpSize)?.value === 1)
    moved.set(attnDpSize, settings.get(dpSize) ?? one).set(dpSize, one);
  return moved;
}

/** The defaults of a launch's release, under the same names. */
export function defaultSettings({ parser: { flags } }: BoundLaunch): Map<string, FlagSetting> {
  const current = flags.flags.filter(({ deprecated }) => !deprecated);
  return new Map(current.map((flag) => [currentName(flag, flags), { value: flag.default, by: "default" }]));
}
