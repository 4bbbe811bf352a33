import { lineEnd, nextLineStart } from "../../text/lines";
import type { Span } from "../../text/place";
import {
  type Encoder,
  type Fragment,
  fragmentsAt,
  type MappedText,
  mappedText,
  originOf,
  type Source,
  verbatim,
} from "../../text/source";
import { type Escape, wordSpans } from "./words";

export interface Instruction extends Span {
  /** In upper case. */
  readonly keyword: string;
  /** What follows the keyword, a span a line, without the backslashes that continue it or the comments between. */
  readonly lines: readonly Span[];
  readonly heredocs: readonly Heredoc[];
  readonly mark: Escape;
}

/** The lines between the instruction and the delimiter. */
interface Heredoc extends Span {
  /** Its delimiter has no quotes. */
  readonly expands: boolean;
  /** `<<-` drops the tabs that start a line. */
  readonly dropsTabs: boolean;
}

export interface Dockerfile {
  readonly instructions: readonly Instruction[];
  readonly comments: readonly Span[];
}

export function parseDockerfile(text: string): Dockerfile {
  const instructions: Instruction[] = [];
  const comments: Span[] = [];
  const mark = escapeOf(text);
  let open: { keyword: string; start: number; lines: Span[] } | undefined;
  for (let at = 0; at < text.length; at = nextLineStart(text, at)) {
    const end = lineEnd(text, at);
    const line = text.slice(at, end);
    const content = line.trimStart();
    if (content.startsWith("#")) comments.push({ start: end - content.length, end });
    if (content === "" || content.startsWith("#")) continue;
    const [head = "", keyword = ""] = open ? [] : (/^\s*([A-Za-z]*)\s*/.exec(line) ?? []);
    open ??= { keyword: keyword.toUpperCase(), start: end - content.length, lines: [] };
    const continues = line.trimEnd().endsWith(mark) && !line.trimEnd().endsWith(mark + mark);
    open.lines.push({ start: at + head.length, end: continues ? at + line.trimEnd().length - 1 : end });
    if (continues) continue;
    const heredocs = /^(?:RUN|COPY|ADD|ONBUILD)$/.test(open.keyword) ? heredocsAfter(text, open.lines, end) : [];
    at = heredocs.at(-1)?.end ?? at;
    instructions.push({ ...open, end: lineEnd(text, at), heredocs, mark });
    open = undefined;
  }
  if (open) instructions.push({ ...open, end: open.lines.at(-1)?.end ?? open.start, heredocs: [], mark });
  return { instructions, comments };
}

/** Parser directives come ahead of all else, blank lines and other comments included. */
function escapeOf(text: string): Escape {
  const directives = /^\uFEFF?(?:[ \t]*#[ \t]*(?:syntax|escape|check)[ \t]*=.*\r?\n){0,3}/i.exec(text)?.[0] ?? "";
  return /escape[ \t]*=[ \t]*`/i.test(directives) ? "`" : "\\";
}

/** A here-document starts at a word of its own, so not within quotes. */
function heredocsAfter(text: string, lines: readonly Span[], end: number): Heredoc[] {
  const line = lines.map((span) => text.slice(span.start, span.end)).join("");
  const words = line.includes("<<") ? wordSpans(line, "\\").map((span) => line.slice(span.start, span.end)) : [];
  const bodies: Heredoc[] = [];
  for (const [index, word] of words.entries()) {
    const [, dash, attached] = /^\d*<<(-?)([^<]*)$/.exec(word) ?? [];
    const delimiter = attached === "" ? words[index + 1] : attached;
    if (!delimiter) continue;
    const name = delimiter.replace(/["'\\]/g, "");
    const first = nextLineStart(text, bodies.at(-1)?.end ?? end);
    const closes = (written: string): boolean => (dash ? written.replace(/^\t+/, "") : written) === name;
    let at = first;
    while (at < text.length && !closes(text.slice(at, lineEnd(text, at)))) at = nextLineStart(text, at);
    bodies.push({ start: first, end: at, expands: name === delimiter, dropsTabs: dash === "-" });
  }
  return bodies;
}

const encoders: Readonly<Record<"shell" | "plain", Encoder>> = {
  shell: (text) => (/(?<!\\)\n/.test(text) ? undefined : text),
  plain: (text) => text.replaceAll("\n", " \\\n"),
};

/**
 * The text of an instruction. Docker joins its lines. Where that makes no difference they are kept apart, as `shell`
 * continuations or `plain` line feeds, so that a fix can follow the layout.
 */
export function instructionText(source: Source, { lines, mark }: Instruction, breaks: "shell" | "plain"): MappedText {
  const encode: Encoder = mark === "`" ? (text) => encoders[breaks](text)?.replaceAll("\\\n", "`\n") : encoders[breaks];
  const fragments: Fragment[] = [];
  let quote = "";
  for (const [index, { start, end }] of lines.entries()) {
    const line = source.text.slice(start, end);
    fragments.push(...fragmentsAt(originOf(source, start, end), encode));
    for (const [found] of line.matchAll(/\\.|["']/g)) {
      if (found === quote) quote = "";
      else if (quote === "" && found.length === 1) quote = found;
    }
    const next = lines[index + 1]?.start;
    if (next === undefined || quote !== "") continue;
    if (breaks === "shell") {
      fragments.push({ text: "\\", origin: originOf(source, end, end + 1), encode });
      fragments.push({ text: "\n", origin: originOf(source, end + 1, nextLineStart(source.text, end)), encode });
    } else if (/\s/.test(line.slice(-1) + source.text[next])) {
      fragments.push({ text: "\n", origin: originOf(source, end, nextLineStart(source.text, end)), encode });
    }
  }
  return mappedText(fragments);
}

/** Whole lines, with the plain line feeds that Docker gives them. */
export function heredocText(source: Source, { start, end, dropsTabs }: Heredoc): MappedText {
  const fragments: Fragment[] = [];
  for (let at = start; at < end; at = nextLineStart(source.text, at)) {
    const stop = lineEnd(source.text, at);
    while (dropsTabs && source.text[at] === "\t") at++;
    fragments.push(...fragmentsAt(originOf(source, at, stop), verbatim));
    fragments.push({ text: "\n", origin: originOf(source, stop, nextLineStart(source.text, at)), encode: verbatim });
  }
  return mappedText(fragments);
}
