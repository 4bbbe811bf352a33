// Adds to schemas/catalog every release that a clone of SGLang has and the probe has not seen. See docs/catalog.md.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { compareVersions, normalizeVersion } from "../../server/src/catalog/versions";
import { readCatalogFile, shippedFolder } from "./catalog-files";
import { addRelease, type Options, reportFailure } from "./probed-release";

type SyncOptions = Pick<Options, "python" | "folder"> & { readonly dryRun?: boolean };

function gitLines(clone: string, ...words: string[]): string[] {
  return execFileSync("git", ["-C", clone, ...words], { encoding: "utf8", stdio: "pipe" })
    .split("\n")
    .filter(Boolean);
}

/** Oldest first, as each release takes some facts from the one before. Release candidates are left out. */
function missingReleases(clone: string, folder: string): string[] {
  const { releases } = readCatalogFile(folder, "server");
  const probed = new Set(releases.filter(({ capture }) => !capture).map(({ version }) => version));
  const tags = gitLines(clone, "tag", "--list", "v*").map((tag) => tag.slice(1));
  if (tags.length === 0) throw new Error(`${clone} has no release tags. Run \`git fetch --tags\` there.`);
  return tags
    .filter((tag) => normalizeVersion(tag) === tag && !tag.includes("rc") && !probed.has(tag))
    .filter((version) => compareVersions(version, releases[0]?.version ?? version) >= 0)
    .sort(compareVersions);
}

/** Works on an archive, so that the clone's own files stay as they are. */
async function addTag(clone: string, version: string, options: SyncOptions): Promise<void> {
  const tag = `refs/tags/v${version}`;
  const [date, commit] = gitLines(clone, "log", "-1", "--format=%cs%n%H", tag, "--");
  const parts = gitLines(clone, "ls-tree", "--name-only", tag).filter((name) => /^(?:python|rust|sgl-.*)$/.test(name));
  const scratch = mkdtempSync(join(tmpdir(), "launchlint-sglang-"));
  const [archive, source] = [join(scratch, "source.tar"), join(scratch, "source")];
  try {
    mkdirSync(source);
    gitLines(clone, "archive", "--output", archive, tag, ...parts);
    execFileSync("tar", ["-xmf", archive, "-C", source]);
    await addRelease(version, { ...options, source, date, commit });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function syncReleases(clone: string, options: SyncOptions): Promise<void> {
  const missing = missingReleases(clone, options.folder);
  console.log(missing.length > 0 ? `To add: ${missing.join(", ")}` : "The catalog has every release of this clone.");
  for (const version of options.dryRun ? [] : missing) {
    await addTag(clone, version, options).catch((error: Error) => {
      reportFailure(error);
      console.log(`${version} could not be added.`);
    });
  }
}

new Command("npm run catalog:sync --")
  .argument("<clone>", "a clone of SGLang with its tags; its dependencies need not be installed")
  .option("--python <path>", "the interpreter", "python3")
  .option("--folder <folder>", "the catalog to change", shippedFolder)
  .option("--dry-run", "only name the releases")
  .action(syncReleases)
  .parseAsync()
  .catch(reportFailure);
