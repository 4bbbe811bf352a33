// Parses each YAML file of a folder with the yaml package, and does nothing else.
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { yamlFilesIn } from "../inputs";

for (const file of yamlFilesIn(process.argv[2])) {
  parse(readFileSync(file, "utf8"), { logLevel: "silent" });
}
