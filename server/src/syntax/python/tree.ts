import type { SyntaxNode } from "@lezer/common";
import { checkOpenBrackets, tooDeep, withinNesting } from "../../text/limits";
import type { Span } from "../../text/place";
import { maskedText, type Origin, originOf, type Source } from "../../text/source";
import { stringOrComment } from "./lexical";
import { unwantedStatements, type Wanted } from "./statements";

export type PythonNode = SyntaxNode;

export interface Call {
  readonly callee: PythonNode;
  /** Without those that are unpacked with `*`. */
  readonly positional: readonly PythonNode[];
  readonly keywords: ReadonlyMap<string, PythonNode>;
  readonly unpacks: boolean;
}

/** Building the parser's tables takes a third as long as starting Node, so it waits for the first Python text. */
function loadParser(): typeof import("@lezer/python").parser {
  return (require("@lezer/python") as typeof import("@lezer/python")).parser;
}

/** Parsed Python. The parser marks some valid code as faulty, so its faults are counted and otherwise ignored. */
export class PythonTree {
  readonly top: PythonNode;
  readonly faultOffsets: number[] = [];
  /** The runs of statements that were left out. */
  readonly skipped: readonly Span[];
  private readonly byKind = new Map<string, PythonNode[]>();

  /** Only nodes of the given kinds can be asked for later. Statements that are not `wanted` may be left out. */
  constructor(
    readonly source: Source,
    kinds: readonly string[],
    wanted?: Wanted,
  ) {
    for (const kind of kinds) this.byKind.set(kind, []);
    const text = maskedText(source);
    checkOpenBrackets(text);
    if (hasEndlessOperators(text)) throw tooDeep();
    this.skipped = wanted ? unwantedStatements(text, wanted).filter(({ start, end }) => end - start >= 3) : [];
    this.top = withinNesting(() => parseWithout(text, this.skipped));
    const cursor = this.top.cursor();
    while (cursor.next()) {
      if (cursor.type.isError) this.faultOffsets.push(cursor.from);
      else this.byKind.get(cursor.name)?.push(cursor.node);
    }
  }

  all(kind: string): readonly PythonNode[] {
    return this.byKind.get(kind) ?? [];
  }

  text(node: PythonNode): string {
    return this.source.text.slice(node.from, node.to);
  }

  origin(node: PythonNode): Origin {
    return originOf(this.source, node.from, node.to);
  }

  /** The last name of `a` or `a.b.c`. */
  lastName(node: PythonNode | null | undefined): string | undefined {
    const last = node?.name === "MemberExpression" ? node.lastChild : node;
    return last?.name === "VariableName" || last?.name === "PropertyName" ? this.text(last) : undefined;
  }

  /** Where a variable is looked for: its own function (an attribute's class), and then the module. */
  variableKeys(node: PythonNode): [own: string, global: string] {
    const isAttribute = node.name !== "VariableName";
    const scope = enclosing(
      node,
      ({ name }) => name === "ClassDefinition" || (!isAttribute && name.endsWith("Definition")),
    );
    return [`${scope?.from ?? ""} ${this.text(node)}`, ` ${this.text(node)}`];
  }

  call(node: PythonNode): Call | undefined {
    const { firstChild: callee, lastChild: list } = node;
    if (node.name !== "CallExpression" || !callee || list?.lastChild?.name !== ")") return undefined;
    const positional: PythonNode[] = [];
    const keywords = new Map<string, PythonNode>();
    let unpacks = false;
    for (const [first, second, third] of itemsOf(list)) {
      if (first && !second) positional.push(first);
      else if (first && second && third && this.text(second) === "=") keywords.set(this.text(first), third);
      else unpacks = true;
    }
    return { callee, positional, keywords, unpacks };
  }
}

/** Each of a row of signs nests the rest, and Python's own parser gives up long before this many. */
function hasEndlessOperators(text: string): boolean {
  const isAmong = (pattern: RegExp): boolean => {
    for (const { 1: signs = "" } of text.matchAll(pattern)) if (signs.length > 10_000) return true;
    return false;
  };
  const row = "([-+~<>]{100,})";
  return isAmong(new RegExp(row, "g")) && isAmong(new RegExp(`${stringOrComment}|${row}`, "g"));
}

/** Each run of statements is read as `0`, so that all other nodes are where a whole parse has them. */
function parseWithout(text: string, runs: readonly Span[]): PythonNode {
  const ranges: { from: number; to: number }[] = [];
  let [shown, from] = ["", 0];
  for (const { start, end } of runs) {
    shown += text.slice(shown.length, start) + "0".padEnd(end - start);
    ranges.push({ from, to: start + 2 });
    from = end - 1;
  }
  ranges.push({ from, to: text.length });
  return loadParser().parse(shown + text.slice(shown.length), [], ranges).topNode;
}

export function childrenOf(node: PythonNode): PythonNode[] {
  const children: PythonNode[] = [];
  for (let child = node.firstChild; child; child = child.nextSibling) {
    if (child.name !== "Comment") children.push(child);
  }
  return children;
}

/** What stands between the commas of a list, a tuple, a dict or a call. */
export function itemsOf(node: PythonNode): PythonNode[][] {
  const items: PythonNode[][] = [[]];
  // The commas of `f(x for k, v in pairs)` part no arguments.
  let isGenerator = false;
  for (const child of childrenOf(node)) {
    isGenerator ||= child.name === "for";
    if (child.name === "," && !isGenerator) items.push([]);
    else if (!/^[()[\]{}]$/.test(child.name)) items.at(-1)?.push(child);
  }
  return items.filter((item) => item.length > 0);
}

export function sameNode(a: PythonNode | null | undefined, b: PythonNode): boolean {
  return a?.from === b.from && a.to === b.to && a.name === b.name;
}

export function enclosing(node: PythonNode, accepts: (ancestor: PythonNode) => boolean): PythonNode | undefined {
  let ancestor = node.parent;
  while (ancestor && !accepts(ancestor)) ancestor = ancestor.parent;
  return ancestor ?? undefined;
}

export function isStatement(node: PythonNode): boolean {
  return node.name.endsWith("Statement") || node.name.endsWith("Definition");
}

export function hasDescendant(node: PythonNode, accepts: (inner: { readonly name: string }) => boolean): boolean {
  let found = false;
  node.cursor().iterate((inner) => {
    found ||= accepts(inner);
    return !found;
  });
  return found;
}
