import type { Catalogs } from "../catalog/catalog";
import type { Binding } from "./binding";
import type { Program } from "./launch";
import type { Release } from "./release";
import type { Word } from "./word";

/** The earlier release by which some words are judged, where the catalog does not know that part of their own. */
export function catalogGapAt(
  { uses }: Binding,
  program: Program,
  { router }: Catalogs,
  { version }: Release,
  words: readonly Word[],
): Pick<Release, "version" | "evidence"> | undefined {
  const concerned = uses.filter(({ word }) => words.includes(word));
  const isRouters =
    program === "router" ||
    concerned.some(({ option }) => option.owner === "router") ||
    words.some(({ text }) => text.startsWith("--router-"));
  if (isRouters && !router.versions.includes(version)) {
    return { version: router.nearest(version), evidence: `the router of ${version} is not in the catalog` };
  }
  const flag = concerned.find((use) => use.flag.choicesAsOf && use.values.some((word) => words.includes(word)))?.flag;
  return flag?.choicesAsOf
    ? { version: flag.choicesAsOf, evidence: `the choices of ${version} are not in the catalog` }
    : undefined;
}
