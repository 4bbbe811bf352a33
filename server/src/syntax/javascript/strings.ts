import { matchesIn } from "../../text/matches";
import { Rewriter } from "../../text/rewriter";
import type { Encoder, Fragment, Source } from "../../text/source";

const escapes: Readonly<Record<string, string>> = { n: "\n", t: "\t", r: "\r", b: "\b", f: "\f", v: "\v", 0: "\0" };
const escapeOrLineEnd = /\\(?:\r\n|x[\da-f]{2}|u[\da-f]{4}|[\s\S])|\r\n/gi;

const encoders = new Map(
  ["'", '"', "`"].map((quote): [string, Encoder] => {
    const special = new RegExp(`[\\\\\\r\\n${quote}]${quote === "`" ? "|\\$(?=\\{)" : ""}`, "g");
    return [
      quote,
      (text) => text.replace(special, (character) => `\\${{ "\n": "n", "\r": "r" }[character] ?? character}`),
    ];
  }),
);

/** The value of a stretch of text between some quotes. */
export function stringFragments(source: Source, start: number, end: number, quote: string): Fragment[] {
  const copy = new Rewriter(source, encoders.get(quote), start);
  for (const { 0: written, index } of matchesIn(source.text.slice(start, end), escapeOrLineEnd))
    copy.replace(start + index, start + index + written.length, decoded(written));
  copy.copyUpTo(end);
  return copy.fragments;
}

function decoded(written: string): string {
  if (written.endsWith("\n")) return written.startsWith("\\") ? "" : "\n";
  if (written.length > 2) return String.fromCharCode(Number.parseInt(written.slice(2), 16));
  return escapes[written.charAt(1)] ?? written.charAt(1);
}
