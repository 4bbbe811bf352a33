import type { ValidateFunction } from "ajv";
import { Catalog, shipped } from "../catalog/catalog";
import type { Flag } from "../catalog/flag-set";
import type { CatalogFile } from "../catalog/format";
import { type Inspection, snapshotsOf } from "../catalog/inspection";
import { serializeCatalog } from "../catalog/serialize";
import { emptyCatalog, withSnapshots } from "../catalog/snapshot";
import type { VariablesFile } from "../catalog/variable-format";
import { noVariables, withVariableSnapshots } from "../catalog/variable-snapshot";
import { shippedVariables, VariableCatalog } from "../catalog/variables";
import type { LocalCatalog } from "../launch/options";
import { visible } from "../text/prose";

/** What `catalog import` writes: catalogs in the shipped format, each of one release. */
interface LocalCatalogFile {
  readonly formatVersion: 1;
  readonly server: CatalogFile;
  readonly router?: CatalogFile;
  readonly variables: VariablesFile;
}

/** Why a catalog cannot be used, as the rest of a sentence that starts with its name. */
export class BrokenCatalog extends Error {}

const importAgain = "Make it again with `launchlint catalog import`.";

/** The text of the local catalog for an installation of this version. */
export function localCatalogText(inspection: Inspection, version: string): string {
  const { server, router, variables } = snapshotsOf(inspection, version, shipped, shippedVariables);
  const parts = {
    server: withSnapshots(emptyCatalog("server"), [server]),
    router: router && withSnapshots(emptyCatalog("router"), [router]),
    variables: withVariableSnapshots(noVariables, [variables]),
  };
  const fields = Object.entries(parts).flatMap(([name, part]) =>
    part ? [`  "${name}": ${serializeCatalog(part).trimEnd().replaceAll("\n", "\n  ")}`] : [],
  );
  return `{\n  "formatVersion": 1,\n${fields.join(",\n")}\n}\n`;
}

/** `text` is undefined for a file that cannot be read. Throws `BrokenCatalog`. */
export function parseLocalCatalog(name: string, text: string | undefined): LocalCatalog {
  if (text === undefined) throw new BrokenCatalog("cannot be read. It must be a text file inside the workspace.");
  const file = validated(parseJson(text));
  const server = new Catalog(file.server);
  return {
    name,
    catalogs: { server, router: file.router ? new Catalog(file.router) : shipped.router },
    variables: new VariableCatalog(file.variables),
    hasRouter: file.router !== undefined,
    isKnownRelease: isKnownRelease(server),
  };
}

function parseJson(text: string): Partial<LocalCatalogFile> {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    throw new BrokenCatalog(`is not valid JSON. ${importAgain}`);
  }
}

function validated({ formatVersion, server, router, variables }: Partial<LocalCatalogFile>): LocalCatalogFile {
  if (typeof formatVersion === "number" && formatVersion > 1) {
    throw new BrokenCatalog(`has format ${formatVersion}, but this LaunchLint reads format 1. Update LaunchLint.`);
  }
  if (formatVersion !== 1 || !server || !variables) {
    throw new BrokenCatalog(`is not an imported catalog. ${importAgain}`);
  }
  // Few workspaces have a local catalog, so the others do not load these.
  const { validateCatalog } = require("../../../schemas/generated/catalog.js");
  const { validateVariables } = require("../../../schemas/generated/variables.js");
  requireValid("server", server, validateCatalog);
  if (router !== undefined) requireValid("router", router, validateCatalog);
  requireValid("variables", variables, validateVariables);
  const versions = [server, ...(router ? [router] : [])].flatMap(({ releases }) =>
    releases.map(({ version }) => version),
  );
  const isWhole = server.program === "server" && router?.program !== "server" && Object.keys(server.flags).length > 0;
  if (!isWhole || new Set([...versions, ...variables.releases]).size !== 1) {
    throw new BrokenCatalog(`is damaged: its parts do not describe one installation. ${importAgain}`);
  }
  return { formatVersion, server, router, variables };
}

function requireValid(part: string, data: unknown, validate: ValidateFunction): void {
  if (validate(data)) return;
  const [error] = validate.errors ?? [];
  throw new BrokenCatalog(`is damaged: ${visible(`${part}${error?.instancePath}`)} ${error?.message}. ${importAgain}`);
}

/** A fork often keeps the number of the release that it started from, so the flags must agree too. */
function isKnownRelease(server: Catalog): boolean {
  const version = server.newest;
  if (!shipped.server.versions.includes(version)) return false;
  const outline = (flags: readonly Flag[]): string =>
    flags
      .map(({ options, action, type, choices }) => JSON.stringify([options, action, type, choices?.toSorted()]))
      .sort()
      .join();
  return outline(server.at(version).flags) === outline(shipped.server.at(version).flags);
}

/**
 * The version to file an installation under. A build without one (`0.0.0.dev0`) is placed at the known release whose
 * flags are most like its own.
 */
export function versionOf({ version, server }: Inspection): { readonly version: string; readonly isGuess: boolean } {
  const stated = version.replace(/^v/, "");
  if (/^\d+\.\d+\.\d+[\w.+-]*$/.test(stated) && !stated.startsWith("0.0.")) return { version: stated, isGuess: false };
  const own = new Set(server.flags.flatMap((flag) => flag.options));
  const differences = shipped.server.versions.map((known) => {
    const options = shipped.server.at(known).options();
    return options.length + own.size - 2 * options.filter((option) => own.has(option)).length;
  });
  const closest = shipped.server.versions[differences.lastIndexOf(Math.min(...differences))];
  return { version: `${closest}+unversioned`, isGuess: true };
}
