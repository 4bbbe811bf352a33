import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { factsAt, historyOf } from "../../server/src/catalog/history";
import { goneModule, type ModulesFile } from "../../server/src/catalog/modules";
import { serializeCatalog } from "../../server/src/catalog/serialize";
import { compareVersions } from "../../server/src/catalog/versions";

/** A module that has moved may stay behind as a file that only raises an error. */
function isLaunchable(checkout: string, name: string): boolean {
  const stem = join(checkout, "python", ...name.split("."));
  const file = [`${stem}.py`, join(stem, "__main__.py")].find((path) => existsSync(path));
  return file !== undefined && !/^raise /m.test(readFileSync(file, "utf8"));
}

/** Notes which of the modules in modules.json a checkout has, and gives those that went with it. */
export function recordModules(folder: string, version: string, checkout: string): string[] {
  const path = join(folder, "modules.json");
  const known: ModulesFile = JSON.parse(readFileSync(path, "utf8"));
  const releases = [...new Set([...known.releases, version])].sort(compareVersions);
  const modules = Object.entries(known.modules).map(([name, history]) => {
    const fresh = isLaunchable(checkout, name) ? {} : undefined;
    return [name, historyOf(releases.map((each) => [each, each === version ? fresh : factsAt(history, each)]))];
  });
  const file = { ...known, releases, modules: Object.fromEntries(modules) };
  writeFileSync(path, serializeCatalog(file));
  return Object.keys(file.modules).filter((name) => goneModule(name, version, file)?.goneIn === version);
}
