import { type Command, Option } from "commander";
import { shipped } from "../../catalog/catalog";
import { Inputs } from "../inputs";
import { formatOption, releaseArgument } from "../options";
import { ExitStatus, UsageError } from "../status";
import { colorsFor, note } from "../terminal";
import { planAll } from "../upgrade/plan-all";
import { upgradeJson, upgradeText } from "../upgrade/report";

interface UpgradeOptions {
  readonly to: string;
  readonly write?: boolean;
  readonly diff?: boolean;
  readonly assumeUpgraded?: boolean;
  readonly format: "text" | "json";
}

export function addUpgrade(program: Command): void {
  program
    .command("upgrade")
    .summary("report what breaks or changes at another release, and migrate")
    .description(
      "Report what breaks or changes at another SGLang release. With --write, migrate each file that migrates fully " +
        "and whose image tag or directive can be moved.",
    )
    .argument("[path...]", "files and folders (default: this folder)")
    .addOption(new Option("--to <release>", "the release to move to").argParser(releaseArgument).makeOptionMandatory())
    .option("--write", "migrate the files")
    .addOption(
      new Option("--diff", "print what --write would change, and write nothing").conflicts(["write", "format"]),
    )
    .option("--assume-upgraded", "also migrate files whose image you move yourself: aliases, nightlies, digests, .sqsh")
    .addOption(formatOption(["text", "json"]))
    .action(async (paths: string[], options: UpgradeOptions) => {
      process.exitCode = await upgrade(paths, options);
    });
}

async function upgrade(paths: readonly string[], options: UpgradeOptions): Promise<number> {
  const { to, write = false, assumeUpgraded = false } = options;
  if (!shipped.server.versions.includes(to)) {
    throw new UsageError(
      `SGLang ${to} is newer than the catalog, which ends at ${shipped.server.newest}, so what it changes is not known.`,
    );
  }
  if (paths.includes("-")) throw new UsageError("upgrade works on files, not on standard input.");
  const inputs = new Inputs({});
  const { printDiff, saveTogether, whyUnwritable } = await import("../rewriting");
  const goal = { version: to, assumeUpgraded };
  const plan = await planAll(inputs, await inputs.find(paths), goal, (each) =>
    write ? whyUnwritable(each, inputs) : undefined,
  );
  if (plan.files.length === 0 && inputs.troubled) return ExitStatus.trouble;
  const isSaved = !write || saveTogether(plan.rewrites, inputs);
  const files = plan.files.map((file) =>
    isSaved || file.obstacles.length > 0 || file.rewrites.length === 0
      ? file
      : { ...file, obstacles: ["a write failed, so all were undone"] },
  );
  const outcome = { to, files, written: write };
  if (options.diff) for (const rewrite of plan.rewrites) printDiff(rewrite, inputs);
  else
    process.stdout.write(
      options.format === "json" ? upgradeJson(outcome) : upgradeText(outcome, colorsFor(process.stdout)),
    );
  if (options.format === "text" && !write && plan.rewrites.length > 0)
    note("Nothing was written. Add --write to migrate.");
  if (options.format === "text" && !assumeUpgraded && files.some(({ obstacles }) => obstacles.length > 0)) {
    note("A file whose release cannot be moved here is migrated only with --assume-upgraded.");
  }
  if (inputs.troubled) return ExitStatus.trouble;
  const stillFails = files.some(
    ({ impacts, obstacles }) => (!write || obstacles.length > 0) && impacts.some(({ fails }) => fails),
  );
  return stillFails ? ExitStatus.findings : ExitStatus.clean;
}
