import { lineStart, startsLine } from "../../text/lines";
import type { Span } from "../../text/place";
import { type Origin, originOf, type Source } from "../../text/source";

/** The line that a comment ends; else the statement, or the line of a longer expression, that it stands above. */
export function subjectOfComment(
  source: Source,
  comment: Span,
  statementAt: (offset: number) => Span | undefined,
): Origin | undefined {
  const { text } = source;
  if (!startsLine(text, comment.start)) return originOf(source, lineStart(text, comment.start), comment.start);
  const code = /^[ \t]*(?=[^#\s])(?!\/[/*])(.*)/gm;
  code.lastIndex = comment.end;
  const line = code.exec(text)?.[1];
  if (!line) return undefined;
  const start = code.lastIndex - line.length;
  const statement = statementAt(start);
  return originOf(source, start, statement?.start === start ? statement.end : code.lastIndex);
}
