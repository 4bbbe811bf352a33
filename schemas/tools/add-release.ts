// Adds a release of SGLang to schemas/catalog, from an installation or a checkout. See docs/catalog.md.
import { Command, Option } from "commander";
import { shippedFolder } from "./catalog-files";
import { addRelease, reportFailure } from "./probed-release";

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
  .catch(reportFailure);
