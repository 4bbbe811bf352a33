import { type Encoder, type Fragment, fragmentsAt, originOf } from "../../text/source";
import { childrenOf, type PythonNode, type PythonTree } from "./tree";

const escapes: Readonly<Record<string, string>> = { n: "\n", t: "\t", r: "\r", "\\": "\\", "'": "'", '"': '"' };

/** The text of one literal, and between its stretches the fields of an f-string. */
export function literalParts(tree: PythonTree, node: PythonNode): (Fragment[] | PythonNode)[] {
  const { source } = tree;
  const [opening = "", prefix = "", quote = ""] = /^([A-Za-z]*)("""|'''|"|')/.exec(tree.text(node)) ?? [];
  const isRaw = /r/i.test(prefix);
  const isFormat = node.name === "FormatString";
  const encode = encoderFor(quote, isRaw, isFormat);
  const parts: (Fragment[] | PythonNode)[] = [];
  const fragments: Fragment[] = [];
  let done = node.from + opening.length;
  const copyUpTo = (end: number): void => {
    if (end > done) fragments.push(...fragmentsAt(originOf(source, done, end), encode));
    done = end;
  };
  const decodeUpTo = (end: number): void => {
    const start = done;
    for (const { 0: written, index } of source.text.slice(start, end).matchAll(/\\\r\n|\\[^{}]|\r\n|\{\{|\}\}/g)) {
      const text = decoded(written, isRaw, isFormat);
      if (text === undefined) continue;
      copyUpTo(start + index);
      fragments.push({ text, origin: originOf(source, done, done + written.length), encode });
      done += written.length;
    }
    copyUpTo(end);
  };
  for (const field of childrenOf(node).filter(({ name }) => name === "FormatReplacement")) {
    decodeUpTo(field.from);
    parts.push(fragments.splice(0), field);
    done = field.to;
  }
  const isClosed = node.to - quote.length >= done && tree.text(node).endsWith(quote);
  decodeUpTo(isClosed ? node.to - quote.length : node.to);
  return [...parts, fragments];
}

function decoded(written: string, isRaw: boolean, isFormat: boolean): string | undefined {
  if (written === "\r\n") return "\n";
  if (!written.startsWith("\\")) return isFormat ? written[0] : undefined;
  if (isRaw) return undefined;
  return written.endsWith("\n") ? "" : escapes[written.slice(1)];
}

function encoderFor(quote: string, isRaw: boolean, isFormat: boolean): Encoder {
  const special = new RegExp(`[\\\\\\r\\n${quote[0] ?? ""}]`, "g");
  return (text) => {
    const escaped = text.replace(special, (character) => `\\${{ "\n": "n", "\r": "r" }[character] ?? character}`);
    if (isRaw && escaped !== text) return undefined;
    return isFormat ? escaped.replace(/[{}]/g, "$&$&") : escaped;
  };
}
