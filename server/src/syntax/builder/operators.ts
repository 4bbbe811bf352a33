import type { Span } from "../../text/place";
import { isUnknown, originOf } from "../../text/source";
import { unknownAt } from "../../text/substitute";
import type { Run } from "./run";
import {
  asKeyOf,
  isMany,
  isNull,
  joinedText,
  listOf,
  type Piece,
  primitive,
  scalar,
  type Text,
  textOf,
  type Value,
} from "./values";

const mostPieces = 2_000;
const longestText = 100_000;

/** A value as it stands in a string. A missing one is unknown, since the path that lacks it is more likely ours than the code's. */
export function piecesOf(run: Run, value: Value, at: Span): readonly Piece[] {
  const { source } = run.outline.code;
  if (value.kind === "text") return value.fragments;
  const origin = originOf(source, at.start, at.end);
  if (value.kind === "scalar" && value.value !== null) {
    const text = String(value.value);
    return [
      value.printed ?? { text: run.isPython ? text.replace(/^[tf]/, (first) => first.toUpperCase()) : text, origin },
    ];
  }
  if (value.kind === "unknown") {
    const pinned = run.questions.pinned.get(value.symbol);
    if (pinned) return piecesOf(run, pinned, at).map(({ text, doubt }) => ({ text, doubt, origin }));
    if (value.fallback && run.questions.mayBe(value, value.fallback)) {
      return piecesOf(run, value.fallback, at).map((piece) => ({ ...piece, doubt: piece.doubt ?? "assumed" }));
    }
  }
  run.escape(value);
  const text = run.questions.written(at) || "…";
  return [Object.assign(unknownAt(origin, "words"), { text, spoils: value.kind === "unknown" && value.spoils })];
}

export function joinTexts(run: Run, values: readonly Value[], at: Span, spans: readonly Span[] = []): Value {
  const parts: Text[] = [];
  let count = 0;
  for (let index = 0; index < values.length && count <= mostPieces; index++) {
    const value = values[index] as Value;
    const span = spans[index] ?? (value.kind === "unknown" ? value.at : at);
    const part = value.kind === "text" ? value : textOf(piecesOf(run, value, span));
    parts.push(part);
    count += part.fragments.length;
  }
  run.step(count >> 4);
  const text = count > mostPieces ? undefined : joinedText(parts);
  return text && text.text.length <= longestText ? run.commands.made(text, values) : run.unknown(at);
}

/** `a + b + c`, or literals side by side. */
export function add(run: Run, values: readonly Value[], spans: readonly Span[], at: Span, isAdjacent = false): Value {
  if (run.isPython && values.some(({ kind }) => kind === "list")) {
    const items = values.flatMap((value, index) => itemsOf(run, value, spans[index] ?? at));
    return items.length > mostPieces ? run.unknown(at) : run.commands.made(listOf(items), values);
  }
  const firstText = values.findIndex(({ kind }) => kind === "text");
  if (firstText < 0) return values.reduce((sum, value) => arithmetic(run, "+", sum, value, at));
  const [parts, places]: [Value[], Span[]] = [[], []];
  for (const [index, value] of values.entries()) {
    const [before, span] = [values[index - 1], spans[index] ?? at];
    if (before && isGlued(before, value)) {
      parts.push(gapBetween(run, spans[index - 1] ?? at, span, isAdjacent));
      places.push(span);
    }
    // Numbers ahead of the first text are added up, unless they are text themselves.
    parts.push(firstText > 1 && index < firstText && value.kind === "scalar" ? run.unknown(span) : value);
    places.push(span);
  }
  return joinTexts(run, parts, at, places);
}

