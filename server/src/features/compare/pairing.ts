import type { BoundLaunch } from "../../launch/bound-launch";
import { groupBy } from "../../text/group-by";

/** A launch with no counterpart has undefined beside it. */
export type Pair = readonly [BoundLaunch | undefined, BoundLaunch | undefined];

const byRole = ({ program, role = "aggregated" }: BoundLaunch): string => `${program} ${role}`;
const byVariant = (launch: BoundLaunch): string => `${byRole(launch)} ${launch.written.variant}`;
const byBranch = (launch: BoundLaunch): string =>
  `${byVariant(launch)} ${launch.written.conditions?.map(({ label }) => label).join()}`;

/** Matches the launches of two files: by role, variant and branch, then by less and less of that, in order. */
export function pairsOf(a: readonly BoundLaunch[], b: readonly BoundLaunch[]): Pair[] {
  if (a.length === 1 && b.length === 1) return [[a[0], b[0]]];
  const partners = new Map<BoundLaunch, BoundLaunch>();
  const free = new Set(b);
  for (const keyOf of [byBranch, byVariant, byRole]) {
    const waiting = groupBy([...free].reverse(), keyOf);
    for (const launch of a.filter((each) => !partners.has(each))) {
      const partner = waiting.get(keyOf(launch))?.pop();
      if (!partner) continue;
      partners.set(launch, partner);
      free.delete(partner);
    }
  }
  const pairs = [
    ...a.map((launch): Pair => [launch, partners.get(launch)]),
    ...[...free].map((launch): Pair => [undefined, launch]),
  ];
  // A router that only a launcher starts is no launch that the other file lacks.
  return pairs.filter(([first, second]) => (first && second) || !isImplied(first ?? second));
}

function isImplied(launch: BoundLaunch | undefined): boolean {
  return launch?.program === "router" && launch.words.every(({ addedBy }) => addedBy === "launcher");
}
