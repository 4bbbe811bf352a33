// Adds a release of SGLang to schemas/catalog, from an installation or a checkout. See docs/catalog.md.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Command, Option } from "commander";
import { Catalog } from "../../server/src/catalog/catalog";
import { descriptionOf } from "../../server/src/catalog/descriptions";
import type { CatalogFile } from "../../server/src/catalog/format";
import { snapshotsOf } from "../../server/src/catalog/inspection";
import { type Snapshot, withSnapshots } from "../../server/src/catalog/snapshot";
import { withVariableSnapshots } from "../../server/src/catalog/variable-snapshot";
import { VariableCatalog } from "../../server/src/catalog/variables";
import { compareVersions, normalizeVersion } from "../../server/src/catalog/versions";
import { type Interpreter, ProbeFailure, runProbe } from "../../server/src/host/run-probe";
import { type CatalogFiles, shippedFolder, writeCatalogFiles } from "./catalog-files";

interface Options {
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
  const date = options.date ?? listed?.date ?? tagDate;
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

async function addRelease(release: string, options: Options): Promise<void> {
  const version = normalizeVersion(release);
  if (!version) throw new Error(`${release} is not a release number, such as 0.5.19.`);
  const read = <Name extends keyof CatalogFiles>(name: Name): CatalogFiles[Name] =>
    JSON.parse(readFileSync(join(options.folder, `${name}.json`), "utf8"));
  const known = { server: new Catalog(read("server")), router: new Catalog(read("router")) };
  const knownVariables = new VariableCatalog(read("variables"));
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
  writeCatalogFiles(options.folder, files);
  console.log([...summary(files.server, version), ...summary(files.router, version)].join("\n"));
}

new Command("npm run catalog:add --")
  .argument("<release>", "the release's number, such as 0.5.19")
  .option("--source <folder>", "a checkout of that release; its dependencies need not be installed")
  .option("--python <path>", "the interpreter", "python3")
  .addOption(
    new Option("--exec <command>", "a shell command that starts the interpreter").conflicts(["source", "python"]),
  )
  .option("--date <date>", "the day of the release, if the checkout lacks its tag")
  .option("--commit <hash>", "the commit of the release, if the checkout lacks its tag")
  .option("--folder <folder>", "the catalog to change", shippedFolder)
  .action(addRelease)
  .parseAsync()
  .catch((error: Error) => {
    console.error([...(error instanceof ProbeFailure ? error.log : []), error.message].join("\n"));
    process.exitCode = 2;
  });
