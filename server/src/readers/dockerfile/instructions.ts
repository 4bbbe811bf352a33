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

export interface Instruction extends Span {
  /** In upper case. */
  readonly keyword: string;
  /** What follows the keyword, a span a line, without the backslashes that continue it or the comments between. */
  readonly lines: readonly Span[];
  readonly heredocs: readonly Span[];
}

export interface Dockerfile {
  readonly instructions: readonly Instruction[];
  readonly comments: readonly Span[];
}

export function parseDockerfile(text: string): Dockerfile {
  const instructions: Instruction[] = [];
  const comments: Span[] = [];
  let open: { keyword: string; start: number; lines: Span[] } | undefined;
  for (let at = 0; at < text.length; at = nextLineStart(text, at)) {
    const end = lineEnd(text, at);
    const line = text.slice(at, end);
    const content = line.trimStart();
    if (content.startsWith("#")) comments.push({ start: end - content.length, end });
    if (content === "" || content.startsWith("#")) continue;
    const [head = "", keyword = ""] = open ? [] : (/^\s*([A-Za-z]*)\s*/.exec(line) ?? []);
    open ??= { keyword: keyword.toUpperCase(), start: end - content.length, lines: [] };
    const continues = line.trimEnd().endsWith("\\");
    open.lines.push({ start: at + head.length, end: continues ? at + line.trimEnd().length - 1 : end });
    if (continues) continue;
    const heredocs = /^(?:RUN|COPY|ADD)$/.test(open.keyword) ? heredocsAfter(text, open.start, end) : [];
    at = heredocs.at(-1)?.end ?? at;
    instructions.push({ ...open, end: lineEnd(text, at), heredocs });
    open = undefined;
  }
  if (open) instructions.push({ ...open, end: open.lines.at(-1)?.end ?? open.start, heredocs: [] });
  return { instructions, comments };
}

function heredocsAfter(text: string, start: number, end: number): Span[] {
  const bodies: Span[] = [];
  for (const [, name] of text.slice(start, end).matchAll(/(?<=\s)<<-?["']?([A-Za-z_]\w*)/g)) {
    const first = nextLineStart(text, bodies.at(-1)?.end ?? end);
    let at = first;
    while (at < text.length && text.slice(at, lineEnd(text, at)).trim() !== name) at = nextLineStart(text, at);
    bodies.push({ start: first, end: at });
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
export function instructionText(source: Source, { lines }: Instruction, breaks: "shell" | "plain"): MappedText {
  const encode = encoders[breaks];
  const fragments: Fragment[] = [];
  let quote = "";
  for (const [index, { start, end }] of lines.entries()) {
    const line = source.text.slice(start, end);
    fragments.push(...fragmentsAt(originOf(source, start, end), encode));
    for (const [mark] of line.matchAll(/\\.|["']/g)) {
      if (mark === quote) quote = "";
      else if (quote === "" && mark.length === 1) quote = mark;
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
export function linesText(source: Source, { start, end }: Span): MappedText {
  const fragments: Fragment[] = [];
  for (let at = start; at < end; at = nextLineStart(source.text, at)) {
    const stop = lineEnd(source.text, at);
    fragments.push(...fragmentsAt(originOf(source, at, stop), verbatim));
    fragments.push({ text: "\n", origin: originOf(source, stop, nextLineStart(source.text, at)), encode: verbatim });
  }
  return mappedText(fragments);
}
