import { stringOrComment } from "../../syntax/python/lexical";
import type { Span } from "../../text/place";
import { fieldOfLiteral } from "./lookup-forms";

/** `getattr` or `hasattr` with a literal name. */
export interface BuiltinCall extends Span {
  readonly builtin: "getattr" | "hasattr";
  readonly object: string;
  readonly field: string;
}

interface OpenCall {
  readonly builtin: BuiltinCall["builtin"];
  readonly start: number;
  /** The offsets of its bracket and its commas. */
  readonly stops: number[];
}

const call = String.raw`(?<![\w.])(?:get|has)attr\s*\(`;
const outsideCalls = new RegExp(`${stringOrComment}|${call}`, "g");
const insideCalls = new RegExp(String.raw`${stringOrComment}|${call}|[()[\]{},]`, "g");
const strings = new RegExp(stringOrComment, "g");
const formatField = /\{\{|\{(?:[^{}]|\{[^{}]*\})*\}/g;
/** Enough of an argument to tell what it is. Nested calls would otherwise copy each other's text. */
const longestArgument = 1000;

/** The calls that a parse would find, less those that are asserted, in a small part of the time. */
export function builtinCalls(text: string, offset = 0): BuiltinCall[] {
  const calls: BuiltinCall[] = [];
  const open: (OpenCall | undefined)[] = [];
  const last = text.lastIndexOf("attr");
  for (let end = 0; ; ) {
    if (open.length === 0 && end > last) return calls;
    const tokens = open.length > 0 ? insideCalls : outsideCalls;
    tokens.lastIndex = end;
    const match = tokens.exec(text);
    if (!match) return calls;
    const { 0: token, index: start } = match;
    end = start + token.length;
    if (token === ",") open.at(-1)?.stops.push(start);
    else if ("([{".includes(token)) open.push(undefined);
    else if (")]}".includes(token)) {
      const opened = open.pop();
      const found = opened && closedAt(text, opened, end);
      if (found) calls.push({ ...found, start: offset + found.start, end: offset + end });
    } else if (token[0] === "g" || token[0] === "h") {
      open.push({ builtin: token[0] === "g" ? "getattr" : "hasattr", start, stops: [end - 1] });
    } else if (token.includes("attr(") && /(?:fr?)["']$/i.test(text.slice(Math.max(start - 2, 0), start + 1))) {
      for (const field of token.matchAll(formatField))
        calls.push(...builtinCalls(field[0], offset + start + field.index));
    }
  }
}

function withoutComment(token: string): string {
  return token[0] === "#" ? "" : token;
}

function closedAt(text: string, { builtin, start, stops }: OpenCall, end: number): BuiltinCall | undefined {
  const given = stops
    .map((stop, index) => text.slice(stop + 1, Math.min(stops[index + 1] ?? end - 1, stop + longestArgument)))
    .map((argument) => (argument.includes("#") ? argument.replace(strings, withoutComment) : argument).trim())
    .filter(Boolean);
  const [object, name = "", , excess] = given;
  const field = fieldOfLiteral(name);
  if (!object || !field || excess || given.some((argument) => /^(?:\*|\w+\s*=(?!=))/.test(argument))) return undefined;
  const isAsserted =
    builtin === "hasattr" &&
    /\bassert(?:\s|(?:True|False)\()\s*(?:not\s+)?$/.test(text.slice(Math.max(start - 100, 0), start)) &&
    /^[ \t]*(?:[,)#;\r\n]|$)/.test(text.slice(end, end + 100));
  return isAsserted ? undefined : { builtin, start, end, object, field };
}
