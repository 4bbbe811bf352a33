// Probes one release of SGLang and writes it into a catalog.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { Catalog } from "../../server/src/catalog/catalog";
import { descriptionOf } from "../../server/src/catalog/descriptions";
import type { CatalogFile } from "../../server/src/catalog/format";
import { snapshotsOf } from "../../server/src/catalog/inspection";
import { type Snapshot, withSnapshots } from "../../server/src/catalog/snapshot";
import { withVariableSnapshots } from "../../server/src/catalog/variable-snapshot";
import { VariableCatalog } from "../../server/src/catalog/variables";
import { compareVersions, normalizeVersion } from "../../server/src/catalog/versions";
import { type Interpreter, ProbeFailure, runProbe } from "../../server/src/host/run-probe";
import { readCatalogFile, writeCatalogFiles } from "./catalog-files";
import { recordModules } from "./launchable-modules";

export interface Options {
  readonly source?: string;
  readonly python: string;
  readonly exec?: string;
  readonly date?: string;
  readonly commit?: string;
  readonly folder: string;
}

function interpreterOf({ source, python, exec }: Options): Interpreter {
  if (exec) return { shell: exec };
  return { argv: source ? [python, "-B", "-S", join(__dirname, "stub_imports.py"), source] : [python, "-"] };
}

/** Nightly images are placed among the releases by date, so a release needs one. */
function provenance(version: string, options: Options, known: CatalogFile): { date: string; commit?: string } {
  const git = ["-C", options.source ?? "", "log", "-1", "--format=%cs %H", `v${version}`, "--"];
  const [tagDate, tagCommit] = options.source ? (spawnSync("git", git).stdout?.toString().trim().split(" ") ?? []) : [];
  const listed = known.releases.find((release) => release.version === version);
  const date = options.date ?? (listed?.capture ? tagDate || listed.date : (listed?.date ?? tagDate));
  if (!date || !/^\d{4}-\d\d-\d\d$/.test(date)) throw new Error("Give the release's date: --date YYYY-MM-DD.");
  return { date, commit: options.commit ?? listed?.commit ?? tagCommit };
}

/** SGLang's help strings are its own words, and are never shipped. */
function withoutHelp(snapshot: Snapshot): Snapshot {
  const bare = (flags: Snapshot["flags"] = []): Snapshot["flags"] =>
    flags.map((flag) => ({ ...flag, help: undefined }));
  return { ...snapshot, flags: bare(snapshot.flags), launch_server_only: bare(snapshot.launch_server_only) };
}

function summary(file: CatalogFile, version: string): string[] {
  const catalog = new Catalog(file);
  const previous = catalog.versions.findLast((known) => compareVersions(known, version) < 0);
  const before = catalog.at(previous ?? version);
  const now = catalog.at(version);
  const lists = {
    "new, and lacking a description in schemas/descriptions": now.flags.filter(
      (flag) => !before.find(flag.name) && !descriptionOf(file.program, flag.options),
    ),
    "removed, and perhaps needing a successor in schemas/successors.json": before.flags.filter(
      (flag) => !now.find(flag.name),
    ),
    "deprecated with no replacement that the probe can see": now.flags.filter(
      (flag) => flag.deprecated && !flag.replacement && !before.find(flag.name)?.deprecated,
    ),
  };
  return [
    `${file.program} ${version}: ${now.flags.length} flags`,
    ...Object.entries(lists).flatMap(([title, flags]) =>
      flags.length > 0 ? [`  ${flags.length} ${title}:`, ...flags.map(({ name }) => `    ${name}`)] : [],
    ),
  ];
}

export async function addRelease(release: string, options: Options): Promise<void> {
  const version = normalizeVersion(release);
  if (!version) throw new Error(`${release} is not a release number, such as 0.5.19.`);
  const { folder } = options;
  const known = {
    server: new Catalog(readCatalogFile(folder, "server")),
    router: new Catalog(readCatalogFile(folder, "router")),
  };
  const knownVariables = new VariableCatalog(readCatalogFile(folder, "variables"));
  const origin = provenance(version, options, known.server.file);

  const inspection = await runProbe(interpreterOf(options), 600);
  const stated = normalizeVersion(inspection.version);
  if (stated && stated !== "0.0.0" && stated !== version) throw new Error(`This is SGLang ${stated}, not ${version}.`);
  if (inspection.gaps.length > 0) throw new Error(`A shipped release must be exact:\n${inspection.gaps.join("\n")}`);
  const { server, router, variables } = snapshotsOf(inspection, version, known, knownVariables);
  if (!router) throw new Error("The router is missing. Install sglang-router too, or use --source.");

  const files = {
    server: withSnapshots(known.server.file, [withoutHelp({ ...server, ...origin })]),
    router: withSnapshots(known.router.file, [withoutHelp({ ...router, ...origin })]),
    variables: withVariableSnapshots(knownVariables.file, [variables]),
  };
  writeCatalogFiles(folder, files);
  const goneModules = options.source ? recordModules(folder, version, options.source) : [];
  const modules = goneModules.map(
    (name) => `${name} is gone, and perhaps needs a successor in schemas/successors.json`,
  );
  console.log([...summary(files.server, version), ...summary(files.router, version), ...modules].join("\n"));
}

export function reportFailure(error: Error): void {
  console.error([...(error instanceof ProbeFailure ? error.log : []), error.message].join("\n"));
  process.exitCode = 2;
}
