import { matchesIn } from "../text/matches";
import type { Span } from "../text/place";
import { type Encoder, type Fragment, fragmentsAt, maskedText, originOf, type Source } from "../text/source";

/** A word of a string, with the span that it is written in. */
export interface SplitWord extends Span {
  readonly fragments: readonly Fragment[];
}

/** White space is left as it is, so that a fix can write several words. */
const bare: Encoder = (text) => text.replace(/["'\\;&|<>()`]/g, "\\$&");
const inSingleQuotes: Encoder = (text) => (text.includes("'") ? undefined : text);
const inDoubleQuotes: Encoder = (text) => text.replace(/["\\]/g, "\\$&");

const plainTokens = /\s+|\d?>|[;&|<]|\\[\s\S]?|'[^']*'?|"(?:\\[\s\S]|[^"\\])*"?|[^\s"'\\;&|<>]+/g;
/** Compose keeps `$(…)` and text between backticks in one word, and splits at ASCII white space alone. */
const composeTokens =
  /[ \t\r\n]+|(?<![^ \t\r\n])\d+>|[;&|<>]|\\[\s\S]?|'[^']*'?|"(?:\\[\s\S]|[^"\\])*"?|(?:\$\([^()]*\)|`[^`]*`|[^ \t\r\n"'\\;&|<>])+/g;
const composeEscapes: Readonly<Record<string, string>> = { "\\n": "\n", "\\t": "\t" };

/**
 * Splits text the way programs do that run no shell: quotes and backslashes count, nothing is expanded, and the words
 * end at the first shell operator. Most join lines at a backslash; Compose `escapes` the line feed, and knows `\n` and `\t`.
 */
export function splitWords(source: Source, backslashNewline: "joins" | "escapes"): SplitWord[] {
  const words: SplitWord[] = [];
  let word: { start: number; end: number; fragments: Fragment[] } | undefined;
  const copy = (start: number, end: number, encode: Encoder): Fragment[] =>
    fragmentsAt(originOf(source, start, end), encode);
  const text = maskedText(source);
  const isCompose = backslashNewline === "escapes";
  const unescaped = (pair: string): string => (isCompose && composeEscapes[pair]) || pair.slice(1);
  for (const { 0: token, index: start } of matchesIn(text, isCompose ? composeTokens : plainTokens)) {
    const end = start + token.length;
    if (/^(?:\d*>|[;&|<])$/.test(token)) break;
    if ((isCompose ? /^[ \t\r\n]/ : /^\s/).test(token) || (token === "\\\n" && !isCompose)) {
      word = undefined;
      continue;
    }
    if (!word) {
      word = { start, end, fragments: [] };
      words.push(word);
    }
    word.end = end;
    const inner = token.length > 1 && token.at(-1) === token[0] ? end - 1 : end;
    if (token.startsWith("\\")) {
      const doubt = /\s/.test(token) ? "assumed" : undefined;
      word.fragments.push({ text: unescaped(token), origin: originOf(source, start, end), encode: bare, doubt });
    } else if (token.startsWith("'")) word.fragments.push(...copy(start + 1, inner, inSingleQuotes).map(asOneWord));
    else if (token.startsWith('"')) {
      let done = start + 1;
      for (const { 0: escaped, index } of token.matchAll(/\\[\s\S]/g)) {
        word.fragments.push(...copy(done, start + index, inDoubleQuotes).map(asOneWord));
        done = start + index + 2;
        word.fragments.push({
          text: unescaped(escaped),
          origin: originOf(source, done - 2, done),
          encode: inDoubleQuotes,
        });
      }
      word.fragments.push(...copy(done, Math.max(done, inner), inDoubleQuotes).map(asOneWord));
    } else word.fragments.push(...copy(start, end, bare));
  }
  return words;
}

function asOneWord(fragment: Fragment): Fragment {
  return fragment.doubt === "words" ? { ...fragment, doubt: "word" } : fragment;
}
