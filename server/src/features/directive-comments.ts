import { type Comments, hashComments } from "../formats/format";
import type { TextEdit } from "../text/edits";
import { indentationAt, lineEnd, lineStart } from "../text/lines";
import { editAt, type FileSource, originOf } from "../text/source";

// Ways to write a `launchlint:` comment, the most natural first. They are guesses: only reading the result proves one.

const fence = /^\s*(?:```|~~~)/;

/** Above the line of an offset, and then above each of the lines that enclose it. */
export function commentsAbove(file: FileSource, comments: Comments, offset: number, directive: string): TextEdit[][] {
  const { text } = file;
  const lines: number[] = [];
  let depth = Number.POSITIVE_INFINITY;
  let opening: number | undefined;
  for (let at = lineStart(text, offset); at >= 0; at = at === 0 ? -1 : lineStart(text, at - 1)) {
    const line = text.slice(at, lineEnd(text, at));
    if (comments.hasFences && fence.test(line)) {
      opening = at;
      break;
    }
    // A comment after a backslash would cut the command short.
    if (/^\s*(?:#|$)/.test(line) || /\\\r?\n$/.test(text.slice(Math.max(at - 3, 0), at))) continue;
    // A list's dash may stand in the column of its key.
    const indentation = indentationAt(text, at).length + (/^\s*- /.test(line) ? 0.5 : 0);
    if (indentation < depth) lines.push(at);
    depth = Math.min(depth, indentation);
    if (depth === 0 && !comments.hasFences) break;
  }
  const inCode = lines
    .slice(0, 6)
    .map((at) => insertion(file, at, comments.hasFences ? hashComments : comments, directive));
  // Above the fence, the comment stays out of what readers of the page copy.
  return opening === undefined ? inCode : [insertion(file, opening, comments, directive), ...inCode];
}

/** Ahead of all code, but after the lines that other tools need to find first. */
export function commentAtTop(file: FileSource, comments: Comments, directive: string): TextEdit[] {
  return insertion(file, comments.preamble?.exec(file.text)?.[0].length ?? 0, comments, directive, "");
}

function insertion(
  file: FileSource,
  at: number,
  comments: Comments,
  directive: string,
  indent = indentationAt(file.text, at),
): TextEdit[] {
  return editAt(originOf(file, at, at), `${indent}${comments.write(`launchlint: ${directive}`, file.file)}\n`) ?? [];
}
