import type { LaunchContext, Program } from "../../launch/launch";
import type { Expression, FieldLookup } from "../../launch/python-observations";
import {
  childrenOf,
  enclosing,
  hasDescendant,
  isStatement,
  type PythonNode,
  type PythonTree,
  sameNode,
} from "../../syntax/python/tree";
import { fragmentsAt, type Origin, originOf, placeIn } from "../../text/source";
import type { ReadContext } from "../context";
import { literalName, lookupForms } from "./lookup-forms";
import { isInOwnPackage } from "./own-package";

const classes: ReadonlyMap<string | undefined, Program> = new Map([
  ["ServerArgs", "server"],
  ["RouterArgs", "router"],
]);

/** Notes each lookup of a field by a literal name, and whose arguments its object holds. */
export function readFieldLookups(tree: PythonTree, { release }: LaunchContext, context: ReadContext): void {
  const forms = lookupForms(tree);
  if (forms.length === 0) return;
  const declared = declaredOwners(tree);
  const parsed = parsedArguments(tree);
  const assigned = assignedFields(tree);
  const isDiffusion = usesDiffusionArguments(tree, context);
  const inOwnPackage = isInOwnPackage(context.file, context.workspace);
  for (const { node, object, field, fallback, builtin, form, handled } of forms) {
    const made = ownerOf(tree, object, field, declared);
    const owner = made ?? parsed.get(tree.text(object));
    const isForeign = isDiffusion && owner === "server";
    const replaced = handled?.statement ?? node;
    const origin = handled
      ? originOf(tree.source, replaced.from, replaced.from + tree.text(replaced).trimEnd().length)
      : tree.origin(node);
    const { text } = tree.source;
    context.reading.observations.push({
      kind: "field-lookup",
      builtin,
      form,
      call: origin,
      around: handled?.body && [text.slice(handled.body.from, node.from), text.slice(node.to, handled.body.to)],
      place: placeIn(tree.source, node.from, node.to),
      owner: isForeign ? undefined : owner,
      isNamespace: !made,
      inOwnPackage: inOwnPackage && !isForeign,
      object: expressionOf(tree, object, /^(?:VariableName|(?:Member|Call|Parenthesized)Expression)$/),
      field,
      fallback: fallback
        ? expressionOf(tree, fallback, /^(?!NamedExpression|YieldExpression)/)
        : form === "get"
          ? { text: "None", pure: true }
          : undefined,
      room: roomAt(node),
      isTested: isTested(node),
      rewritable:
        (!handled || handled.body !== undefined) &&
        !hasDescendant(replaced, (inner) => inner.name === "Comment") &&
        fragmentsAt(origin, undefined).every(({ doubt, usedAt }) => !doubt && !usedAt),
      assigned: assigned.has(field),
      guard: builtin === "hasattr" ? guardOf(tree, node) : undefined,
      reads: builtin === "hasattr" && owner ? readsNear(tree, node, `${tree.text(object)}.${field}`) : [],
      release,
    });
  }
}

/** The names given to what a parser returns once `add_cli_args` has filled it. Functions pass them on under the same. */
function parsedArguments(tree: PythonTree): Map<string, Program> {
  const names = new Map<string, Program>();
  if (!tree.source.text.includes("add_cli_args")) return names;
  const filled = tree.all("CallExpression").flatMap((node) => {
    const call = tree.lastName(node.firstChild) === "add_cli_args" ? tree.call(node) : undefined;
    if (!call) return [];
    const owner = classes.get(tree.lastName(call.callee.firstChild));
    const [parser, option] = call.positional;
    const maker = tree.lastName(enclosing(node, ({ name }) => name === "FunctionDefinition")?.getChild("VariableName"));
    // Options give the fields a prefix.
    return owner && parser && !option && call.keywords.size === 0 ? [{ owner, parser: tree.text(parser), maker }] : [];
  });
  for (const node of tree.all("CallExpression")) {
    const callee = node.firstChild ? tree.text(node.firstChild) : "";
    const parser = /^(.*)\.parse_(?:known_)?args$/.exec(callee)?.[1];
    const from = filled.find((each) => each.parser === parser || `${each.maker}()` === parser || each.maker === callee);
    const target = node.parent?.name === "AssignStatement" ? node.parent.firstChild : null;
    const name = target ? tree.text(target) : "args";
    if (from && (parser || (target && name === "args"))) names.set(name, from.owner);
  }
  return names;
}

/** SGLang's diffusion runtime has a `ServerArgs` of its own, with other fields. */
function usesDiffusionArguments(tree: PythonTree, { file, workspace }: ReadContext): boolean {
  const imports = tree.all("ImportStatement").map((node) => tree.text(node));
  const ofArguments = imports.filter((text) => /server_args|ServerArgs/.test(text));
  if (ofArguments.some((text) => text.includes("multimodal_gen"))) return true;
  if (ofArguments.some((text) => text.includes("sglang.srt"))) return false;
  const isInPackage = file.slice(workspace.root.lastIndexOf("/")).includes("/multimodal_gen/");
  return isInPackage || imports.some((text) => text.includes("multimodal_gen"));
}

/** `ServerArgs(…)`, `ServerArgs.from_cli_args(…)`, `get_global_server_args()` and the like. */
function ownerMadeBy(tree: PythonTree, node: PythonNode | null): Program | undefined {
  const callee = node?.name === "CallExpression" ? node.firstChild : null;
  const name = tree.lastName(callee) ?? "";
  if (/^(?:prepare|get|get_global)_server_args$/.test(name)) return "server";
  return classes.get(name === "from_cli_args" ? tree.lastName(callee?.firstChild) : name);
}

