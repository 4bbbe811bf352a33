import { pythonStr } from "../../../syntax/yaml/python";
import {
  entriesAt,
  entryOf,
  isNull,
  nodeAt,
  type YamlEntry,
  type YamlList,
  type YamlMap,
  type YamlNode,
} from "../../../syntax/yaml/tree";
import { checkLaunchCount } from "../../context";

/** One job of a recipe file. */
export interface Variant {
  /** srtctl's suffix. Absent in a plain recipe. */
  readonly name?: string;
  /** The recipe that the job runs. */
  readonly recipe: YamlMap;
  /** The `override_` or `zip_override_` section that it comes from. */
  readonly section?: YamlEntry;
  /** For a zip: its part of the section, before that is merged. */
  readonly slice?: YamlMap;
  /** A `base` with nothing over it, which may be incomplete. */
  readonly isBase?: boolean;
  readonly isSwept?: boolean;
}

export interface Axis {
  readonly entry: YamlEntry;
  readonly list: YamlList;
}

export function sectionsOf(root: YamlMap): YamlEntry[] {
  return entryOf(root, "base") ? root.entries.filter(({ key }) => /^(?:zip_)?override_/.test(key.text)) : [];
}

export function isZip({ key }: YamlEntry): boolean {
  return key.text.startsWith("zip_");
}

/** Throws `LimitExceeded`. */
export function variantsOf(root: YamlMap): Variant[] {
  const base = nodeAt(root, "base");
  const variants: Variant[] = [];
  const add = (variant: Variant): void => {
    const axes = entriesAt(variant.recipe, "sweep").flatMap(axisOf);
    const points = axes.reduce((count, { list }) => count * list.items.length, 1);
    checkLaunchCount(variants.length + points - 1);
    variants.push(...(axes.length > 0 ? sweepPoints(variant, axes) : [variant]));
  };
  if (base?.kind !== "map") {
    add({ recipe: root });
    return variants;
  }
  const sections = sectionsOf(root);
  for (const section of sections) {
    const { key, value } = section;
    if (value.kind !== "map") continue;
    const name = key.text.replace(/^(?:zip_)?override_/, "");
    if (!isZip(section)) add({ name, recipe: merged(base, value), section });
    const length = isZip(section) ? zipLength(axesOf(value)) : 0;
    for (let index = 0; index < length; index++) {
      const slice = sliced(value, index);
      // Submission merges the result onto `base` once more, which brings back the keys that a null deleted.
      add({ name: `${name}_${index}`, recipe: merged(base, merged(base, slice)), section, slice });
    }
  }
  if (sections.length === 0) add({ recipe: base, isBase: true });
  return variants;
}

function withValue(entry: YamlEntry, value: YamlNode): YamlEntry {
  return value === entry.value ? entry : { ...entry, value, asWritten: entry.asWritten ?? entry };
}

function merged(base: YamlMap, override: YamlMap): YamlMap {
  const byKey = new Map(base.entries.map((entry) => [entry.key.text, entry]));
  for (const entry of override.entries) {
    const { key, value } = entry;
    const below = byKey.get(key.text)?.value;
    if (isNull(value)) byKey.delete(key.text);
    else if (value.kind !== "map" || below?.kind !== "map" || value === below) byKey.set(key.text, entry);
    else byKey.set(key.text, withValue(entry, merged(below, value)));
  }
  return { ...override, entries: [...byKey.values()] };
}

function axisOf(entry: YamlEntry): Axis[] {
  return entry.value.kind === "list" ? [{ entry, list: entry.value }] : [];
}

/** Every list of a zip section, at any depth. */
export function axesOf(map: YamlMap): Axis[] {
  return map.entries.flatMap((entry) => (entry.value.kind === "map" ? axesOf(entry.value) : axisOf(entry)));
}

/** Where the lengths disagree, the variants that every list has an element for are still read. */
function zipLength(axes: readonly Axis[]): number {
  const lengths = axes.map(({ list }) => list.items.length).filter((length) => length !== 1);
  return lengths.length > 0 ? lengths.reduce((a, b) => Math.min(a, b)) : 1;
}

function sliced(map: YamlMap, index: number): YamlMap {
  const entries = map.entries.map((entry) => {
    const { value } = entry;
    if (value.kind === "scalar") return entry;
    if (value.kind === "map") return withValue(entry, sliced(value, index));
    return withValue(entry, value.items[value.items.length === 1 ? 0 : index] ?? value);
  });
  return { ...map, entries };
}

type Point = ReadonlyMap<string, YamlNode>;

function sweepPoints(variant: Variant, axes: readonly Axis[]): Variant[] {
  if (axes.some(({ list }) => list.items.length === 0)) return [];
  const points = axes.reduce(
    (sofar: Point[], { entry, list }) =>
      sofar.flatMap((point) => list.items.map((item) => new Map(point).set(entry.key.text, item))),
    [new Map()],
  );
  const entries = variant.recipe.entries.filter(({ key }) => key.text !== "sweep");
  return points.map((point) => {
    const suffixes = [...point].map(([name, value]) => name + pythonStr(value));
    const name = [...(variant.name === undefined ? [] : [variant.name]), ...suffixes].join("_");
    return { ...variant, name, recipe: filledMap({ ...variant.recipe, entries }, point), isSwept: true };
  });
}

function filledMap(map: YamlMap, point: Point): YamlMap {
  return { ...map, entries: map.entries.map((entry) => withValue(entry, filled(entry.value, point))) };
}

function filled(node: YamlNode, point: Point): YamlNode {
  if (node.kind === "map") return filledMap(node, point);
  if (node.kind === "list") return { ...node, items: node.items.map((item) => filled(item, point)) };
  if (node.type !== "str" || !node.text.includes("{")) return node;
  // A placeholder that is the whole string stands for the element itself, where a finding then belongs.
  const whole = /^\{.*\}$/.test(node.text) ? point.get(node.text.slice(1, -1)) : undefined;
  if (whole?.kind === "list") return whole;
  if (whole?.kind === "scalar") return { ...whole, type: "str" };
  const text = node.text.replace(/\{([^{}]*)\}/g, (placeholder, name: string) => {
    const value = point.get(name);
    if (!value) return placeholder;
    return value.kind === "list" ? value.items.map(pythonStr).join(",") : pythonStr(value);
  });
  return { ...node, text };
}
