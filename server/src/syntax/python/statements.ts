import type { Span } from "../../text/place";
import { stringOrComment } from "./lexical";

/** The statements that a reader needs. Those around them are kept too, without the rest of their blocks. */
export interface Wanted {
  /** One in each of them, in order. */
  readonly offsets: readonly number[];
  /** In the head of a statement or of one of its clauses, this keeps all of its blocks. */
  readonly whole: RegExp;
}

/** A logical line from the end of its indentation, with the blank lines and comments after it. */
interface Line extends Span {
  readonly indent: number;
}

const skipped = new RegExp(String.raw`${stringOrComment}|\\\r?\n`, "y");
const stops = /[()[\]{}#"'\\]|\n *(?=[^ #\r\n])/g;
const clause = /^(?:else|elif|except|finally)\b/;

/** The runs of statements that need no parse, told by brackets and indentation. None where those are not plain. */
export function unwantedStatements(text: string, { offsets, whole }: Wanted): Span[] {
  const lines = linesOf(text);
  const textOf = ({ start, end }: Line): string => text.slice(start, end);
  const runs: Line[] = [];
  let mark = 0;
  for (let index = 0; index < lines.length; ) {
    const { start, indent } = lines[index] as Line;
    while (index < lines.length - 1 && text[(lines[index] as Line).start] === "@") index++;
    const head = textOf(lines[index++] as Line);
    if (clause.test(head)) continue;
    const heads = [head];
    let next = index;
    for (let line = lines[next]; line && line.indent >= indent; line = lines[++next]) {
      if (line.indent > indent) continue;
      if (!clause.test(textOf(line))) break;
      heads.push(textOf(line));
    }
    const { end } = lines[next - 1] as Line;
    while ((offsets[mark] ?? end) < start) mark++;
    if ((offsets[mark] ?? end) >= end) {
      const before = runs.at(-1)?.indent === indent && runs.at(-1)?.end === start - indent - 1 ? runs.pop() : undefined;
      runs.push({ start: before?.start ?? start, end, indent });
      index = next;
    } else if (/^match\b/.test(head) || heads.some((each) => whole.test(each))) index = next;
  }
  return runs;
}

function linesOf(text: string): Line[] {
  // An indented start, tabs, form feeds and lone carriage returns have rules of their own.
  if (/^[ \t\f]|\n *[\t\f]|\r(?!\n)/.test(text)) return [];
  const lines: Line[] = [];
  let [start, indent, depth] = [0, 0, 0];
  // `test` makes no object for a match, of which a file has tens of thousands.
  for (stops.lastIndex = 0; stops.test(text); ) {
    const at = stops.lastIndex - 1;
    const last = text[at];
    if (last === "(" || last === "[" || last === "{") depth++;
    else if (last === ")" || last === "]" || last === "}") {
      if (--depth < 0) return [];
    } else if (last !== " " && last !== "\n") {
      skipped.lastIndex = at;
      if (skipped.test(text)) stops.lastIndex = skipped.lastIndex;
    } else if (depth === 0) {
      const end = text.lastIndexOf("\n", at);
      lines.push({ start, end, indent });
      start = at + 1;
      indent = at - end;
    }
  }
  return depth === 0 ? [...lines, { start, end: text.length, indent }] : [];
}
