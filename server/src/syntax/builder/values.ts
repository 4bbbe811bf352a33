import type { Span } from "../../text/place";
import type { Fragment, Origin } from "../../text/source";
import type { Routine } from "./code";

// All values of a kind have the same fields, and the common ones are copied without a spread. Paths are much faster so.

export type Value = Text | Scalar | List | Table | Closure | Unknown;

export interface Piece extends Fragment {
  /** Set on text that names an entry point: where its literal starts. What holds such text is a command. */
  readonly seed?: number;
  /** Set on a space that the author left out before a flag: where it belongs, and where a comma would. */
  readonly gap?: { readonly space?: Origin; readonly comma?: Origin };
  /** The command was changed in a way that is not followed, so its other words may be gone. */
  readonly spoils?: boolean;
}

export interface Text {
  readonly kind: "text";
  readonly text: string;
  readonly fragments: readonly Piece[];
  /** The first among its pieces. */
  readonly seed: number | undefined;
  /** No piece is in doubt. */
  readonly isKnown: boolean;
  /** For a table's key: its value. */
  readonly keyOf?: Value;
  /** It comes of splitting a string, so an unknown part of it may be several items. */
  readonly isSplit?: boolean;
}

export interface Scalar {
  readonly kind: "scalar";
  /** Null stands for `None` and `undefined` too. */
  readonly value: number | boolean | null;
  /** A number as the language prints it. */
  readonly printed?: Piece;
}

export interface List {
  readonly kind: "list";
  items: Value[];
}

export interface Table {
  readonly kind: "table";
  readonly entries: Map<string, { readonly key: Text; readonly value: Value }>;
  readonly at: Span;
  /** It may have more keys. */
  isOpen: boolean;
}

export interface Closure {
  readonly kind: "function";
  readonly routine: Routine;
  readonly scope: Scope;
}

export interface Unknown {
  readonly kind: "unknown";
  /** Equal for the same value, wherever it is read. */
  readonly symbol: string;
  readonly at: Span;
  /** In a list: any number of items. */
  readonly isMany?: boolean;
  readonly spoils?: boolean;
  /** What it is unless the caller says otherwise. */
  readonly fallback?: Value;
  /** For the state of a page: the controls that set it. */
  readonly controls?: Table;
  /** The function that changes such a state. */
  readonly setsControls?: boolean;
  /** A loop over a table has met it, which cannot tell a switch from a value. */
  readonly isEntry?: boolean;
}

export class Scope {
  /** Most blocks declare nothing. */
  private own: Map<string, Value> | undefined = undefined;

  constructor(
    readonly routine: Routine,
    readonly parent?: Scope,
  ) {}

  get variables(): Map<string, Value> {
    this.own ??= new Map();
    return this.own;
  }

  holding(name: string): Scope | undefined {
    let scope: Scope | undefined = this;
    while (scope && !scope.own?.has(name)) scope = scope.parent;
    return scope;
  }

  get(name: string): Value | undefined {
    return this.own?.get(name) ?? this.parent?.get(name);
  }
}

export const nothing = scalar(null);

/** What a table gives for a key that it lacks. */
export const missing = scalar(null);

/** Of every call that has none, so it is never changed. */
export const noKeywords: Table = { kind: "table", entries: new Map(), at: { start: 0, end: 0 }, isOpen: false };

export function scalar(value: Scalar["value"], printed?: Piece): Scalar {
  return { kind: "scalar", value, printed };
}

export function textOf(fragments: readonly Piece[]): Text {
  let text = "";
  let seed: number | undefined;
  let isKnown = true;
  for (const fragment of fragments) {
    isKnown &&= !fragment.doubt;
    text += fragment.text;
    seed ??= fragment.seed;
  }
  return { kind: "text", text, fragments, seed, isKnown, keyOf: undefined, isSplit: undefined };
}

