import { isUnknown } from "../../text/source";
import type { Expander } from "./expander";
import { unsplit } from "./fields";
import { quotings } from "./literal";
import { identityOf } from "./snapshot";
import {
  type ArithmeticBinary,
  type ArithmeticExpression,
  type ArithmeticUnary,
  type ArithmeticWord,
  type Node,
  parseArithmetic,
  textOf,
  type Word,
  walk,
} from "./syntax";
import { computed, isOpen, keyOf, knownText, pieceWith, type ShellFragment } from "./value";

type Operation = (a: bigint, b: bigint) => bigint | boolean | undefined;

const operations: Readonly<Record<string, Operation>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => (b === 0n ? undefined : a / b),
  "%": (a, b) => (b === 0n ? undefined : a % b),
  "**": (a, b) => (b < 0n || b > 64n ? undefined : a ** b),
  "<<": (a, b) => a << (b & 63n),
  ">>": (a, b) => a >> (b & 63n),
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "&&": (a, b) => a !== 0n && b !== 0n,
  "||": (a, b) => a !== 0n || b !== 0n,
  ",": (_, b) => b,
};

const assigning = /^(?:[-+*/%&|^]|<<|>>)?=$/;
const deepest = 200;

/** A number as `$(( ))` reads it. */
export function integerOf(written: string): bigint | undefined {
  const [, sign, digits] =
    /^([-+]?)(0x[\da-f]{1,16}|0[0-7]{0,21}|(?:10#\d|[1-9])\d{0,18})$/i.exec(written.trim()) ?? [];
  if (digits === undefined) return written.trim() === "" ? 0n : undefined;
  const size = BigInt(/^0\d/.test(digits) ? `0o${digits}` : digits.replace("10#", ""));
  return sign === "-" ? -size : size;
}

/** The variables that an expression assigns. */
export function namesAssignedBy(expression: ArithmeticExpression): string[] {
  const names = new Set<string>();
  walk(expression, (node) => {
    const isStep = node.type === "ArithmeticUnary" && /^(?:\+\+|--)$/.test(node.operator);
    const target = isStep
      ? node.operand
      : node.type === "ArithmeticBinary" && assigning.test(node.operator) && node.left;
    if (target && target.type === "ArithmeticWord") names.add(target.value.replace(/\[.*/s, ""));
    return node.type !== "ArithmeticWord";
  });
  return [...names];
}

/** Evaluates expressions. A result is one piece, which is unknown if any operand that counts is. */
export class Arithmetic {
  /** What the expressions so far have assigned. */
  readonly assigned = new Map<string, ShellFragment>();
  private depth = 0;

  constructor(private readonly expander: Expander) {}

  /** The result as the text of the expansion `node`. */
  result(expression: ArithmeticExpression | undefined, node: Node): ShellFragment {
    const value = expression ? this.evaluate(expression) : { text: "0" };
    const piece = computed(isUnknown(value) ? undefined : value.text, this.expander.origin(node), [value], "");
    return pieceWith(piece, { symbol: value.symbol, fallback: value.fallback, isAtomic: true });
  }

  /** A word that is read as an expression: a subscript, an offset, an argument of `let`. */
  ofWord(word: Word): ShellFragment {
    if (/^\d+$/.test(word.text)) return this.number([{ text: word.text }], word);
    const expression = parseArithmetic(this.expander.snapshot.script, word);
    return expression ? this.evaluate(expression) : this.unknown(word);
  }

  evaluate(expression: ArithmeticExpression): ShellFragment {
    if (this.depth >= deepest) return this.unknown(expression);
    this.depth++;
    const piece = this.compute(expression);
    this.depth--;
    return piece;
  }

  private compute(expression: ArithmeticExpression): ShellFragment {
    switch (expression.type) {
      case "ArithmeticGroup":
        return this.evaluate(expression.expression);
      case "ArithmeticWord":
        return this.number(this.operand(expression), expression);
      case "ArithmeticUnary":
        return this.unary(expression);
      case "ArithmeticBinary":
        return this.binary(expression);
      case "ArithmeticTernary": {
        const test = this.evaluate(expression.test);
        if (isUnknown(test)) return this.unknown(expression);
        const chosen = this.evaluate(test.text === "0" ? expression.alternate : expression.consequent);
        return test.doubt ? this.combine(",", test, chosen, expression) : chosen;
      }
      case "ArithmeticCommandExpansion":
        return this.unknown(expression);
    }
  }

  private operand(word: ArithmeticWord): readonly ShellFragment[] {
    const { expander } = this;
    if (word.parts) return unsplit(expander.segments(word.parts, quotings.double));
    const { value, pos, end } = word;
    if (textOf(expander.snapshot.script, word) !== value) return [this.unknown(word)];
    if (/^\$(?:\w+|[#?$!])$/.test(value)) {
      return unsplit(expander.segments([{ type: "SimpleExpansion", text: value, pos, end }], quotings.double));
    }
    if (!/^[A-Za-z_]\w*$/.test(value)) return [{ text: value }];
    const own = this.assigned.get(value);
    return own ? [own] : (expander.read(value).items[0]?.pieces ?? []);
  }

  private number(pieces: readonly ShellFragment[], node: Node): ShellFragment {
    const text = knownText(pieces);
    const number = text === undefined ? undefined : integerOf(text)?.toString();
    if (text !== undefined && number === undefined) return this.unknown(node);
    const piece = computed(number, this.expander.origin(node), pieces, "");
    const [first] = pieces;
    const isOneValue = first && isOpen(first) && keyOf(pieces) === keyOf([first]);
    return isOneValue ? pieceWith(piece, { symbol: first.symbol ?? first.text, fallback: first.fallback }) : piece;
  }

  private unary(expression: ArithmeticUnary): ShellFragment {
    const { operator, operand, prefix } = expression;
    const value = this.evaluate(operand);
    if (operator === "!") return this.combine("==", value, { text: "0" }, expression);
    if (operator === "~") return this.combine("^", value, { text: "-1" }, expression);
    if (operator.length === 1) return this.combine(operator, { text: "0" }, value, expression);
    const next = this.store(operand, this.combine(operator.charAt(0), value, { text: "1" }, expression));
    return prefix ? next : value;
  }

  private binary(expression: ArithmeticBinary): ShellFragment {
    const { operator, left, right } = expression;
    if (operator === "=") return this.store(left, this.evaluate(right));
    const first = this.evaluate(left);
    const settles = !first.doubt && operator === (first.text === "0" ? "&&" : "||");
    const second = settles ? first : this.evaluate(right);
    if (!assigning.test(operator)) return this.combine(operator, first, second, expression);
    return this.store(left, this.combine(operator.slice(0, -1), first, second, expression));
  }

  private store(target: ArithmeticExpression, value: ShellFragment): ShellFragment {
    if (target.type === "ArithmeticWord") this.assigned.set(target.value, value);
    return value;
  }

  private combine(operator: string, left: ShellFragment, right: ShellFragment, node: Node): ShellFragment {
    const isKnown = !isUnknown(left) && !isUnknown(right);
    const result = isKnown ? operations[operator]?.(BigInt(left.text), BigInt(right.text)) : undefined;
    const text = result === undefined ? undefined : BigInt.asIntN(64, BigInt(result)).toString();
    return computed(text, this.expander.origin(node), [left, { text: " " }, right], operator);
  }

  private unknown(node: Node): ShellFragment {
    const { snapshot } = this.expander;
    const text = textOf(snapshot.script, node);
    // In an expression, names need no `$`.
    return computed(
      undefined,
      this.expander.origin(node),
      [],
      identityOf(text.replace(/\b(?=[a-z_])/gi, "$"), snapshot),
    );
  }
}
