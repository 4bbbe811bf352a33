import { type Catalog, shipped } from "../../server/src/catalog/catalog";
import { destOf, type Flag, type FlagSet, isSwitch } from "../../server/src/catalog/flag-set";
import { describeFlag } from "../../server/src/features/describe";
import { isRefusedKey } from "../../server/src/formats/yaml/config-file";

type Schema = Readonly<Record<string, unknown>>;

const integer = "^[+-]?[0-9]+(_[0-9]+)*$";

/** The loader prints each value and argparse reads that text, so a number may be quoted and text may be a number. */
function itemSchema({ type, choices, openChoices, choicesAsOf }: Flag): Schema {
  const listed = choices?.filter((choice) => choice !== null);
  if (listed && !openChoices && !choicesAsOf) return { enum: [...new Set([...listed, ...listed.map(String)])] };
  if (listed) return { type: "string", examples: listed };
  switch (type) {
    case "int":
      return { type: ["integer", "string"], pattern: integer };
    case "human_int":
      return { type: ["integer", "string"], pattern: `${integer}|^[0-9]+((\\.[0-9]+)?[kMGT]|[KMGT]i)$` };
    case "float":
      return { type: ["number", "string"], pattern: "^[+-]?([0-9_]*\\.?[0-9_]+\\.?([eE][+-]?[0-9]+)?|inf|nan)$" };
    case "nullable_str":
      return { type: ["string", "number", "null"] };
    default:
      // Many flags of plain text hold JSON, which may be written as a mapping.
      return { type: ["string", "number", "object"] };
  }
}

function valueSchema(flag: Flag): Schema {
  if (isSwitch(flag)) return { type: "boolean" };
  const item = itemSchema(flag);
  return flag.nargs === undefined || flag.nargs === "?" ? item : { anyOf: [item, { type: "array", items: item }] };
}

/** The loader knows a switch by its destination alone, and stops at the destination of any custom action. */
function loads(key: string, flag: Flag, flags: FlagSet): boolean {
  if (key === "config" || flag.noConfigKey || isRefusedKey(key, flags)) return false;
  return isSwitch(flag)
    ? flag.action === "store_true" && (destOf(key) === flag.dest || !!flags.traits.config?.lenient)
    : true;
}

/** A JSON Schema for the files that the newest release's `--config` reads. */
export function configSchema(server: Catalog): Schema {
  const { newest } = server;
  const flags = server.at(newest);
  const properties = flags.flags.flatMap((flag) => {
    const about = describeFlag(flag.name, "server", newest, { ...shipped, server });
    const keys = (about?.spellings ?? []).map((name) => name.slice(2)).filter((key) => loads(key, flag, flags));
    const successors = about?.deprecation?.replacement.join(" and ");
    const schema = {
      description: [about?.text, about?.trap].filter(Boolean).join(" "),
      ...valueSchema(flag),
      default: flag.default ?? undefined,
      deprecationMessage: about?.deprecation && `Deprecated.${successors ? ` Use ${successors}.` : ""}`,
    };
    return keys.map((key, index) => [key, index === 0 ? schema : { $ref: `#/properties/${keys[0]}` }]);
  });
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: `SGLang ${newest} --config file`,
    description: "Server flags without their leading dashes. Of abbreviated names, only the customary ones are listed.",
    $comment: "Generated from the catalog and the descriptions by `npm run schemas`.",
    type: "object",
    additionalProperties: false,
    properties: Object.fromEntries(properties),
  };
}
