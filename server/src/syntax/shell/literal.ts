import { shellQuote } from "../../text/shell-quote";
import { type Encoder, fragmentsAt, type Origin, originOf, verbatim } from "../../text/source";
import type { Script } from "./syntax";
import { copyOf, newPiece, pieceWith, type ShellFragment } from "./value";

/** How text is read, and so how it must be written, in one kind of quotes. */
export interface Quoting {
  readonly encode: Encoder;
  /** What is dropped (a line continuation), or stands for its last character (an escape). */
  readonly escapes?: RegExp;
  readonly isQuoted: boolean;
}

const plainOnly: Encoder = (text) => (/^[\w @%+=:,./-]*$/.test(text) ? text : undefined);
const inHeredoc: Encoder = (text) => text.replace(/[\\$`]/g, "\\$&");

export const quotings = {
  bare: { encode: (text) => text && shellQuote(text), escapes: /\\[\s\S]/g, isQuoted: false },
  single: { encode: (text) => text.replaceAll("'", "'\\''"), isQuoted: true },
  double: { encode: (text) => text.replace(/["\\$`]/g, "\\$&"), escapes: /\\["\\$`\n]/g, isQuoted: true },
  ansi: { encode: plainOnly, isQuoted: true },
  /** The `x` of `${V:-x}`. */
  operand: { encode: plainOnly, escapes: /\\[\s\S]/g, isQuoted: false },
  quotedOperand: { encode: plainOnly, escapes: /\\["\\$`}\n]/g, isQuoted: true },
  heredoc: { encode: inHeredoc, escapes: /\\[\\$`\n]/g, isQuoted: true },
  indentedHeredoc: { encode: inHeredoc, escapes: /\\[\\$`\n]|^\t+/gm, isQuoted: true },
  rawHeredoc: { encode: verbatim, isQuoted: true },
  indentedRawHeredoc: { encode: verbatim, escapes: /^\t+/gm, isQuoted: true },
} as const satisfies Record<string, Quoting>;

/** The text that a stretch of the script stands for. */
export function literalPieces(
  script: Script,
  start: number,
  end: number,
  { encode, escapes }: Quoting,
): ShellFragment[] {
  const { source } = script;
  const text = script.text.slice(start, end);
  if (!escapes || !/[\\\t]/.test(text)) return piecesAt(originOf(source, start, end), encode);
  const pieces: ShellFragment[] = [];
  let done = start;
  const keepUpTo = (stop: number): void => {
    if (done < stop) for (const kept of piecesAt(originOf(source, done, stop), encode)) pieces.push(kept);
  };
  for (const { 0: found, index } of text.matchAll(escapes)) {
    const at = start + index;
    const isIndentation = found.startsWith("\t");
    if (isIndentation && script.text[at - 1] !== "\n") continue;
    keepUpTo(at);
    done = at + found.length;
    if (isIndentation || found === "\\\n") continue;
    const [escaped] = fragmentsAt(originOf(source, at + 1, done), encode);
    if (escaped) pieces.push(pieceWith(escaped, { origin: originOf(source, at, done) }));
  }
  keepUpTo(end);
  return pieces;
}

function piecesAt(origin: Origin, encode: Encoder): ShellFragment[] {
  const { source, start, end } = origin;
  if ("file" in source) return [newPiece(source.text.slice(start, end), origin, encode)];
  return fragmentsAt(origin, encode).map(copyOf);
}