/** A command grows by many small additions, so its pieces are not gone through again. */
export function joinedText(parts: readonly Text[]): Text {
  let text = "";
  let seed: number | undefined;
  let isKnown = true;
  const fragments = parts[0]?.fragments.slice() ?? [];
  for (let index = 0; index < parts.length; index++) {
    const part = parts[index] as Text;
    isKnown &&= part.isKnown;
    text += part.text;
    seed ??= part.seed;
    if (index > 0) for (const fragment of part.fragments) fragments.push(fragment);
  }
  return { kind: "text", text, fragments, seed, isKnown, keyOf: undefined, isSplit: undefined };
}

export function unknownOf(symbol: string, at: Span, isMany?: boolean, spoils?: boolean): Unknown {
  const none = undefined;
  return {
    kind: "unknown",
    symbol,
    at,
    isMany,
    spoils,
    fallback: none,
    controls: none,
    setsControls: none,
    isEntry: none,
  };
}

/** The same value, as it is read somewhere else. */
export function readAt(value: Value, at: Span): Value {
  return value.kind === "unknown" ? withFallback(value, value.fallback, at) : value;
}

export function withFallback(value: Unknown, fallback: Value | undefined, at = value.at): Unknown {
  const { kind, symbol, isMany, spoils, controls, setsControls, isEntry } = value;
  return { kind, symbol, at, isMany, spoils, fallback, controls, setsControls, isEntry };
}

export function asKeyOf({ kind, text, fragments, seed, isKnown, isSplit }: Text, keyOf: Value): Text {
  return { kind, text, fragments, seed, isKnown, keyOf, isSplit };
}

export function plain(text: string): Text {
  return textOf([{ text }]);
}

export function listOf(items: Value[]): List {
  return { kind: "list", items };
}

/** A number that is written out. Only another number can take its place. */
export function numberAt(origin: Origin, value: number, text: string): Scalar {
  return scalar(value, { text, origin, encode: (next) => (/^-?\d+(?:\.\d+)?$/.test(next) ? next : undefined) });
}

export function isNull(value: Value | undefined): boolean {
  return value === undefined || (value.kind === "scalar" && value.value === null);
}

export function isCollection(value: Value | undefined): value is List | Table {
  return value?.kind === "list" || value?.kind === "table";
}

export function isMany(value: Value): boolean {
  return value.kind === "unknown" && value.isMany === true;
}

/** The value itself, if it is simple and wholly known. */
export function primitive(value: Value | undefined): string | number | boolean | null | undefined {
  if (value?.kind === "scalar") return value.value;
  return value?.kind === "text" && value.isKnown ? value.text : undefined;
}

export function field(table: Value | undefined, key: string): Value | undefined {
  return table?.kind === "table" ? table.entries.get(key)?.value : undefined;
}

export function setField(table: Table, key: Text, value: Value): void {
  table.entries.set(key.text, { key, value });
}

/** Set for a command: a text that names an entry point, or a list with such a text in it. */
export function seedOf(value: Value): number | undefined {
  if (value.kind === "text") return value.seed;
  if (value.kind !== "list") return undefined;
  for (const item of value.items) {
    const seed = item.kind === "text" ? seedOf(item) : undefined;
    if (seed !== undefined) return seed;
  }
  return undefined;
}

/** All the written text in a value, at any depth. */
export function piecesIn(value: Value, found: Piece[] = [], seen?: Set<Value>): Piece[] {
  if (value.kind === "text") found.push(...value.fragments);
  else if (value.kind === "scalar" && value.printed) found.push(value.printed);
  else if (value.kind === "unknown" && value.fallback) piecesIn(value.fallback, found, seen);
  else if (isCollection(value) && !seen?.has(value)) {
    seen = (seen ?? new Set<Value>()).add(value);
    if (value.kind === "list") for (const item of value.items) piecesIn(item, found, seen);
    if (value.kind === "table") for (const entry of value.entries.values()) piecesIn(entry.value, found, seen);
  }
  return found;
}
