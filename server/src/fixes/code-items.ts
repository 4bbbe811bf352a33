import type { Code } from "../syntax/builder/code";
import type { WrittenItem } from "../syntax/javascript/string-lists";
import { indentationAt, lineEnd, lineStart, nextLineStart, startsLine } from "../text/lines";
import type { Span } from "../text/place";
import { editAt, type Origin, originOf } from "../text/source";
import { type Edits, insertAt, joinNeighbours, together } from "./edits";

// The items of a list that is written in Python or JavaScript.

/** A string in the quotes of another. */
export function stringLike({ source }: Code, model: Span, text: string): string {
  const quote = source.text.charAt(model.end - 1);
  const special = quote === "`" ? /[\\`]|\$(?=\{)/g : new RegExp(`[\\\\${quote}]`, "g");
  return quote + text.replace(special, "\\$&") + quote;
}

/** They get lines of their own if the item before them has one. */
export function addCodeItems(code: Code, after: Span, written: readonly string[]): Edits {
  const { text } = code.source;
  const end = lineEnd(text, after.end);
  const gap = startsLine(text, after.start) ? `\n${indentationAt(text, after.start)}` : " ";
  return gap !== " " && /^\s*,\s*(?:$|\/\/|#)/.test(text.slice(after.end, end))
    ? insertAt(code, end, written.map((each) => `${gap}${each},`).join(""))
    : insertAt(code, after.end, written.map((each) => `,${gap}${each}`).join(""));
}

/** Each goes with its comma, and with its line if nothing else is on it. Comments stay. */
export function removeCodeItems({ source }: Code, items: readonly WrittenItem[]): Edits {
  const { text } = source;
  const spans: Origin[] = [];
  for (const { node, list } of items) {
    const comma = /^\s*,[ \t]*/.exec(text.slice(node.end, node.end + 200))?.[0];
    // A comma that is left behind would make a hole in the list.
    if (!comma && !/^(?:\s|(?:\/\/|#).*\n)*[\])]$/.test(text.slice(node.end, list.end).replaceAll("\r", "")))
      return undefined;
    spans.push(originOf(source, node.start, node.end + (comma?.length ?? 0)));
  }
  return together(
    joinNeighbours(spans, /^$/).map(({ start, end }) => {
      const rest = text.slice(end, lineEnd(text, end));
      if (startsLine(text, start) && rest.trim() === "")
        return editAt(originOf(source, lineStart(text, start), nextLineStart(text, end)), "");
      const before = text.slice(Math.max(lineStart(text, start), start - 200), start);
      const gap = (/^\s*[\])]/.test(rest) ? /, *$/ : rest.trim() === "" ? / *$/ : /$/).exec(before)?.[0] ?? "";
      return editAt(originOf(source, start - gap.length, end), "");
    }),
  );
}
