import { printable } from "../../text/prose";
import type { Location } from "../locations";
import type { Colors } from "../terminal";

export const mostMarkedLines = 4;
const widestLine = 160;
const widestLead = 60;

/** The marked lines with one on either side, then the remarks, behind a gutter of line numbers. `lines` start one before the mark. */
export function excerptOf(
  { line, column, endLine, endColumn }: Location,
  lines: readonly string[],
  remarks: readonly string[],
  paint: (marks: string) => string,
  colors: Colors,
): string[] {
  const lastWhole = endLine > line && endColumn === 1 ? endLine - 1 : endLine;
  const last = Math.min(lastWhole, line + mostMarkedLines - 1);
  const gutter = (label: number | "", bar = "|"): string =>
    colors.blue(`${String(label).padStart(String(last + 1).length + 1)} ${bar}`);
  const context = (number: number): string[] => {
    const text = lines[number - line + 1] ?? "";
    return text.trim() === "" ? [] : [`${gutter(number)} ${colors.dim(windowOf(text, 0, 0).text)}`];
  };
  const rows = context(line - 1);
  for (let number = line; number <= last; number++) {
    const whole = lines[number - line + 1] ?? "";
    const start = number === line ? column - 1 : whole.length - whole.trimStart().length;
    const { text, indent, width } = windowOf(whole, start, number === endLine ? endColumn - 1 : whole.length);
    rows.push(`${gutter(number)} ${text}`, `${gutter("")} ${" ".repeat(indent)}${paint("^".repeat(width || 1))}`);
  }
  rows.push(...(last < lastWhole ? [`${gutter("")} …`] : context(last + 1)));
  return [...rows, ...remarks.map((remark) => `${gutter("", "=")} ${remark}`)];
}

/** As much of a line as fits around a marked part, and the columns that the part takes on a terminal. */
function windowOf(line: string, start: number, end: number): { text: string; indent: number; width: number } {
  const from = line.length > widestLine && end > widestLine ? Math.max(start - widestLead, 0) : 0;
  const to = from + widestLine;
  const before = (from > 0 ? "…" : "") + printable(line.slice(from, start));
  const marked = printable(line.slice(start, Math.min(end, to)));
  const after = printable(line.slice(end, to)) + (line.length > to ? "…" : "");
  return { text: before + marked + after, indent: widthOf(before), width: widthOf(marked) };
}

const wide =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\u{20000}-\u{3fffd}\p{Emoji_Presentation}]/gu;

function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  return [...text.replace(/\p{Mn}/gu, "").replace(wide, "  ")].length;
}
