import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Catalog } from "../../server/src/catalog/catalog";
import configuration from "../launchlint.schema.json";
import { configSchema } from "./config-schema";

type Schema = Readonly<Record<string, unknown>>;

/** A schema's keys, descriptions and values, with nothing that can fail. */
function hintsOf(schema: Schema): Schema {
  const hints = Object.entries(schema).flatMap(([keyword, value]) => {
    if (["$schema", "$ref", "title", "description", "default"].includes(keyword)) return [[keyword, value]];
    if (keyword === "enum") return [["examples", value]];
    if (typeof value !== "object" || value === null) return [];
    if (keyword === "items" || keyword === "additionalProperties") return [[keyword, hintsOf(value as Schema)]];
    if (keyword !== "properties" && keyword !== "definitions") return [];
    return [[keyword, Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, hintsOf(inner)]))]];
  });
  return Object.fromEntries(hints);
}

/** The text of each schema that is made from other files, by its name in schemas/. */
export function derivedSchemas(server: Catalog): Record<string, string> {
  const textOf = (schema: Schema): string => `${JSON.stringify(schema, null, 1)}\n`;
  const $comment =
    "Generated from launchlint.schema.json by `npm run schemas`. It completes and explains keys, and accepts anything: " +
    "LaunchLint reports the mistakes itself.";
  return {
    "sglang-config.schema.json": textOf(configSchema(server)),
    "launchlint-hints.schema.json": textOf({ $comment, ...hintsOf(configuration) }),
  };
}

export function writeDerivedSchemas(server: Catalog): void {
  for (const [name, text] of Object.entries(derivedSchemas(server))) writeFileSync(join(__dirname, "..", name), text);
}
