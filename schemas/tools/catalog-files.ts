import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Catalog } from "../../server/src/catalog/catalog";
import type { CatalogFile } from "../../server/src/catalog/format";
import { serializeCatalog } from "../../server/src/catalog/serialize";
import type { VariablesFile } from "../../server/src/catalog/variable-format";
import { validateCatalog } from "../generated/catalog.js";
import { validateVariables } from "../generated/variables.js";
import { writeDerivedSchemas } from "./derived-schemas";

export interface CatalogFiles {
  readonly server: CatalogFile;
  readonly router: CatalogFile;
  readonly variables: VariablesFile;
}

export const shippedFolder = join(__dirname, "../catalog");

export function readCatalogFile<Name extends keyof CatalogFiles>(folder: string, name: Name): CatalogFiles[Name] {
  return JSON.parse(readFileSync(join(folder, `${name}.json`), "utf8"));
}

/** Writes all three files or none: an action or a type that the binder does not know must not pass for another. */
export function writeCatalogFiles(folder: string, files: CatalogFiles): void {
  const texts = Object.entries(files).map(([name, file]) => {
    const text = serializeCatalog(file);
    const validate = name === "variables" ? validateVariables : validateCatalog;
    if (!validate(JSON.parse(text))) throw new Error(`${name}: ${JSON.stringify(validate.errors, null, 2)}`);
    return { name, text };
  });
  for (const { name, text } of texts) writeFileSync(join(folder, `${name}.json`), text);
  if (folder === shippedFolder) writeDerivedSchemas(new Catalog(files.server));
}
