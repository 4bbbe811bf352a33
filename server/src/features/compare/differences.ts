import { isDeepStrictEqual } from "node:util";
import type { Value } from "../../catalog/format";
import type { BoundLaunch } from "../../launch/bound-launch";
import { shownValues } from "../../sglang";
import { attnDpSize } from "../../sglang/parallelism";
import { visible } from "../../text/prose";
import { shownValue } from "../secrets";
import { defaultSettings, type FlagSetting, flagSettings, withoutDpSwitch } from "./settings";

export interface Difference {
  readonly kind: "release" | "program" | "flag" | "variable" | "effective";
  readonly name: string;
  /** For a reader, where the name is only a key. */
  readonly label?: string;
  /** Absent where the launch has no such thing. */
  readonly a?: Side;
  readonly b?: Side;
}

export interface Side {
  readonly value: Value;
  readonly by?: FlagSetting["by"];
}

/** How two launches differ in meaning. Spelling, order, format and a default that is written out do not count. */
export function differencesOf(a: BoundLaunch, b: BoundLaunch): Difference[] {
  const by = (kind: Difference["kind"], of: (launch: BoundLaunch) => Map<string, Side>): Difference[] =>
    compare(kind, of(a), of(b));
  const one = (name: string, value: Value | undefined): Map<string, Side> =>
    new Map(value === undefined ? [] : [[name, { value }]]);
  const variables = (launch: BoundLaunch): Map<string, Side> =>
    new Map(launch.variables().map(({ name, value }) => [name.text, { value: value.text }]));
  const effective = (launch: BoundLaunch): Map<string, Side> =>
    new Map(shownValues(launch).map(({ key, value }) => [key, { value }]));
  const labels = new Map(shownValues(a).map(({ key, label }) => [key, label]));
  // What is only assumed or unknown on one side is no difference.
  const isKnown = (difference: Difference): boolean => difference.a !== undefined && difference.b !== undefined;
  return [
    ...by("program", ({ program }) => one("program", program)),
    ...by("release", ({ release }) => one("SGLang", release.exact ? release.version : undefined)).filter(isKnown),
    ...flagDifferences(a, b),
    ...by("variable", variables),
    ...by("effective", effective)
      .filter(isKnown)
      .map((each) => ({ ...each, label: labels.get(each.name) })),
  ];
}

function compare(kind: Difference["kind"], a: ReadonlyMap<string, Side>, b: ReadonlyMap<string, Side>): Difference[] {
  return [...new Set([...a.keys(), ...b.keys()])]
    .sort()
    .map((name) => ({ kind, name, a: a.get(name), b: b.get(name) }))
    .filter((difference) => !isDeepStrictEqual(difference.a?.value, difference.b?.value));
}

function flagDifferences(a: BoundLaunch, b: BoundLaunch): Difference[] {
  const hasGroupSize = [a, b].some(({ flags }) => flags.flag(attnDpSize));
  const all = (launch: BoundLaunch): Map<string, FlagSetting> => {
    const settings = new Map([...defaultSettings(launch), ...flagSettings(launch)]);
    return hasGroupSize ? withoutDpSwitch(settings) : settings;
  };
  const areReleasesKnown = a.release.exact && b.release.exact;
  return compare("flag", all(a), all(b)).filter(({ name, a: first, b: second }) => {
    const sources = [first?.by, second?.by];
    if (sources.includes("file")) return true;
    // Every launcher has its own way with hosts, ports and names.
    if (sources.includes("launcher")) return first?.by === second?.by || name === "--disaggregation-mode";
    return areReleasesKnown && !sources.includes(undefined);
  });
}

const headings: Readonly<Record<Difference["kind"], string>> = {
  program: "Program",
  release: "Release",
  flag: "Flags",
  variable: "Variables",
  effective: "Effective values",
};

const byWhom = { file: "", default: " (by default)", launcher: " (by the launcher)" };

/** In the manner of a unified diff, with secrets masked. */
export function differenceLines(titles: readonly [string, string], differences: readonly Difference[]): string[] {
  const sideLine = (sign: string, name: string, side: Side | undefined): string[] => {
    if (!side) return [];
    const { value, by } = side;
    const text = value === null ? "unset" : shownValue(name, typeof value === "string" ? value : JSON.stringify(value));
    return [`${sign} ${visible(`${name}: ${text}`)}${byWhom[by ?? "file"]}`];
  };
  const body = differences.flatMap(({ kind, name, label = name, a, b }, index) => [
    ...(differences[index - 1]?.kind === kind ? [] : [`@@ ${headings[kind]} @@`]),
    ...sideLine("-", label, a),
    ...sideLine("+", label, b),
  ]);
  return [
    `--- ${visible(titles[0])}`,
    `+++ ${visible(titles[1])}`,
    ...(body.length > 0 ? body : ["They mean the same."]),
  ];
}
