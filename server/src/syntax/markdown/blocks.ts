import { lineEnd, nextLineStart } from "../../text/lines";
import { matchesIn } from "../../text/matches";
import type { Span } from "../../text/place";

export type Block = Fence | Heading | Tab | MarkdownComment;

export interface Fence extends Span {
  readonly kind: "fence";
  /** The language tag in lower case, if any. */
  readonly tag: string;
  /** What follows the tag. */
  readonly title: string;
  /** What a new line needs in front to belong to it: indentation, and the `>` of a block quote. */
  readonly margin: string;
  /** Each without its margin and line end. */
  readonly lines: readonly Span[];
  /** Where the closing line's own text starts, or else where the fence ends. */
  readonly close: number;
}

export interface Heading {
  readonly kind: "heading";
  readonly level: number;
  readonly text: string;
}

/** Opens a titled part of a page, such as a tab; without a title, closes one. */
export interface Tab {
  readonly kind: "tab";
  readonly title?: string;
}

interface MarkdownComment extends Span {
  readonly kind: "comment";
}

const fenceOpening = /^((?:[ \t>]|[-*+](?=[ \t])|\d{1,9}[.)](?=[ \t]))*)(`{3,}(?!.*`)|~{3,})[ \t]*(.*)$/;
const panel = "(?:Tab|TabItem|Accordion|Step)";
const panelTag = new RegExp(`</${panel}>|<${panel}\\s[^<>]*>`, "g");

/** The parts of a Markdown or MDX text that bear on launches, in order. MDX lets a fence have any indentation. */
export function blocksOf(text: string, isMdx: boolean): Block[] {
  const blocks: Block[] = [];
  const frontMatter = /^---\r?\n(?:.*\r?\n){0,100}?---\r?\n/.exec(text)?.[0] ?? "";
  const title = /^title:[ \t]*(.+)$/m.exec(frontMatter)?.[1];
  if (title) blocks.push({ kind: "heading", level: 0, text: title });
  const lastCommentEnds = { "-->": text.lastIndexOf("-->"), "*/}": text.lastIndexOf("*/}") };
  let previous = "";
  /** The columns at which the content of the open list items starts. */
  const items: number[] = [];
  /** The open MyST directives. They are fences that hold Markdown. */
  const directives: Fence[] = [];
  for (let start = frontMatter.length; start < text.length; ) {
    const line = text.slice(start, lineEnd(text, start));
    let end = start + line.length;
    const limit = directives.at(-1)?.close ?? text.length;
    if (directives.length > 0 && end > limit) {
      start = Math.max(start, nextLineStart(text, directives.pop()?.end ?? end));
      continue;
    }
    if (!isMdx) followItems(items, line);
    const fence = fenceAt(text, start, line, limit, isMdx ? undefined : (items.at(-1) ?? 0));
    const comment = /^([ \t>]*)(<!--|\{\/\*)/.exec(line);
    const closer = comment?.[2] === "<!--" ? "-->" : "*/}";
    if (fence && /^\{(?!code|\.)[\w-]+\}/.test(fence.title) && fence.tag === "" && directives.length < 8) {
      directives.push(fence);
      blocks.push(...titlesOf(line, previous));
    } else if (fence) {
      blocks.push(fence);
      end = fence.end;
    } else if (comment && lastCommentEnds[closer] > start) {
      end = text.indexOf(closer, start) + closer.length;
      blocks.push({ kind: "comment", start: start + (comment[1]?.length ?? 0), end });
    } else blocks.push(...titlesOf(line, previous));
    previous = fence || comment ? "" : line;
    start = nextLineStart(text, end);
  }
  return blocks;
}

/** Tab stops are four columns apart. */
function widthOf(lead: string): number {
  let width = 0;
  for (const character of lead) width += character === "\t" ? 4 - (width % 4) : 1;
  return width;
}

function followItems(items: number[], line: string): void {
  const [lead = "", indentation = ""] = /^([ \t>]*)(?:(?:[-*+]|\d{1,9}[.)])[ \t]{1,4})*/.exec(line) ?? [];
  if (indentation === line) return;
  const width = widthOf(indentation);
  while ((items.at(-1) ?? 0) > width) items.pop();
  if (lead !== indentation) items.push(widthOf(lead));
}

