import { wordOf } from "../../launch/word";
import { summands } from "../../syntax/python/strings";
import { childrenOf, enclosing, itemsOf, type PythonNode, type PythonTree } from "../../syntax/python/tree";
import { unknownAt } from "../../text/substitute";
import { addItem, type Words } from "./words";

/** Something that is put into a variable. */
interface Write {
  readonly kind: "assign" | "extend" | "append";
  readonly value: PythonNode;
}

/** How many variables deep a list is followed. */
const mostDepth = 8;

export function isSequence({ name }: PythonNode): boolean {
  return name === "ArrayExpression" || name === "TupleExpression";
}

/** Follows lists through variables. Words of all branches are pooled, which does no harm to a check of their names. */
export class Lists {
  private writes: Map<string, Write[]> | undefined;

  constructor(private readonly tree: PythonTree) {}

  /** All the words that may be in an expression's value. */
  wordsIn(expression: PythonNode): Words {
    const result: Words = { words: [], glued: [] };
    this.add(expression, result, new Set(), 0);
    return result;
  }

  /** The same, with what the rest of its block adds to the variable that it is assigned to. */
  wordsGrownFrom(expression: PythonNode): Words {
    const result = this.wordsIn(expression);
    const statement = expression.parent;
    const target = statement?.name === "AssignStatement" ? statement.firstChild : null;
    if (!target) return result;
    const [key] = this.tree.variableKeys(target);
    const end = enclosing(expression, ({ name }) => name === "Body")?.to ?? Number.POSITIVE_INFINITY;
    for (const write of this.writesTo(key) ?? []) {
      if (write.value.from < expression.to) continue;
      if (write.kind === "assign" || write.value.from >= end) break;
      this.addWrite(write, result, new Set([key]), 0);
    }
    return result;
  }

  private add(expression: PythonNode, result: Words, seen: Set<string>, depth: number): void {
    const { tree } = this;
    for (const node of summands(tree, expression)) {
      const inner = depth < mostDepth ? this.sourcesOf(node, seen) : [];
      for (const write of inner) this.addWrite(write, result, seen, depth + 1);
      if (inner.length === 0) result.words.push(wordOf([unknownAt(tree.origin(node), "words")]));
    }
  }

  private addWrite({ kind, value }: Write, result: Words, seen: Set<string>, depth: number): void {
    if (kind === "append") addItem(this.tree, value, result);
    else this.add(value, result, seen, depth);
  }

  private sourcesOf(node: PythonNode, seen: Set<string>): readonly Write[] {
    const { tree } = this;
    const extend = (value: PythonNode | undefined): Write[] => (value ? [{ kind: "extend", value }] : []);
    if (isSequence(node)) {
      return itemsOf(node).flatMap(([value, unpacked]): Write[] =>
        value && !unpacked ? [{ kind: "append", value }] : extend(unpacked),
      );
    }
    if (node.name === "ConditionalExpression") {
      const [first, , , , second] = childrenOf(node);
      return [...extend(first), ...extend(second)];
    }
    const call = tree.call(node);
    if (call) return /^(?:list|tuple)$/.test(tree.text(call.callee)) ? extend(call.positional[0]) : [];
    const key = tree.lastName(node) && tree.variableKeys(node).find((each) => this.writesTo(each));
    if (!key || seen.has(key)) return [];
    seen.add(key);
    const earlier = (this.writesTo(key) ?? []).filter(({ value }) => value.to <= node.from || key.startsWith(" "));
    // An assignment in the reader's own block replaces all that came before it.
    const last = earlier.findLastIndex(({ kind, value }) => kind === "assign" && surelyPrecedes(value, node));
    return earlier.slice(Math.max(last, 0));
  }

  private writesTo(key: string): readonly Write[] | undefined {
    this.writes ??= writesIn(this.tree);
    return this.writes.get(key);
  }
}

function surelyPrecedes(value: PythonNode, reader: PythonNode): boolean {
  const block = value.parent?.parent;
  return value.to <= reader.from && reader.to <= (block?.to ?? 0);
}

function writesIn(tree: PythonTree): Map<string, Write[]> {
  const writes = new Map<string, Write[]>();
  const note = (target: PythonNode | null, kind: Write["kind"], value: PythonNode | null | undefined): void => {
    if (!target || !value || !tree.lastName(target)) return;
    const [key] = tree.variableKeys(target);
    if (!writes.get(key)?.push({ kind, value })) writes.set(key, [{ kind, value }]);
  };
  for (const node of tree.all("AssignStatement")) {
    if (!node.getChild(",")) note(node.firstChild, "assign", node.lastChild);
  }
  for (const node of tree.all("UpdateStatement")) note(node.firstChild, "extend", node.lastChild);
  for (const node of tree.all("CallExpression")) {
    const method = node.firstChild?.name === "MemberExpression" ? tree.lastName(node.firstChild) : undefined;
    if (method !== "append" && method !== "extend") continue;
    note(node.firstChild?.firstChild ?? null, method, tree.call(node)?.positional[0]);
  }
  for (const all of writes.values()) all.sort((a, b) => a.value.from - b.value.from);
  return writes;
}
