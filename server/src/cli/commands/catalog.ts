import { accessSync, constants, existsSync, statSync } from "node:fs";
import { posix } from "node:path";
import { type Command, Option } from "commander";
import { shipped } from "../../catalog/catalog";
import type { Inspection } from "../../catalog/inspection";
import { DiskHost } from "../../host/disk-host";
import { toCorePath, toSystemPath } from "../../host/paths";
import type { Interpreter } from "../../host/run-probe";
import { FileProblem, reasonOf, textIfReadable, writeAtomically } from "../../host/text-file";
import type { LocalCatalog } from "../../launch/options";
import { Configurations } from "../../project/configuration";
import { type ConfigurationFile, configurationName } from "../../project/configuration-file";
import { BrokenCatalog, localCatalogText, parseLocalCatalog, versionOf } from "../../project/local-catalog";
import { childOf, isInside } from "../../text/paths";
import { counted, listOf, visible } from "../../text/prose";
import { formatOption, sglangOption } from "../options";
import { ExitStatus, UsageError } from "../status";
import { complain, jsonText, note } from "../terminal";

interface ImportOptions {
  readonly python?: string;
  readonly exec?: string;
  readonly output: string;
  readonly timeout: number;
  readonly sglang?: string;
}

export function addCatalog(program: Command): void {
  const catalog = program.command("catalog").description("learn an installed SGLang, or list the known releases");
  catalog
    .command("import")
    .summary("learn the flags and variables of an installed SGLang")
    .description(
      "Inspect an installed SGLang, such as a fork or a nightly, and write a catalog of it. No server starts.",
    )
    .addOption(new Option("--python <path>", "the interpreter that SGLang is installed for").conflicts("exec"))
    .option("--exec <command>", "a shell command that starts it, such as 'docker run --rm -i IMAGE python3'")
    .option("--output <file>", "where to write the catalog", "sglang-catalog.json")
    .option("--timeout <seconds>", "how long to wait for it", secondsArgument, 300)
    .addOption(sglangOption("the release that it is built on, if its own version number is missing or wrong"))
    .action(importCatalog);
  catalog
    .command("list")
    .description("list the known releases, and the catalogs that .launchlint.yaml names")
    .addOption(formatOption(["text", "json"]))
    .action(({ format }: { format: string }) => listCatalogs(format));
}

function secondsArgument(text: string): number {
  const seconds = Number(text);
  if (!(seconds > 0)) throw new UsageError("--timeout takes a number of seconds above 0.");
  return seconds;
}

function interpreterOf({ python, exec }: ImportOptions): Interpreter {
  if (python?.trim()) return { argv: [python, "-"] };
  if (exec?.trim()) return { shell: exec };
  throw new UsageError("Say which SGLang to import: --python PATH, or --exec 'docker run --rm -i IMAGE python3'.");
}

async function importCatalog(options: ImportOptions): Promise<void> {
  const interpreter = interpreterOf(options);
  const output = toCorePath(options.output);
  const cannotWrite = (reason: string): Error => new UsageError(`Cannot write ${options.output}: ${reason}.`);
  const obstacle = obstacleAt(output);
  if (obstacle) throw cannotWrite(obstacle);

  const inspection = await inspect(interpreter, options.timeout);
  const { version, isGuess } = options.sglang ? { version: options.sglang, isGuess: false } : versionOf(inspection);
  const text = localCatalogText(inspection, version);
  try {
    const catalog = parseLocalCatalog(options.output, text);
    writeAtomically(output, text);
    for (const gap of inspection.gaps) note(gap);
    if (isGuess)
      note("It states no version, so it is filed under the release that it is most like. Use --sglang to choose.");
    process.stdout.write(`${visible(`Wrote ${options.output}: ${contentsOf(catalog)}.`)}\n${mappingAdvice(output)}`);
  } catch (error) {
    if (error instanceof FileProblem) throw cannotWrite(error.message);
    if (error instanceof BrokenCatalog) throw new UsageError(`Nothing was written, as the result ${error.message}`);
    throw error;
  }
}

