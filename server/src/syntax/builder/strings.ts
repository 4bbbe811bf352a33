import type { Span } from "../../text/place";
import { originOf, sliceText } from "../../text/source";
import { unknownAt } from "../../text/substitute";
import { splitWords } from "../split-words";
import { joinTexts } from "./operators";
import type { Run } from "./run";
import {
  field,
  isMany,
  listOf,
  plain,
  primitive,
  scalar,
  seedOf,
  type Table,
  type Text,
  textOf,
  type Value,
} from "./values";

function slice(text: Text, start: number, end?: number): Text {
  return textOf(sliceText(text, start, end).fragments);
}

/** What stands between the matches of a pattern, and the matches. Unknown text matches nothing. */
function cut(text: Text, pattern: RegExp): { parts: Text[]; matches: RegExpExecArray[] } {
  const masked = text.fragments.map((piece) => (piece.doubt === "words" ? "\0".repeat(piece.text.length) : piece.text));
  const matches = [...masked.join("").matchAll(pattern)];
  const starts = [0, ...matches.map((match) => match.index + match[0].length)];
  return { matches, parts: starts.map((start, index) => slice(text, start, matches[index]?.index)) };
}

function replaced(run: Run, text: Text, pattern: RegExp, by: (match: RegExpExecArray) => Value, at: Span): Value {
  const { parts, matches } = cut(text, pattern);
  run.step(parts.length);
  const values = parts.flatMap((part, index) => (matches[index] ? [part, by(matches[index])] : [part]));
  return run.commands.made(joinTexts(run, values, at), [text]);
}

/** Python's `%` and `format`. The pattern's group is the name or number of a field. */
export function formatted(
  run: Run,
  text: Text,
  pattern: RegExp,
  given: readonly Value[],
  named: Value,
  at: Span,
): Value {
  let next = 0;
  const fill = ({ 0: written, 1: name, index }: RegExpExecArray): Value => {
    if (written === "{{" || written === "}}") return plain(written.charAt(0));
    const value = name ? (field(named, name) ?? given[Number(name)]) : given[next++];
    const isPlain = !/[:!]|^%.*[fr]$/.test(written) && !given.some(isMany);
    if (value && isPlain && value.kind !== "unknown") return value;
    return textOf([{ ...unknownAt(originOf(text, index, index + written.length), "words") }]);
  };
  return replaced(run, text, pattern, fill, at);
}

/** `shlex.split`. */
export function shellSplit(run: Run, text: Text): Value {
  const seed = seedOf(text);
  const spoils = text.fragments.some((piece) => piece.spoils);
  const words = splitWords(text, "joins").map(({ fragments }) =>
    textOf(fragments.map((piece) => ({ ...piece, seed, spoils }))),
  );
  return run.commands.made(listOf(words.map(asWords)), [text]);
}

/** An item that comes of splitting: its unknown parts may have been several words. */
function asWords(text: Text): Text {
  return { ...text, isSplit: true };
}

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Undefined for a method that is not followed. `pattern` is the source of a first argument that is a regular expression. */
export function textMethod(
  run: Run,
  text: Text,
  name: string,
  given: readonly Value[],
  keywords: Table,
  at: Span,
  pattern?: string,
): Value | undefined {
  const [first, second] = given;
  const argument = primitive(first);
  const known = primitive(text) === undefined ? undefined : text.text;
  if (/^(?:[lr]?strip|trim(?:Start|End)?)$/.test(name) && !first) {
    const start = /^r|End/.test(name) ? 0 : text.text.length - text.text.trimStart().length;
    const end = /^l|Start/.test(name) ? text.text.length : text.text.trimEnd().length;
    return run.commands.made(slice(text, start, Math.max(start, end)), [text]);
  }
  if (name === "format") return formatted(run, text, /\{\{|\}\}|\{([\w.[\]]*)(?:[:!][^{}]*)?\}/g, given, keywords, at);
  if (name === "split" && !second && (first ? argument || /^\/\\s\+\/$/.test(pattern ?? "") : run.isPython)) {
    const { parts } = cut(text, argument ? new RegExp(escaped(String(argument)), "g") : /\s+/g);
    run.step(parts.length);
    const kept = argument ? parts : parts.filter((part) => part.text !== "");
    return run.commands.made(listOf(kept.map(asWords)), [text]);
  }
  if (name === "split" && !second && known !== undefined && /^\/\[(?:\\s|[=,:| ])+\]\/$/.test(pattern ?? "")) {
    const { parts } = cut(text, new RegExp(pattern?.slice(1, -1) ?? "", "g"));
    run.step(parts.length);
    return run.commands.made(listOf(parts), [text]);
  }
  const sought = typeof argument === "string" ? argument : /^\/([\w -]+)\/g$/.exec(pattern ?? "")?.[1];
  if (/^replace(?:All)?$/.test(name) && sought && second && second.kind !== "function" && given.length === 2) {
    const isOnce = name === "replace" && !run.isPython && !pattern;
    let count = 0;
    const by = ({ index }: RegExpExecArray): Value =>
      isOnce && count++ > 0 ? slice(text, index, index + sought.length) : second;
    return replaced(run, text, new RegExp(escaped(sought), "g"), by, at);
  }
  const bounds = given.map(primitive).filter((bound) => typeof bound === "number");
  if (name === "slice" && bounds.length === given.length) {
    const [start = 0, end = text.text.length] = bounds.map((bound) =>
      bound < 0 ? Math.max(text.text.length + bound, 0) : bound,
    );
    const isCutKnown = [slice(text, 0, start), slice(text, end)].every((part) => primitive(part) !== undefined);
    if (known !== undefined || (isCutKnown && (bounds[0] ?? 0) >= 0 && (bounds[1] ?? -1) < 0))
      return run.commands.made(slice(text, start, Math.max(start, end)), [text]);
  }
  if (name === "concat") return joinTexts(run, [text, ...given], at);
  if (name === "toString") return text;
  if (/^(?:starts|ends)with$/i.test(name) && typeof argument === "string") {
    const edge = name.startsWith("s")
      ? slice(text, 0, argument.length)
      : slice(text, Math.max(text.text.length - argument.length, 0));
    if (primitive(edge) !== undefined) return scalar(edge.text === argument);
  }
  if (known === undefined || !/^(?:to)?(?:lower|upper)(?:case)?$/i.test(name)) return undefined;
  const change = (part: string): string => (/lower/i.test(name) ? part.toLowerCase() : part.toUpperCase());
  return textOf(text.fragments.map(({ text: part, origin }) => ({ text: change(part), origin })));
}
