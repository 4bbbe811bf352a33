import { existsSync } from "node:fs";
import { Command } from "commander";
import { description, version } from "../../../package.json";
import { addCatalog } from "./commands/catalog";
import { addCheck } from "./commands/check";
import { addDiff } from "./commands/diff";
import { addExplain } from "./commands/explain";
import { addLsp } from "./commands/lsp";
import { addPreview } from "./commands/preview";
import { addUpgrade } from "./commands/upgrade";
import { complain } from "./terminal";

const helpFooter = `
Examples:
  launchlint check                          every recipe and script below this folder
  launchlint check serve.sh --sglang 0.5.14 --fix
  launchlint preview recipe.yaml
  launchlint explain --attn-dp-size

Exit status:
  0  nothing reaches --fail-on
  1  something does
  2  bad usage, or a file that cannot be read`;

export function createProgram(): Command {
  const program = new Command("launchlint")
    .description(description)
    .version(version, "-V, --version", "print LaunchLint's version")
    .helpOption("-h, --help", "print this help")
    .helpCommand("help [command]", "print the help of a command")
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: (text) => complain(text.replace(/^error: |\s+$/g, "").replaceAll("\n", " ")) })
    .addHelpText("after", helpFooter);
  // In the order of `--help`. What is slow to load and rarely needed is imported by the action that needs it.
  for (const add of [addCheck, addPreview, addExplain, addUpgrade, addDiff, addCatalog, addLsp]) add(program);
  return program;
}

/** pre-commit puts file names right after the options, so a file such as `-b.sh` must not be taken for one. */
export function withDashedFiles(argv: readonly string[]): string[] {
  const isOption = /^-(?:\w?|-[\w-]*(?:=.*)?)$/s;
  return argv.map((word) => (word.startsWith("-") && !isOption.test(word) && existsSync(word) ? `./${word}` : word));
}