/** Asked before the import, which can take minutes. */
function obstacleAt(output: string): string | undefined {
  try {
    accessSync(toSystemPath(posix.dirname(output)), constants.W_OK);
    if (!existsSync(toSystemPath(output))) return undefined;
    if (statSync(toSystemPath(output)).isDirectory()) return "it is a folder";
  } catch (error) {
    return reasonOf(error);
  }
  const isCatalog = /^\s*$|"formatVersion"/.test(textIfReadable(output) ?? "?");
  return isCatalog ? undefined : "it exists, and is not a catalog";
}

async function inspect(interpreter: Interpreter, timeoutSeconds: number): Promise<Inspection> {
  const { ProbeFailure, runProbe } = await import("../../host/run-probe");
  if (process.stderr.isTTY) note("Inspecting SGLang, which takes as long as importing it in Python…");
  try {
    return await runProbe(interpreter, timeoutSeconds);
  } catch (error) {
    if (!(error instanceof ProbeFailure)) throw error;
    for (const line of error.log) note(`  | ${line}`);
    throw new UsageError(`${error.message.replace(/\.?$/, ".")} Nothing was written.`);
  }
}

function contentsOf({ catalogs: { server, router }, variables, hasRouter }: LocalCatalog): string {
  const parts = [
    counted(server.at(server.newest).flags.length, "server flag"),
    hasRouter ? counted(router.at(router.newest).flags.length, "router flag") : "no router",
    counted(variables.names().length, "variable"),
  ];
  return `SGLang ${server.newest}, with ${listOf(parts)}`;
}

function configurationHere(): { file: ConfigurationFile | undefined; folder: string; root: string } {
  const workingDirectory = toCorePath(".");
  const host = new DiskHost({ workingDirectory });
  const here = childOf(workingDirectory, configurationName);
  const file = new Configurations(host).fileFor(here);
  return { file, folder: file ? posix.dirname(file.path) : workingDirectory, root: host.rootOf(here) };
}

function mappingAdvice(output: string): string {
  const { file, folder, root } = configurationHere();
  if (file?.content.catalogs?.some(({ path }) => posix.resolve(folder, path) === posix.resolve(output))) {
    return `${configurationName} already uses it.\n`;
  }
  const isNear = isInside(output, root);
  const path = isNear ? posix.relative(folder, output) : posix.basename(output);
  return `
To use it, ${isNear ? "" : "move it into your repository and "}add this to ${configurationName}:

catalogs:
  - path: ${/^\w[\w./-]*$/.test(path) ? path : JSON.stringify(path)}
    # It covers every launch, unless you name images or files:
    # images: ["my-team/sglang:*"]
    # files: ["recipes/fork/**"]
`;
}

/** Empty for a release whose own parsers were probed. */
function shortfallOf(version: string): string {
  const capture = shipped.server.file.releases.find((release) => release.version === version)?.capture;
  const notes = [capture && `known from ${capture}`, !shipped.router.versions.includes(version) && "router unknown"];
  return notes.some(Boolean) ? `  (${notes.filter(Boolean).join("; ")})` : "";
}

function listCatalogs(format: string): void {
  const { file } = configurationHere();
  const { server, router } = shipped;
  const releases = server.file.releases.map(({ version, date, capture }) => ({
    version,
    date,
    flags: server.at(version).flags.filter(({ name, uncertain }) => !uncertain?.includes(name)).length,
    knownFrom: capture ?? "its parser",
    hasRouter: router.versions.includes(version),
  }));
  const local = file?.catalogs ?? [];
  if (format === "json") {
    const catalogs = local.map(({ catalog, images, files }) => ({
      path: catalog.name,
      version: catalog.catalogs.server.newest,
      images,
      files,
    }));
    process.stdout.write(jsonText({ releases, catalogs }));
  } else {
    const lines = [
      ...releases.map(
        ({ version, date, flags }) =>
          `${version.padEnd(14)}${(date ?? "").padEnd(12)}${flags} flags${shortfallOf(version)}`,
      ),
      ...local.map(({ catalog, images, files }) => {
        const covered = images || files ? listOf([...(images ?? []), ...(files ?? [])]) || "nothing" : "every launch";
        return `${catalog.name}: ${contentsOf(catalog)}, for ${covered}`;
      }),
    ];
    process.stdout.write(`${lines.map(visible).join("\n")}\n`);
  }
  for (const { message } of file?.problems ?? []) {
    complain(`${configurationName}: ${message}`);
    process.exitCode = ExitStatus.trouble;
  }
}
