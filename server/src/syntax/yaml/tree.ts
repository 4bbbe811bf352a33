import type { Span } from "../../text/place";
import type { Source } from "../../text/source";

/** YAML as PyYAML understands it, with aliases and merge keys resolved. Spans are offsets into `source`. */
export type YamlNode = YamlScalar | YamlMap | YamlList;

interface NodeBase extends Span {
  readonly source: Source;
  readonly anchor?: string;
}

export interface YamlScalar extends NodeBase {
  readonly kind: "scalar";
  readonly style: "plain" | "single" | "double" | "literal" | "folded";
  readonly type: "str" | "int" | "float" | "bool" | "null" | "timestamp";
  /** What Python's `str` gives for the value: `True`, `None`, `0.9` for `0.90`, `8` for `010`. */
  readonly text: string;
  /** Inside `[]` or `{}`, where a plain scalar cannot hold commas or brackets. */
  readonly inFlow?: boolean;
  /** The column of a block scalar's content. */
  readonly indent?: number;
  /** Its value cannot be told: an alias of nothing, a custom tag, broken YAML. `text` is what was written. */
  readonly unreadable?: boolean;
}

export interface YamlMap extends NodeBase {
  readonly kind: "map";
  readonly flow: boolean;
  /** As in the Python dict: one entry a key, merged keys included, in the dict's order. */
  readonly entries: readonly YamlEntry[];
  /** As in the text: with repeated keys and `<<`, without merged keys. */
  readonly written: readonly YamlEntry[];
}

/** Its span runs from the key to the end of the value as written, which for an alias is the alias. */
export interface YamlEntry extends Span {
  readonly key: YamlScalar;
  /** An empty value is a null scalar of no width. */
  readonly value: YamlNode;
  /** The `*alias` that stands here, when `value` is defined elsewhere. */
  readonly alias?: Span;
  /** The mapping in which it is written, which for a merged key is the anchored one. */
  readonly parent: YamlMap;
  /** Set where a launcher has worked out `value` (a merge, a zip's element, a sweep): the entry of the text. */
  readonly asWritten?: YamlEntry;
}

export interface YamlList extends NodeBase {
  readonly kind: "list";
  readonly flow: boolean;
  readonly items: readonly YamlNode[];
}

export function entryOf(node: YamlNode | undefined, key: string): YamlEntry | undefined {
  return node?.kind === "map" ? node.entries.find((entry) => entry.key.text === key) : undefined;
}

export function nodeAt(node: YamlNode | undefined, ...keys: string[]): YamlNode | undefined {
  return keys.reduce((inner: YamlNode | undefined, key) => entryOf(inner, key)?.value, node);
}

/** The entry of a key in the first of some mappings that has it. */
export function firstEntry(key: string, layers: readonly (YamlNode | undefined)[]): YamlEntry | undefined {
  return layers.map((layer) => entryOf(layer, key)).find(Boolean);
}

export function isNull(node: YamlNode | undefined): boolean {
  return node?.kind === "scalar" && node.type === "null";
}

/** The scalar at a path of keys, unless it is null. */
export function scalarAt(node: YamlNode | undefined, ...keys: string[]): YamlScalar | undefined {
  const found = nodeAt(node, ...keys);
  return found?.kind === "scalar" && found.type !== "null" ? found : undefined;
}

export function entriesAt(node: YamlNode | undefined, ...keys: string[]): readonly YamlEntry[] {
  const found = nodeAt(node, ...keys);
  return found?.kind === "map" ? found.entries : [];
}

export function itemsAt(node: YamlNode | undefined, ...keys: string[]): readonly YamlNode[] {
  const found = nodeAt(node, ...keys);
  return found?.kind === "list" ? found.items : [];
}