function isGlued(left: Value, right: Value): boolean {
  if (left.kind !== "text" || right.kind !== "text" || !/^--[a-z]/.test(right.fragments[0]?.text ?? "")) return false;
  return /[^\s=\\"'([|,-]/.test(left.fragments.findLast(({ text }) => text !== "")?.text.at(-1) ?? "");
}

function gapBetween(run: Run, left: Span, right: Span, isAdjacent: boolean): Text {
  const { source } = run.outline.code;
  const quote = /(?:"""|'''|["'`])$/.exec(source.text.slice(left.start, left.end))?.[0];
  const opening = /^[A-Za-z]*(?:"""|'''|["'`])(?=--)/.exec(source.text.slice(right.start, right.end))?.[0];
  const place = quote ? left.end - quote.length : opening && right.start + opening.length;
  const space = place ? originOf(source, place, place) : undefined;
  return textOf([
    { text: " ", gap: { space, comma: isAdjacent && quote ? originOf(source, left.end, left.end) : undefined } },
  ]);
}

const operations: Readonly<Record<string, (a: number, b: number) => number>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "//": (a, b) => Math.floor(a / b),
  "%": (a, b) => (a < 0 || b < 0 ? Number.NaN : a % b),
  "**": (a, b) => a ** b,
};

export function arithmetic(run: Run, operator: string, left: Value, right: Value, at: Span): Value {
  run.escape(left);
  run.escape(right);
  const [a, b] = [primitive(left), primitive(right)];
  const result = typeof a === "number" && typeof b === "number" ? operations[operator]?.(a, b) : undefined;
  if (result === undefined || !Number.isFinite(result)) return run.unknown(at);
  const isFloat =
    operator === "/" || [left, right].some((each) => each.kind === "scalar" && each.printed?.text.includes("."));
  return computed(run, result, at, isFloat);
}

export function computed(run: Run, value: number, at: Span, isFloat = false): Value {
  const text = run.isPython && isFloat && Number.isInteger(value) ? `${value}.0` : String(value);
  return scalar(value, { text, origin: originOf(run.outline.code.source, at.start, at.end) });
}

export function isTruthy(run: Run, value: Value, at: Span): boolean {
  if (value.kind === "unknown") return run.questions.isTruthy(value);
  if (value.kind === "scalar") return Boolean(value.value);
  if (value.kind === "text") {
    if (value.fragments.some((piece) => piece.text !== "" && !isUnknown(piece))) return true;
    return value.text !== "" && run.questions.opaque(`text ${value.text}`, at);
  }
  if (!run.isPython || value.kind === "function") return true;
  const isFilled = value.kind === "list" ? !value.items.every(isMany) : value.entries.size > 0;
  const isOpen = value.kind === "list" ? value.items.length > 0 : value.isOpen;
  return isFilled || (isOpen && run.questions.opaque(run.unknown(at).symbol, at));
}

export function areEqual(run: Run, left: Value, right: Value, at: Span): boolean {
  const a = primitive(left);
  const b = primitive(right);
  if (!isNull(left) && !isNull(right)) {
    run.escape(left);
    run.escape(right);
  }
  if (a !== undefined && b !== undefined) return a === b;
  if (left.kind === "unknown" && left.isEntry && typeof b === "boolean") return false;
  if (left.kind === "unknown" && b !== undefined) return run.questions.equals(left, right);
  if (right.kind === "unknown" && a !== undefined) return run.questions.equals(right, left);
  if (isNull(left) || isNull(right)) return false;
  // Text with unknown parts is still no `True`.
  if (left.kind !== right.kind && (typeof a === "boolean" || typeof b === "boolean")) return false;
  const isSymbolic = left.kind === "unknown" && right.kind === "unknown";
  return run.questions.opaque(isSymbolic ? `${left.symbol} = ${right.symbol}` : run.unknown(at).symbol, at);
}

export function isLess(run: Run, left: Value, right: Value, at: Span): boolean {
  const [a, b] = [primitive(left), primitive(right)];
  run.escape(left);
  run.escape(right);
  if (a !== undefined && b !== undefined) return a !== null && b !== null && a < b;
  const [subject, bound] = left.kind === "unknown" ? [left, b] : [right, a];
  if (subject.kind !== "unknown" || typeof bound !== "number") return run.questions.opaque(run.unknown(at).symbol, at);
  const accepts = (text: string): boolean => (subject === left ? Number(text) < bound : Number(text) > bound);
  const samples = [bound, bound - 1, bound + 1].map(String);
  return run.questions.satisfies(subject, `${subject === left ? "<" : ">"} ${bound}`, { accepts, samples });
}

export function contains(run: Run, whole: Value, part: Value, at: Span): boolean {
  const sought = primitive(part);
  if (whole.kind === "list" || whole.kind === "table") {
    const items = whole.kind === "list" ? whole.items : keysOf(run, whole, at);
    const known = items.filter((item) => primitive(item) !== undefined);
    const isFound =
      part.kind === "unknown"
        ? run.questions.oneOf(part, known, false)
        : known.find((item) => primitive(item) === sought);
    if (isFound) run.escape(isFound);
    if (isFound || (known.length === items.length && (sought !== undefined || part.kind === "unknown")))
      return isFound !== undefined;
  } else if (typeof sought === "string" && whole.kind === "text") {
    if (whole.text.includes(sought)) run.escape(whole);
    if (whole.text.includes(sought) || primitive(whole) !== undefined) return whole.text.includes(sought);
  } else if (typeof sought === "string" && whole.kind === "unknown") {
    return run.questions.satisfies(whole, `has ${sought}`, {
      accepts: (text) => text.includes(sought),
      samples: [sought],
    });
  }
  return run.questions.opaque(run.unknown(at).symbol, at);
}

export function keysOf(run: Run, table: Value, at: Span): Value[] {
  if (table.kind !== "table") return [run.many(at)];
  const keys = [...table.entries.values()].map(({ key, value }) => asKeyOf(key, value));
  return table.isOpen ? [...keys, run.many(at)] : keys;
}

/** What a loop or a spread gets from a value. */
export function itemsOf(run: Run, value: Value, at: Span): Value[] {
  if (value.kind !== "list") return keysOf(run, value, at);
  run.step(value.items.length >> 2);
  return value.items.length > mostPieces ? [run.many(at, true)] : [...value.items];
}
