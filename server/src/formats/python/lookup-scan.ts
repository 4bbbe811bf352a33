import { lastName } from "../../syntax/builder/code";
import { unwantedStatements, type Wanted } from "../../syntax/python/statements";
import { memoized } from "../../text/cached";
import { indexOfPart, lineEnd, lineStart } from "../../text/lines";
import type { Span } from "../../text/place";
import { maskedText, originOf, placeIn, type Source } from "../../text/source";
import type { ReadContext } from "../context";
import { type BuiltinCall, builtinCalls } from "./builtin-calls";
import { isInOwnPackage } from "./own-package";

// What can be told of field lookups without a parse, which costs far more than all else.

/** What `ownerOf` needs: a telling name before a literal or a comment, a trainer's field, a class or a maker. */
const ownerMarks =
  /(?:server|router)_args[\s\\]*(?:#|,[\s\\]*[ruRU]?["'#])|["'](?:sglang|router)_|(?:Server|Router)Args|_server_args[\s\\]*[(#]/;
const builtinMarks = /(?:get|has)attr\s*\(/;
const otherForms = /\bvars\s*\(|__dict__|AttributeError/;
const otherMarks =
  /(?:\bvars\([^\n]{1,80}\)|__dict__)\s*\.get\(|["']\s+in\s+(?:vars\(|[\w.]+\.__dict__)|(?:except|suppress)\b[^\n]{0,80}AttributeError/;

const importOfArguments =
  /\b(?:from|import) [^\n(]{0,200}(?:\\|(?:\((?:[^)#]|#[^\n]*\n){0,4000}?(?:#[^\n]*)?)?server_args)/;

export function hasLookups(text: string): boolean {
  return builtinMarks.test(text) || hasOtherLookups(text);
}

function hasOtherLookups(text: string): boolean {
  return ["vars(", "__dict__", "AttributeError"].some((word) => text.includes(word)) && otherMarks.test(text);
}

/**
 * The lookups to note in text where no object holds launch arguments, which only SGLang's own package has. Undefined
 * where it takes a parse to tell.
 */
export function plainLookupsIn(source: Source, context: ReadContext): BuiltinCall[] | undefined {
  const { text } = source;
  const isOwn = (): boolean => isInOwnPackage(context.file, context.workspace);
  if (context.wantsEveryLookup) return hasLookups(text) ? undefined : [];
  if (
    hasOtherLookups(text) &&
    (/(?:server|router)_args|args\.(?:sglang|router)_/.test(text) || ownerMarks.test(text) || isOwn())
  )
    return undefined;
  if (!builtinMarks.test(text)) return [];
  if (!ownerMarks.test(text)) return isOwn() ? builtinCalls(maskedText(source)) : [];
  const { calls, owned } = scan(source);
  return owned.length > 0 || text.includes("add_cli_args") ? undefined : isOwn() ? calls : [];
}

/** The same for the statements that a parse has left out. */
export function plainLookupsAmong(skipped: readonly Span[], source: Source, context: ReadContext): BuiltinCall[] {
  if (skipped.length === 0 || !isInOwnPackage(context.file, context.workspace)) return [];
  const starts = skipped.map(({ start }) => start);
  return scan(source).calls.filter((call) => {
    const run = skipped[indexOfPart(starts, call.start)];
    return run && run.start <= call.start && call.start < run.end;
  });
}

/** The calls of `getattr` and `hasattr`, and those among them whose object may hold launch arguments. */
const scan = memoized((source: Source): { calls: BuiltinCall[]; owned: BuiltinCall[]; holders: Set<string> } => {
  const text = maskedText(source);
  const [calls, holders] = [builtinCalls(text), possibleHolders(text)];
  const mayBeOwned = ({ object, field }: BuiltinCall): boolean =>
    /(?:server|router)_args|(?:Server|Router)Args|\]$/.test(object) ||
    /^(?:sglang|router)_/.test(field) ||
    holders.has(lastName(object));
  return { calls, holders, owned: text.includes("add_cli_args") ? calls : calls.filter(mayBeOwned) };
});

/** The last name of each variable that `declaredOwners` can find, and of some others. */
function possibleHolders(text: string): Set<string> {
  const joined = text.replace(/\\\r?\n/g, " ");
  const holders = new Set<string>();
  let end = -1;
  const addTargetsOfLine = (index: number): void => {
    if (index < end) return;
    end = lineEnd(joined, index);
    for (const name of joined.slice(lineStart(joined, index), end).match(/\b\w+(?=\s*[:=])/g) ?? []) holders.add(name);
  };
  for (const { index } of joined.matchAll(/(?:Server|Router)Args|_server_args/g)) addTargetsOfLine(index);
  end = -1;
  for (const { 1: value = "", index } of joined.matchAll(/=[^\S\n]*(\w+)(?=[^\S\n]*(?:$|[\n#;]))/g))
    if (holders.has(value)) addTargetsOfLine(index);
  return holders;
}

/** The statements that `readFieldLookups` draws on. */
export function statementsOfLookups(source: Source): Wanted {
  const text = maskedText(source);
  const anyOf = (names: readonly string[]): string => `(?:${[...new Set(names), "(?!)"].join("|")})`;
  const { owned, holders } = scan(source);
  const holder = anyOf([...holders].filter((name) => name !== "None"));
  const field = anyOf([...owned.map((call) => call.field), ...wordsOfOtherLookups(text)]);
  const marks = [
    `${otherForms.source}|multimodal_gen|(?:Server|Router)Args|["']-*${field.replaceAll("_", "[-_]")}["']`,
    String.raw`${importOfArguments.source}|_server_args[\s\\]*[(#]`,
    String.raw`=[\s\\]*${holder}[^\S\n]*(?:$|[\n#;\\])|\.${field}[\s\\]*(?:=(?!=)|[:,].*[=[\\])`,
    ...(text.includes("add_cli_args") ? [String.raw`(?:add_cli|parse|parse_known)_args|\bargs[\s\\]*[:=,]`] : []),
  ];
  return {
    offsets: [...offsetsOf(text, marks.join("|")), ...owned.map(({ start }) => start)].sort((a, b) => a - b),
    whole: new RegExp(`hasattr|${otherForms.source}`),
  };
}

function offsetsOf(text: string, pattern: string | RegExp): number[] {
  return Array.from(text.matchAll(new RegExp(pattern, "g")), ({ index }) => index);
}

/** Among them is each field that is looked up in another way than by `getattr` or `hasattr`. */
function wordsOfOtherLookups(text: string): string[] {
  if (!otherForms.test(text)) return [];
  const others = unwantedStatements(text, { offsets: offsetsOf(text, otherForms), whole: otherForms });
  const kept = [0, ...others.map(({ end }) => end)].map((start, index) => text.slice(start, others[index]?.start));
  return Array.from(kept.join(" ").matchAll(/[."']\s*(\w+)/g), ([, word = ""]) => word);
}

export function notePlainLookups(calls: readonly BuiltinCall[], source: Source, context: ReadContext): void {
  for (const { builtin, start, end, object, field } of calls) {
    context.reading.observations.push({
      kind: "field-lookup",
      builtin,
      form: builtin,
      call: originOf(source, start, end),
      place: placeIn(source, start, end),
      owner: undefined,
      isNamespace: true,
      inOwnPackage: true,
      object: { text: object, pure: false },
      field,
      room: "atom",
      rewritable: false,
      assigned: false,
      reads: [],
    });
  }
}
