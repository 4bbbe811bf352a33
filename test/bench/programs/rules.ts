// Reads each YAML file of a folder, and prints the time that binding its launches and running the rules then takes.
import { readFileSync } from "node:fs";
import { DiskHost } from "../../../server/src/host/disk-host";
import { toCorePath } from "../../../server/src/host/paths";
import { defaultOptions } from "../../../server/src/launch/options";
import { analyze, withOptions } from "../../../server/src/project/analysis";
import { yamlFilesIn } from "../inputs";

const folder = process.argv[2];
const host = new DiskHost({ folders: () => [toCorePath(folder)] });
const analyses = yamlFilesIn(folder).map((file) =>
  analyze({ path: toCorePath(file), text: readFileSync(file, "utf8") }, defaultOptions, host),
);
const start = performance.now();
for (const analysis of analyses) withOptions(analysis, defaultOptions);
const time = performance.now() - start;
// Most rules pass over the mere description of a launch, so it would flatter the figure.
const launches = analyses.flatMap((each) => each.launches).filter(({ written }) => written.partial !== "facts").length;
console.log(JSON.stringify({ time, launches }));
