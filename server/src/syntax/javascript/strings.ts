import { type Encoder, type Fragment, fragmentsAt, originOf, type Source } from "../../text/source";

const escapes: Readonly<Record<string, string>> = { n: "\n", t: "\t", r: "\r", b: "\b", f: "\f", v: "\v", 0: "\0" };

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
  const encode = encoders.get(quote);
  const fragments: Fragment[] = [];
  let done = start;
  const copyUpTo = (offset: number): void => {
    if (offset > done) fragments.push(...fragmentsAt(originOf(source, done, offset), encode));
  };
  for (const { 0: written, index } of source.text
    .slice(start, end)
    .matchAll(/\\(?:\r\n|x[\da-f]{2}|u[\da-f]{4}|[\s\S])|\r\n/gi)) {
    copyUpTo(start + index);
    done = start + index + written.length;
    fragments.push({ text: decoded(written), origin: originOf(source, start + index, done), encode });
  }
  copyUpTo(end);
  return fragments;
}

function decoded(written: string): string {
  if (written.endsWith("\n")) return written.startsWith("\\") ? "" : "\n";
  if (written.length > 2) return String.fromCharCode(Number.parseInt(written.slice(2), 16));
  return escapes[written.charAt(1)] ?? written.charAt(1);
}
