import { type Successor, successorOf } from "../../catalog/successors";
import { compareVersions } from "../../catalog/versions";
import type { Fix } from "../../fixes/intent";
import { type Migration, migrationOf } from "../../fixes/migration";
import type { Argument } from "../../launch/binding";
import type { BoundLaunch } from "../../launch/bound-launch";
import { spellingIn } from "../../launch/spellings";
import { listOf, quoted, visible } from "../../text/prose";

export function removal(argument: Argument, safe = false): Fix {
  return { title: `Remove ${visible(argument.spelling)}`, safe, intents: [{ kind: "remove", argument }] };
}

export function renaming(argument: Argument, to: string): Fix {
  return { title: `Change to ${to}`, safe: false, intents: [{ kind: "rename", argument, to }] };
}

/** The parser refuses the flag whatever its replacement has to read. */
export function migrationFor(launch: BoundLaunch, argument: Argument, from: string, successor: Successor): Migration {
  return launch.doubts.withoutDoubts(() => migrationOf(launch, argument, from, successor));
}

/** About a flag that an earlier release had. */
export function whatBecameOf(launch: BoundLaunch, argument: Argument): { message: string; fixes: Fix[] } | undefined {
  const { bare, catalog } = spellingIn(launch, argument.spelling);
  const { version } = launch.release;
  const last = catalog.releasesWith(bare).findLast((each) => compareVersions(each, version) < 0);
  if (!last) return undefined;
  const next = catalog.versions[catalog.versions.indexOf(last) + 1];
  const successor = successorOf(catalog, bare, version);
  const migration = successor && migrationFor(launch, argument, bare, successor);
  const known = catalog.declaring(bare, last)?.uncertain?.includes(bare) ? "by" : "in";
  // The catalog has gaps, so the next release in it need not be the one that removed the flag.
  const when = compareVersions(last, "0.5.1") < 0 ? `after SGLang ${last}` : `${known} SGLang ${next}`;
  return {
    message: `${quoted(argument.spelling)} was removed ${when}. ${whatNow(migration)}`,
    fixes: migration ? migrationFixes(launch, argument, migration, false) : [removal(argument)],
  };
}

/** The second sentence about a flag that is gone or going. */
export function whatNow(migration: Migration | undefined): string {
  if (!migration) return "Remove it.";
  const { replacement, note, intents } = migration;
  if (replacement.length === 0) return note ?? "Remove it.";
  return !intents && note ? note : `Use ${listOf(replacement)}.`;
}

/** Unless the release is exact, the title warns that the new name would break an older image. */
export function migrationFixes(launch: BoundLaunch, argument: Argument, migration: Migration, safe: boolean): Fix[] {
  const { intents, replacement, options } = migration;
  if (!intents) return [];
  if (replacement.length === 0)
    return [{ ...removal(argument, safe && launch.release.exact), migrates: true, intents }];
  const { catalog } = spellingIn(launch, argument.spelling);
  const [since] = options
    .flatMap((option) => catalog.releasesWith(option)[0] ?? [])
    .sort((a, b) => compareVersions(b, a));
  const needs =
    !launch.release.exact && since && since !== catalog.versions[0] ? ` (needs SGLang ${since} or later)` : "";
  return [
    { title: `Change to ${listOf(replacement)}${needs}`, safe: safe && launch.release.exact, migrates: true, intents },
  ];
}