function titlesOf(line: string, previous: string): (Heading | Tab)[] {
  if (!/[#<]|===|---|\{tab/.test(line)) return [];
  const [, marks, text] = /^[ \t>]*(#{1,6})[ \t]+(.*)/.exec(line) ?? [];
  if (marks && text) return [{ kind: "heading", level: marks.length, text }];
  if (/^(?:={3,}|-{3,})\s*$/.test(line) && /^[\w*`]/.test(previous)) {
    return [{ kind: "heading", level: line.startsWith("=") ? 1 : 2, text: previous }];
  }
  // MkDocs and MyST tabs last until the next one, like the lowest of headings.
  const tab = /^\s*(?:===\+? +"(.*)"|[:`]{3,}\{tab-item\}(.*))/.exec(line);
  if (tab) return [{ kind: "heading", level: 7, text: (tab[1] ?? tab[2] ?? "").trim() }];
  if (!line.includes("<")) return [];
  return matchesIn(line, panelTag).flatMap(([tag]): Tab[] => {
    if (tag.endsWith("/>")) return [];
    const title = /\b(?:title|label)=["']([^"']*)/.exec(tag) ?? /\bvalue=["']([^"']*)/.exec(tag);
    return [{ kind: "tab", title: tag.startsWith("</") ? undefined : (title?.[1] ?? "") }];
  });
}

/**
 * `item` is the column of the list item around it, with which a fence that is not closed ends. Lines that are indented
 * too little still count if the closing line follows, since the author meant them. MDX has no such columns.
 */
function fenceAt(
  text: string,
  start: number,
  line: string,
  limit: number,
  item: number | undefined,
): Fence | undefined {
  if (!/```|~~~/.test(line)) return undefined;
  const [, lead = "", marks, info = ""] = fenceOpening.exec(line) ?? [];
  if (!marks) return undefined;
  const [, tag = "", title = ""] = /^(?:\{code[\w-]*\}\s*|\{\s*\.)?([\w+-]*)(.*)/.exec(info) ?? [];
  const margin = lead.replace(/[^>\s]/g, " ");
  const quotes = margin.lastIndexOf(">") + 1;
  const quoteMarks = quotes > 0 ? new RegExp(`^(?:[ \\t]*>){${margin.split(">").length - 1}}`) : undefined;
  const lines: Span[] = [];
  const fence = (close: number, end: number): Fence => {
    return { kind: "fence", start, end, tag: tag.toLowerCase(), title: title.trim(), margin, lines, close };
  };
  // Deeper than a fence may be, it is in a tab or an admonition, or is itself indented code.
  const column =
    item !== undefined && widthOf(margin) >= item + 4 + (quotes && quotes + 1) ? widthOf(margin) : (item ?? 0);
  let outside: { at: number; count: number } | undefined;
  const unclosed = (at: number): Fence => {
    lines.length = outside?.count ?? lines.length;
    const stop = outside?.at ?? at;
    return fence(stop, stop === text.length ? stop : stop - 1);
  };
  for (let at = nextLineStart(text, start); at < text.length; at = nextLineStart(text, at)) {
    const end = lineEnd(text, at);
    const quoted = quoteMarks ? quoteMarks.exec(text.slice(at, end))?.[0] : "";
    if (quoted === undefined || end > limit) return unclosed(at);
    const rest = text.slice(at + quoted.length, end);
    const content = rest.trimStart();
    const indentation = rest.length - content.length;
    const own = at + quoted.length + Math.min(indentation, margin.length - quotes);
    const width = widthOf(text.slice(at, end - content.length));
    const closes = content.startsWith(marks) && /^(?:`+|~+)\s*$/.test(content);
    if (closes && (item === undefined || width < widthOf(margin) + 4) && !(outside && width < column))
      return fence(own, end);
    if (content !== "" && width < column) outside ??= { at, count: lines.length };
    const startsBlock = /^(?:```|~~~)/.test(content) || (width < column && /^(?:[-*+]|\d{1,9}[.)])[ \t]/.test(content));
    if (outside && startsBlock) return unclosed(at);
    lines.push({ start: own, end });
  }
  return unclosed(text.length);
}
