import type { ErrorObject } from "ajv";
import { validateRecipe } from "../../../../../schemas/generated/recipe.js";
import schema from "../../../../../schemas/recipe.schema.json";
import type { RecipeFault } from "../../../launch/observation";
import { entryOf, nodeAt, type YamlEntry, type YamlMap, type YamlNode } from "../../../syntax/yaml/tree";
import { groupBy } from "../../../text/group-by";
import { isUnknownNode, placeOfNode } from "../words";
import { type Axis, axesOf, isZip } from "./variants";

const kind = "recipe-fault";

/** The schema looks no deeper than this, so the flags themselves are never copied. */
const schemaDepth = 3;

function plainValue(node: YamlNode, depth: number): unknown {
  if (node.kind === "list") return [];
  if (node.kind === "map") {
    const object: Record<string, unknown> = Object.create(null);
    if (depth > 0) for (const { key, value } of node.entries) object[key.text] = plainValue(value, depth - 1);
    return object;
  }
  if (node.type === "str") return node.text;
  if (node.type === "int" || node.type === "float") return Number(node.text) || 0;
  return node.type === "null" ? null : node.text === "True";
}

/** What srtctl's validation refuses in one job's recipe. */
export function recipeFaults(recipe: YamlMap): RecipeFault[] {
  if (validateRecipe(plainValue(recipe, schemaDepth))) return [];
  return (validateRecipe.errors ?? []).flatMap((error) => faultOf(error, recipe) ?? []);
}

interface Section {
  readonly properties?: Readonly<Record<string, unknown>>;
}

function faultOf({ instancePath, keyword, params }: ErrorObject, recipe: YamlMap): RecipeFault | undefined {
  const keys = instancePath
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  const path = keys.join(".");
  if (keyword === "additionalProperties") {
    const at = entryOf(nodeAt(recipe, ...keys), params.additionalProperty)?.key;
    const { properties = {} } = keys.reduce<Section>((section, key) => section.properties?.[key] ?? {}, schema);
    if (!at || isUnknownNode(at)) return undefined;
    return { kind, fault: "unknown-key", at, path, key: at.text, known: Object.keys(properties) };
  }
  const entry = entryOf(nodeAt(recipe, ...keys.slice(0, -1)), keys.at(-1) ?? "");
  return entry && wrongType(entry, path, keyword === "type" ? String([params.type].flat()[0]) : "number");
}

function wrongType({ key, value }: YamlEntry, path: string, expected: string): RecipeFault | undefined {
  const isEmpty = value.start === value.end;
  // Lines of a template may fill a key that looks empty.
  if (isUnknownNode(value) || (isEmpty && !("file" in value.source))) return undefined;
  const isPlain = value.kind === "scalar" && value.style === "plain" && !isEmpty;
  const plain = isPlain ? value.source.text.slice(value.start, value.end) : undefined;
  return { kind, fault: "wrong-type", at: value.kind === "scalar" && !isEmpty ? value : key, path, expected, plain };
}

/** What keeps an `override_` or `zip_override_` section from giving its variants. */
export function sectionFaults(section: YamlEntry): RecipeFault[] {
  const { key, value } = section;
  const path = key.text;
  if (value.kind !== "map") return [wrongType(section, path, "object") ?? []].flat();
  if (!isZip(section) || isUnknownNode(value)) return [];
  const axes = axesOf(value);
  if (axes.length === 0) return [{ kind, fault: "no-axis", at: key, path }];
  const usual = usualAxis(axes);
  return axes.flatMap(({ entry, list }): RecipeFault[] => {
    const { length } = list.items;
    const at = list.flow ? list : entry.key;
    if (length === 0) return [{ kind, fault: "empty-axis", at, path }];
    if (!usual || length === 1 || length === usual.list.items.length) return [];
    const { key: other } = usual.entry;
    const written = { value: usual.list.items.length, place: placeOfNode(other), label: other.text };
    return [{ kind, fault: "uneven-axis", at, path, length, usual: written }];
  });
}

/** The first list of the length that most of them have. */
function usualAxis(axes: readonly Axis[]): Axis | undefined {
  const long = axes.filter(({ list }) => list.items.length > 1);
  const byLength = groupBy(long, ({ list }) => list.items.length);
  return [...byLength.values()].sort((a, b) => b.length - a.length)[0]?.[0];
}
