import { matchesIn } from "../../text/matches";
import type { Span } from "../../text/place";
import { Rewriter } from "../../text/rewriter";
import { type Fragment, mappedText, originOf, type Source, verbatim } from "../../text/source";

/** The text as if it had been saved with LF line ends. */
export function withLineFeeds(source: Source): Source {
  if (!source.text.includes("\r\n")) return source;
  const ends = [...source.text.matchAll(/\r\n/g)].map(({ index }) => ({ start: index, end: index + 2 }));
  return replaced(source, ends, ({ start, end }) => ({
    text: "\n",
    origin: originOf(source, start, end),
    encode: verbatim,
  }));
}

/** The same text, with some spans unknown. */
export function withUnknown(source: Source, spans: readonly Span[]): Source {
  if (spans.length === 0) return source;
  return replaced(source, spans, ({ start, end }) => ({
    text: source.text.slice(start, end),
    origin: originOf(source, start, end),
    encode: verbatim,
    doubt: "word",
  }));
}

export function withInserted(source: Source, at: number, text: string): Source {
  return replaced(source, [{ start: at, end: at }], () => ({ text }));
}

function replaced(source: Source, spans: readonly Span[], replacement: (span: Span) => Fragment): Source {
  const copy = new Rewriter(source, verbatim);
  for (const span of spans) {
    copy.copyUpTo(span.start, span.end);
    copy.fragments.push(replacement(span));
  }
  copy.copyUpTo(source.text.length);
  return mappedText(copy.fragments);
}

/** Bash drops a backslash that is the last character of the file it runs. Dash passes it on. */
export function withoutLastBackslash(file: Source): Source {
  const isDropped = /[^\\]\\$/.test(file.text.slice(-2)) && !/^#![^\n]*\b(?:da)?sh\b/.test(file.text);
  return isDropped
    ? replaced(file, [{ start: file.text.length - 1, end: file.text.length }], () => ({ text: "" }))
    : file;
}

const placeholders = [
  // `<MODEL>`, `<path to model>`; `<in >out` and `a<b || c>d` are shell.
  /(?<![<\w])<(?![\s(<&=])[^\s<>;&$"'`]{1,60}(?: [^\s<>;&$"'`|]{1,60}){0,8}>/,
  /(?<=\w)<[\w-]{1,60}>/,
  /\$?\{\{[^{}\n]{1,200}\}\}/,
  /(?<![^\s=])(?:\.\.\.|…)(?!\S)/,
  // `[a|b]`, `{a|b}`, `[--flag value]`, `[other options]`
  /(?<![^\s=])[[{][\w.-]{1,60}(?: ?\| ?[\w.-]{1,60}){1,20}[\]}](?!\S)/,
  /(?<!\S)\[(?:--\w[^[\]\n]{0,120}|\.\.\.|(?:\w[\w -]{0,40})?(?:options|OPTIONS|args|ARGS|arguments|parameters|params|flags)\.{0,3})\](?!\S)/,
];
// In a script `{tp}` or `[port]` is passed as it stands; in a document or a template, something else fills it in.
const namedSlots =
  /(?<![$\\])\{[A-Za-z_][\w.-]{0,60}\}|(?<![^\s=])\[[A-Za-z_\u0080-\uffff](?: ?[\w\u0080-\uffff-]){0,80}\.{0,3}\](?!\S)/;
const inFiles = anyOf(placeholders);
const inEmbeddedText = anyOf([...placeholders, namedSlots]);

/** Looking at the first character saves trying each pattern at each offset. */
function anyOf(patterns: readonly RegExp[]): RegExp {
  return new RegExp(`(?=[<{$.…[])(?:${patterns.map(({ source }) => source).join("|")})`, "g");
}

/** Text that stands for something the reader is to fill in. */
export function placeholdersIn(text: string, isFile: boolean): Span[] {
  const found = matchesIn(text, isFile ? inFiles : inEmbeddedText);
  const spans = found.map((match) => ({ start: match.index, end: match.index + match[0].length }));
  return isFile ? spans.filter(({ start }) => !isInRemark(text, start)) : spans;
}

/** A comment line that nothing reads, unlike `#SBATCH` or a directive. Most placeholders of a script are in its usage notes. */
function isInRemark(text: string, offset: number): boolean {
  return /\n[ \t]*# (?![^\n]*launchlint:)[^\n]*$/.test(text.slice(Math.max(offset - 200, 0), offset));
}
