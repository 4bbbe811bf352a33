import { matchesIn } from "../../text/matches";
import { Rewriter } from "../../text/rewriter";
import type { Encoder, Fragment } from "../../text/source";
import { childrenOf, type PythonNode, type PythonTree } from "./tree";

const escapes: Readonly<Record<string, string>> = { n: "\n", t: "\t", r: "\r", "\\": "\\", "'": "'", '"': '"' };

/** The text of one literal, and between its stretches the fields of an f-string. */
export function literalParts(tree: PythonTree, node: PythonNode): (Fragment[] | PythonNode)[] {
  const { source } = tree;
  const [opening = "", prefix = "", quote = ""] = /^([A-Za-z]*)("""|'''|"|')/.exec(tree.text(node)) ?? [];
  const isRaw = /r/i.test(prefix);
  const isFormat = node.name === "FormatString";
  const parts: (Fragment[] | PythonNode)[] = [];
  let start = node.from + opening.length;
  const copy = new Rewriter(source, encoderFor(quote, isRaw, isFormat), start);
  const decodeUpTo = (end: number, next = end): void => {
    for (const { 0: written, index } of matchesIn(source.text.slice(start, end), /\\\r\n|\\[^{}]|\r\n|\{\{|\}\}/g)) {
      const text = decoded(written, isRaw, isFormat);
      if (text !== undefined) copy.replace(start + index, start + index + written.length, text);
    }
    copy.copyUpTo(end, next);
    start = next;
  };
  for (const field of childrenOf(node).filter(({ name }) => name === "FormatReplacement")) {
    decodeUpTo(field.from, field.to);
    parts.push(copy.fragments.splice(0), field);
  }
  const isClosed = node.to - quote.length >= start && tree.text(node).endsWith(quote);
  decodeUpTo(isClosed ? node.to - quote.length : node.to);
  return [...parts, copy.fragments];
}

function decoded(written: string, isRaw: boolean, isFormat: boolean): string | undefined {
  if (written === "\r\n") return "\n";
  if (!written.startsWith("\\")) return isFormat ? written[0] : undefined;
  if (isRaw) return undefined;
  return written.endsWith("\n") ? "" : escapes[written.slice(1)];
}

function encoderFor(quote: string, isRaw: boolean, isFormat: boolean): Encoder {
  return (text) => {
    const special = new RegExp(`[\\\\\\r\\n${quote[0] ?? ""}]`, "g");
    const escaped = text.replace(special, (character) => `\\${{ "\n": "n", "\r": "r" }[character] ?? character}`);
    if (isRaw && escaped !== text) return undefined;
    return isFormat ? escaped.replace(/[{}]/g, "$&$&") : escaped;
  };
}
