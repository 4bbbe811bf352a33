import type { Language } from "../formats/context";
import type { TextEdit } from "../text/edits";
import { indentationAt, lineEnd, lineStart, nextLineStart } from "../text/lines";
import { editAt, type FileSource, originOf } from "../text/source";

// Ways to write a `launchlint:` comment, the most natural first. They are guesses: only reading the result proves one.

const fence = /^\s*(?:```|~~~)/;

/** Above the line of an offset, and then above each of the lines that enclose it. */
export function commentsAbove(file: FileSource, language: Language, offset: number, directive: string): TextEdit[][] {
  const { text } = file;
  const lines: number[] = [];
  let depth = Number.POSITIVE_INFINITY;
  let opening: number | undefined;
  for (let at = lineStart(text, offset); at >= 0; at = at === 0 ? -1 : lineStart(text, at - 1)) {
    const line = text.slice(at, lineEnd(text, at));
    if (language === "markdown" && fence.test(line)) {
      opening = at;
      break;
    }
    // A comment after a backslash would cut the command short.
    if (/^\s*(?:#|$)/.test(line) || /\\\r?\n$/.test(text.slice(Math.max(at - 3, 0), at))) continue;
    // A list's dash may stand in the column of its key.
    const indentation = indentationAt(text, at).length + (/^\s*- /.test(line) ? 0.5 : 0);
    if (indentation < depth) lines.push(at);
    depth = Math.min(depth, indentation);
    if (depth === 0 && language !== "markdown") break;
  }
  const inCode = lines.slice(0, 6).map((at) => insertion(file, at, `# launchlint: ${directive}`));
  // Above the fence, the comment stays out of what readers of the page copy.
  return opening === undefined ? inCode : [insertion(file, opening, markdownComment(file, directive)), ...inCode];
}

/** Ahead of all code, but after the lines that other tools need to find first. */
export function commentAtTop(file: FileSource, language: Language, directive: string): TextEdit[] {
  const { text } = file;
  if (language === "markdown") {
    const frontMatter = /^---\r?\n[\s\S]*?\n---[ \t]*\r?\n/.exec(text)?.[0] ?? "";
    return insertion(file, frontMatter.length, markdownComment(file, directive), "");
  }
  const mustLead = /^#!|^#.*coding[:=]|^#\s*(?:syntax|escape|check)\s*=|^#cloud-config|^#\s*@package/i;
  let at = 0;
  while (mustLead.test(text.slice(at, lineEnd(text, at))) && text.includes("\n", at)) at = nextLineStart(text, at);
  return insertion(file, at, `# launchlint: ${directive}`, "");
}

function markdownComment({ file }: FileSource, directive: string): string {
  return /\.mdx$/i.test(file) ? `{/* launchlint: ${directive} */}` : `<!-- launchlint: ${directive} -->`;
}

function insertion(file: FileSource, at: number, comment: string, indent = indentationAt(file.text, at)): TextEdit[] {
  return editAt(originOf(file, at, at), `${indent}${comment}\n`) ?? [];
}
