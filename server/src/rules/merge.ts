import type { OfferedFix } from "../fixes/change";
import type { BoundLaunch } from "../launch/bound-launch";
import { groupBy } from "../text/group-by";
import { contains, placeKey } from "../text/place";
import { type Finding, reaches } from "./finding";

/** One finding for each rule and place, however many launches pass through that text. */
export function mergeFindings(findings: readonly Finding[], launches: readonly BoundLaunch[]): Finding[] {
  const groups = groupBy(findings, ({ rule, place }) => `${rule} ${placeKey(place)}`);
  const siblings = new Map<string, number>();
  for (const launch of launches) {
    for (const key of new Set([siblingKey(launch), placeKey(launch.written.extent)]))
      siblings.set(key, (siblings.get(key) ?? 0) + 1);
  }
  return [...groups.values()].map((group) => merged(group, siblings));
}

/** Equal for the variants of one role, and for the paths to one command. */
function siblingKey({ written, program }: BoundLaunch): string {
  return written.variant === undefined ? placeKey(written.extent) : `${program} ${written.role}`;
}

function merged(group: readonly Finding[], siblings: ReadonlyMap<string, number>): Finding {
  const worst = group.reduce((a, b) => (reaches(a.severity, b.severity) ? a : b));
  const launches = [...new Set(group.flatMap((finding) => finding.launches))];
  const total = [...new Set(launches.map(siblingKey))].reduce((sum, key) => sum + (siblings.get(key) ?? 0), 0);
  const fixes = worst.fixes.flatMap(({ title }) => sharedFix(title, group) ?? []);
  const extent = launches[0]?.written.extent;
  const isOwnText =
    extent && contains(extent, worst.place) && launches.length === 1 && siblings.get(placeKey(extent)) === 1;
  const isDoubtedError = group.some((finding) => finding.isDoubtedError);
  return {
    ...worst,
    isDoubtedError,
    launches,
    fixes,
    message: worst.message + (isOwnText ? "" : reach(launches, total)),
  };
}

/** A fix of shared text must be right for all who share it. */
function sharedFix(title: string, group: readonly Finding[]): OfferedFix | undefined {
  const all = group.map((finding) => finding.fixes.find((fix) => fix.title === title));
  if (!all.every((fix) => fix !== undefined)) return undefined;
  const [safe, migrates] = [all.every((fix) => fix.safe), all.every((fix) => fix.migrates)];
  const isAlternative = all.some((fix) => fix.isAlternative);
  return { title, safe, migrates, isAlternative, changes: all.flatMap((fix) => fix.changes) };
}

function reach(launches: readonly BoundLaunch[], total: number): string {
  const [first] = launches;
  if (!first || launches.length >= total) return "";
  const { variant, conditions = [] } = first.written;
  if (variant !== undefined) {
    return launches.length === 1
      ? ` (In variant ${variant}, 1 of ${total}.)`
      : ` (In ${launches.length} of ${total} variants.)`;
  }
  const common = conditions.filter(({ id, holds }) =>
    launches.every(({ written }) => written.conditions?.some((other) => other.id === id && other.holds === holds)),
  );
  const when = common.length > 0 && common.length <= 2 ? `: ${common.map(({ label }) => label).join(", ")}` : "";
  return ` (On ${launches.length} of ${total} paths${when}.)`;
}
