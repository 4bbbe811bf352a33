import type { FieldLookup } from "../../launch/python-observations";
import { childrenOf, hasDescendant, type PythonNode, type PythonTree, sameNode } from "../../syntax/python/tree";

/** One of the ways to read a field that may not be there. */
export interface LookupForm extends Pick<FieldLookup, "builtin" | "form"> {
  readonly node: PythonNode;
  readonly object: PythonNode;
  readonly field: string;
  readonly fallback?: PythonNode;
  /** The `try` or `with` that catches the error, and its body if that alone can take its place. */
  readonly handled?: { readonly statement: PythonNode; readonly body?: PythonNode };
}

export function lookupForms(tree: PythonTree): LookupForm[] {
  const { text } = tree.source;
  const statements = text.includes("AttributeError") ? [...tree.all("TryStatement"), ...tree.all("WithStatement")] : [];
  return [
    ...tree.all("CallExpression").flatMap((node) => builtinCall(tree, node) ?? dictionaryLookup(tree, node) ?? []),
    ...(/\bin\s+(?:vars\(|[\w.]+\.__dict__)/.test(text) ? tree.all("String") : []).flatMap(
      (name) => membership(tree, name) ?? [],
    ),
    ...statements.flatMap((node) => handledReads(tree, node)),
  ];
}

/** Undefined for a computed name, a private one, and text that cannot be a field's name. */
export function literalName(tree: PythonTree, node: PythonNode | undefined): string | undefined {
  return node?.name === "String" ? fieldOfLiteral(tree.text(node)) : undefined;
}

export function fieldOfLiteral(written: string): string | undefined {
  return /^[ru]?(["'])([A-Za-z][\w-]*)\1$/i.exec(written)?.[2];
}

function plainArguments(tree: PythonTree, node: PythonNode): readonly PythonNode[] {
  const call = tree.call(node);
  return call && !call.unpacks && call.keywords.size === 0 ? call.positional : [];
}

function builtinCall(tree: PythonTree, node: PythonNode): LookupForm | undefined {
  const builtin = node.firstChild?.name === "VariableName" ? tree.text(node.firstChild) : undefined;
  if (builtin !== "getattr" && builtin !== "hasattr") return undefined;
  if (builtin === "hasattr" && isAsserted(tree, node)) return undefined;
  const [object, name, fallback, excess] = plainArguments(tree, node);
  const field = literalName(tree, name);
  return object && field && !excess ? { builtin, form: builtin, node, object, field, fallback } : undefined;
}

/** An assertion hides nothing. */
function isAsserted(tree: PythonTree, test: PythonNode): boolean {
  const { parent } = test.parent?.name === "UnaryExpression" ? test.parent : test;
  const callee = parent?.name === "ArgList" ? tree.lastName(parent.prevSibling) : undefined;
  return parent?.name === "AssertStatement" || callee === "assertTrue" || callee === "assertFalse";
}

/** The `x` of `vars(x)` or `x.__dict__`. */
function objectOfDictionary(tree: PythonTree, node: PythonNode | null | undefined): PythonNode | undefined {
  if (node?.name === "MemberExpression" && tree.lastName(node) === "__dict__") return node.firstChild ?? undefined;
  const isVars = node?.name === "CallExpression" && node.firstChild && tree.text(node.firstChild) === "vars";
  return isVars ? plainArguments(tree, node)[0] : undefined;
}

function dictionaryLookup(tree: PythonTree, node: PythonNode): LookupForm | undefined {
  const callee = node.firstChild;
  const object = tree.lastName(callee) === "get" ? objectOfDictionary(tree, callee?.firstChild) : undefined;
  const [name, fallback, excess] = object ? plainArguments(tree, node) : [];
  const field = literalName(tree, name);
  return object && field && !excess ? { builtin: "getattr", form: "get", node, object, field, fallback } : undefined;
}

/** `"name" in vars(x)` */
function membership(tree: PythonTree, name: PythonNode): LookupForm | undefined {
  const node = name.parent;
  if (!node || name.nextSibling?.name !== "in" || isAsserted(tree, node)) return undefined;
  const [object, field] = [objectOfDictionary(tree, node.lastChild), literalName(tree, name)];
  return object && field ? { builtin: "hasattr", form: "in", node, object, field } : undefined;
}

/** Calls that raise no `AttributeError` of their own. */
const plainCalls = /^(?:int|float|str|bool|len|max|min|list|tuple|set|print)$/;

/** The attributes that a block reads, where nothing else in it can raise the `AttributeError` that is caught. */
function handledReads(tree: PythonTree, statement: PythonNode): LookupForm[] {
  const [body, handler, ...others] = statement.getChildren("Body");
  if (!body) return [];
  const head = tree.source.text.slice(...(handler ? [body.to, handler.from] : [statement.from, body.from]));
  if (!/^\s*(?:except\b|with\s+(?:contextlib\.)?suppress\()[^#]*\bAttributeError\b/.test(head)) return [];
  if (handler && hasDescendant(handler, ({ name }) => name === "RaiseStatement")) return [];
  const reads = readsIn(tree, body);
  if (new Set(reads.map(({ object }) => tree.text(object))).size !== 1) return [];
  const [only, next] = childrenOf(body).slice(1);
  const [instead, more] = handler ? childrenOf(handler).slice(1) : [];
  const isAlone = reads.length === 1 && !next && others.length === 0 && !head.includes(",");
  const handled = { statement, body: isAlone && only && !tree.text(only).includes("\n") ? only : undefined };
  return reads.map((read) => {
    // The same statement with another value is a fallback.
    const value = only && instead && !more && sameNode(only.lastChild, read.node) ? instead.lastChild : null;
    const lead = (whole: PythonNode, last: PythonNode): string => tree.source.text.slice(whole.from, last.from);
    const isFallback = value && only && instead && lead(only, read.node) === lead(instead, value);
    return { ...read, builtin: "getattr", form: "except", handled, fallback: isFallback ? value : undefined };
  });
}

type Read = Pick<LookupForm, "node" | "object" | "field">;

function readsIn(tree: PythonTree, body: PythonNode): Read[] {
  const reads: Read[] = [];
  let isPlain = true;
  body.cursor().iterate(({ name, node }) => {
    const object = node.firstChild;
    if (name === "CallExpression" && object) isPlain &&= plainCalls.test(tree.text(object));
    if (name === "TryStatement" || name === "ImportStatement") isPlain = false;
    const field = name === "MemberExpression" && node.lastChild?.name === "PropertyName" && tree.lastName(node);
    if (!field || !object) return isPlain;
    const isTarget = /^(?:AssignOp|UpdateOp|TypeDef)$/.test(node.nextSibling?.name ?? "");
    if (field.startsWith("_") && !isTarget) isPlain = false;
    else if (!isTarget) reads.push({ node, object, field });
    return false;
  });
  return isPlain ? reads : [];
}
