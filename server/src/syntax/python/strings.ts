import { type Encoder, type Fragment, fragmentsAt, type Origin, originOf } from "../../text/source";
import { unknownAt } from "../../text/substitute";
import { childrenOf, type PythonNode, type PythonTree } from "./tree";

const escapes: Readonly<Record<string, string>> = { n: "\n", t: "\t", r: "\r", "\\": "\\", "'": "'", '"': '"' };

export function isString({ name }: PythonNode): boolean {
  return name === "String" || name === "FormatString" || name === "ContinuedString";
}

/** The value of one literal. What an f-string fills in is unknown, with the given doubt. */
export function literalFragments(tree: PythonTree, node: PythonNode, doubt: "word" | "words"): Fragment[] {
  const { source } = tree;
  const [opening = "", prefix = "", quote = ""] = /^([A-Za-z]*)("""|'''|"|')/.exec(tree.text(node)) ?? [];
  const isRaw = /r/i.test(prefix);
  const isFormat = node.name === "FormatString";
  const encode = encoderFor(quote, isRaw, isFormat);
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
    fragments.push(unknownAt(tree.origin(field), doubt));
    done = field.to;
  }
  const isClosed = node.to - quote.length >= done && tree.text(node).endsWith(quote);
  decodeUpTo(isClosed ? node.to - quote.length : node.to);
  return fragments;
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

/** The operands of `a + b + c`, through parentheses; any other expression alone. */
export function summands(tree: PythonTree, expression: PythonNode): PythonNode[] {
  const found: PythonNode[] = [];
  const pending = [expression];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const [first, second, third] = isSumOrGroup(tree, node) ? childrenOf(node) : [];
    if (node.name === "ParenthesizedExpression" && second) pending.push(second);
    else if (first && third) pending.push(third, first);
    else found.push(node);
  }
  return found;
}

export function isSumOrGroup(tree: PythonTree, node: PythonNode): boolean {
  if (node.name === "ParenthesizedExpression") return childrenOf(node).length === 3;
  const operator = node.name === "BinaryExpression" ? node.getChild("ArithOp") : null;
  return operator !== null && tree.text(operator) === "+";
}

/** The literals and other operands that are joined into a string. */
export function stringPieces(tree: PythonTree, expression: PythonNode): PythonNode[] {
  return summands(tree, expression).flatMap((node) => (node.name === "ContinuedString" ? childrenOf(node) : [node]));
}

/** The end of a literal's text, just inside its closing quote. */
export function endOfContent(tree: PythonTree, literal: PythonNode): Origin {
  const end = literal.to - (/^[A-Za-z]*(?:"""|''')/.test(tree.text(literal)) ? 3 : 1);
  return originOf(tree.source, end, end);
}
