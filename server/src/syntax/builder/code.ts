import type { Span } from "../../text/place";
import type { Source } from "../../text/source";
import type { Scalar, Text } from "./values";

// Python and JavaScript both become this, so that one evaluator follows the commands that either builds.

export interface Expression extends Span {
  /** What `parts` holds is said beside each kind. A pattern is a `name`, `member`, `list`, `table` or `default`. */
  readonly kind:
    | "literal"
    | "name"
    | "template" // what is joined, each as text
    | "operator" // the operands of `name`; for `?:`, the test and both answers
    | "list" // items and spreads
    | "table" // pairs and spreads
    | "pair" // key, value
    | "spread" // what is spread
    | "member" // object, key; `name` is `?.` where a missing object is no fault
    | "call" // callee, then arguments, spreads and keywords
    | "keyword" // the value of the argument `name`
    | "function"
    | "assign" // pattern, value; `name` is `declare`, `=`, or the operator of `+=` and its like
    | "default" // pattern, value
    | "shown" // what a piece of JSX displays or passes on
    | "unknown"; // whatever expressions it has in it
  readonly parts: readonly Expression[];
  readonly name?: string;
  readonly value?: Text | Scalar;
  readonly routine?: Routine;
  /** `a.b.c` for a chain of plain names; of any other member, its last name after a dot. */
  readonly dotted: string;
  /** An outline has found a flag or an entry point in this literal. */
  isTelling: boolean;
}

export interface Statement extends Span {
  readonly kind:
    | "expression"
    | "if" // the test; a block for each answer
    | "switch" // the subject, then a label for each block, with `unknown` named `default` for the default
    | "each" // pattern, collection; the body
    | "loop" // any other loop: its head; the body
    | "block"
    | "maybe" // a block that may or may not run, such as an exception's handler
    | "return"
    | "throw"
    | "break"
    | "continue";
  readonly parts: readonly Expression[];
  readonly blocks: readonly (readonly Statement[])[];
}

/** A function, a class's body or the whole file. */
export interface Routine extends Span {
  readonly name?: string;
  readonly parameters: readonly Expression[];
  readonly body: readonly Statement[];
  /** A class's attributes and methods are its variables, named `self.x`. */
  readonly isClass?: boolean;
}

export interface Code {
  readonly isPython: boolean;
  readonly source: Source;
  readonly top: Routine;
  /** Where the parser met text that it could not read. */
  readonly faults: readonly number[];
}

const noParts: readonly Expression[] = [];

export function expression(
  kind: Expression["kind"],
  { start, end }: Span,
  parts: readonly Expression[] = [],
  name?: string,
): Expression {
  const key = kind === "member" ? parts[1]?.value : undefined;
  const dotted = key?.kind === "text" ? `${dottedName(parts[0])}.${key.text}` : kind === "name" ? (name ?? "") : "";
  // With the same fields in each kind, the evaluator reads them much faster.
  return { kind, start, end, parts, name, value: undefined, routine: undefined, dotted, isTelling: false };
}

export function literal({ start, end }: Span, value: Text | Scalar): Expression {
  return {
    kind: "literal",
    start,
    end,
    parts: noParts,
    name: undefined,
    value,
    routine: undefined,
    dotted: "",
    isTelling: false,
  };
}

export function functionOf(routine: Routine): Expression {
  const { start, end } = routine;
  return {
    kind: "function",
    start,
    end,
    parts: noParts,
    name: undefined,
    value: undefined,
    routine,
    dotted: "",
    isTelling: false,
  };
}

export function statement(
  kind: Statement["kind"],
  { start, end }: Span,
  parts: readonly Expression[] = [],
  blocks: Statement["blocks"] = [],
): Statement {
  return { kind, start, end, parts, blocks };
}

export function named(span: Span, name: string): Expression {
  return expression("name", span, noParts, name);
}

/** `name` is `declare`, `=`, or the operator of `+=` and its like. */
export function assigning(span: Span, pattern: Expression, value: Expression, name: string): Statement {
  return statement("expression", span, [expression("assign", span, [pattern, value], name)]);
}

export function declaration(span: Span, name: string, value: Expression): Statement {
  return assigning(span, named(span, name), value, "declare");
}

/** A handler that does so changes nothing for the code after it. */
export function leavesAtEnd(block: readonly Statement[]): boolean {
  const kind = block.at(-1)?.kind;
  return kind === "return" || kind === "throw";
}

/** A parser's node. */
interface Node {
  readonly from: number;
  readonly to: number;
}

export function spanOf({ from, to }: Node): Span {
  return { start: from, end: to };
}

/** From the first to the last, or the parent's if there are none. */
export function spanAcross(nodes: readonly Node[], parent: Node): Span {
  return { start: nodes[0]?.from ?? parent.from, end: nodes.at(-1)?.to ?? parent.to };
}

export function covers(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export function dottedName(node: Expression | undefined): string {
  return node?.dotted ?? "";
}

export function lastName(name: string): string {
  return name.slice(name.lastIndexOf(".") + 1);
}

const mentioning =
  /^(?:p?print\w*|log|debug|info|warn(?:ing)?|error|exception|critical|echo|len|add_argument|expect|to(?:Be|Equal|StrictEqual|Contain|Match|Have)\w*|(?:assert|raises|skip|fail)\w*|\w*(?:Error|Exception))$/;

/** Calls that talk about what they are given, and neither run nor change it. */
export function onlyMentions(call: Expression): boolean {
  const name = dottedName(call.parts[0]);
  return name.startsWith("assert.") || mentioning.test(lastName(name));
}

export function isOptional(node: Expression | undefined): boolean {
  return (node?.kind === "member" || node?.kind === "call") && (node.name === "?." || isOptional(node.parts[0]));
}