/** The variables and attributes that an annotation or a constructor shows to be launch arguments. */
function declaredOwners(tree: PythonTree): Map<string, Program> {
  const owners = new Map<string, Program>();
  for (const annotation of tree.all("TypeDef")) {
    const type = /^:\s*["']?(?:Optional\[["']?)?(?:\w+\.)*(\w+)["'\]]*(?:\s*\|\s*None["']?)?$/.exec(
      tree.text(annotation),
    );
    const owner = classes.get(type?.[1]);
    if (owner && annotation.prevSibling) owners.set(tree.variableKeys(annotation.prevSibling)[0], owner);
  }
  for (const { firstChild: target, lastChild: value } of tree.all("AssignStatement")) {
    if (!target || !value) continue;
    const copied =
      owners.size > 0 && value.name === "VariableName" ? owners.get(tree.variableKeys(value)[0]) : undefined;
    const owner = copied ?? ownerMadeBy(tree, value);
    if (owner && target.nextSibling?.name !== ",") owners.set(tree.variableKeys(target)[0], owner);
  }
  return owners;
}

function ownerOf(
  tree: PythonTree,
  object: PythonNode,
  field: string,
  declared: ReadonlyMap<string, Program>,
): Program | undefined {
  const name = tree.lastName(object)?.replace(/^_+/, "");
  if (name === "server_args") return "server";
  if (name === "router_args") return "router";
  const [own, global] = tree.variableKeys(object);
  const owner = declared.get(own) ?? declared.get(global);
  return owner ?? (name === "args" && /^(?:sglang|router)_/.test(field) ? "trainer" : ownerMadeBy(tree, object));
}

function assignedFields(tree: PythonTree): Set<string | undefined> {
  const targets = tree.all("AssignStatement").map((node) => node.firstChild);
  const fields = targets.flatMap((node) => (node?.name === "MemberExpression" ? [tree.lastName(node)] : []));
  for (const node of tree.all("CallExpression")) {
    const name = tree.lastName(node.firstChild) === "setattr" ? tree.call(node)?.positional[1] : undefined;
    if (name) fields.push(literalName(tree, name));
    const flags = tree.lastName(node.firstChild) === "add_argument" ? tree.call(node)?.positional : undefined;
    for (const flag of flags ?? [])
      fields.push(
        tree
          .text(flag)
          .replace(/^["']-*|["']$/g, "")
          .replaceAll("-", "_"),
      );
  }
  return new Set(fields);
}

function isPure(node: PythonNode): boolean {
  return !hasDescendant(node, ({ name }) => /^(?:Call|Await|Yield|Named)Expression$/.test(name));
}

function expressionOf(tree: PythonTree, node: PythonNode, standsAlone: RegExp): Expression {
  const text = tree.text(node);
  const needsParentheses = !standsAlone.test(node.name) || (text.includes("\n") && !/^[([{]/.test(text));
  return { text: needsParentheses ? `(${text})` : text, pure: isPure(node) };
}

function isLogical(node: PythonNode): boolean {
  return node.name === "BinaryExpression" && (node.getChild("and") ?? node.getChild("or")) !== null;
}

function isTested(node: PythonNode): boolean {
  const { parent, prevSibling, nextSibling } = node;
  if (!parent) return false;
  if (/^(?:if|elif|while|assert)$/.test(prevSibling?.name ?? "") || nextSibling?.name === "or") return true;
  if (parent.name === "UnaryExpression") return prevSibling?.name === "not";
  return (parent.name === "ParenthesizedExpression" || isLogical(parent)) && isTested(parent);
}

function roomAt(node: PythonNode): FieldLookup["room"] {
  const { parent, prevSibling } = node;
  if (!parent || /^\*+$/.test(prevSibling?.name ?? "")) return "atom";
  const holdsAny = /^(?:ArgList|(?:Parenthesized|Array|Tuple|Dictionary|Set)Expression)$|Statement$/.test(parent.name);
  if (holdsAny) return parent.name === "ArgList" && parent.getChild("for") ? "comparison" : "any";
  const isLoose = /^Conditional|Comprehension/.test(parent.name) || isLogical(parent);
  return isLoose || (parent.name === "UnaryExpression" && prevSibling?.name === "not") ? "comparison" : "atom";
}

/** `hasattr(…) and ` or ` if hasattr(…) else other`, where nothing is lost with it. */
function guardOf(tree: PythonTree, test: PythonNode): Origin | undefined {
  const { parent } = test;
  if (!parent || parent.getChild("Comment")) return undefined;
  const [first, operator, third, , other] = childrenOf(parent);
  if (!first || !third) return undefined;
  if (parent.name === "ConditionalExpression" && sameNode(third, test) && other) {
    return originOf(tree.source, first.to, other.to);
  }
  if (parent.name !== "BinaryExpression" || operator?.name !== "and") return undefined;
  if (sameNode(first, test)) return originOf(tree.source, test.from, third.from);
  // At the end of a chain the test is also the chain's value, so it can only go when more follows.
  return parent.nextSibling?.name === "and" ? originOf(tree.source, first.to, test.to) : undefined;
}

function readsNear(tree: PythonTree, test: PythonNode, access: string): Origin[] {
  const reads: Origin[] = [];
  enclosing(test, isStatement)
    ?.cursor()
    .iterate((inner) => {
      const isAccess = inner.name === "MemberExpression" && inner.to - inner.from === access.length;
      const name = isAccess && tree.text(inner.node) === access ? inner.node.lastChild : null;
      if (name) reads.push(tree.origin(name));
    });
  return reads;
}
