import type { History } from "./format";
import { factsAt } from "./history";
import { type ModuleSuccessor, successorOfModule } from "./successors";
import { compareVersions } from "./versions";

/** The stored form of schemas/catalog/modules.json: what people run with `python -m`. */
export interface ModulesFile {
  readonly formatVersion: 1;
  /** Those whose source was seen, oldest first. */
  readonly releases: readonly string[];
  readonly modules: Readonly<Record<string, History<object>>>;
}

export interface GoneModule {
  readonly lastIn: string;
  readonly goneIn: string;
  readonly successor?: ModuleSuccessor;
}

function shippedModules(): ModulesFile {
  return require("../../../schemas/catalog/modules.json");
}

/** The releases in which `python -m NAME` runs, oldest first. Empty for a module that the catalog does not follow. */
export function releasesWithModule(name: string, { releases, modules }: ModulesFile = shippedModules()): string[] {
  const history = Object.hasOwn(modules, name) ? modules[name] : undefined;
  return history ? releases.filter((version) => factsAt(history, version)) : [];
}

let ended: readonly string[] | undefined;

/** The modules that some release drops. */
export function endedModules(): readonly string[] {
  ended ??= Object.entries(shippedModules().modules).flatMap(([name, history]) =>
    history.some(({ gone }) => gone) ? name : [],
  );
  return ended;
}

/** Set if an earlier release had the module and this one does not. A release whose source was not seen is as the one before. */
export function goneModule(
  name: string,
  version: string,
  file: ModulesFile = shippedModules(),
): GoneModule | undefined {
  const isReached = (release: string): boolean => compareVersions(release, version) <= 0;
  const lastIn = releasesWithModule(name, file).findLast(isReached);
  const goneIn = lastIn && file.releases[file.releases.indexOf(lastIn) + 1];
  return lastIn && goneIn && isReached(goneIn) ? { lastIn, goneIn, successor: successorOfModule(name) } : undefined;
}
