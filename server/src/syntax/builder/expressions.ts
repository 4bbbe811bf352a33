import type { Span } from "../../text/place";
import { evaluateCall } from "./calls";
import { dottedName, type Expression, isOptional } from "./code";
import { evaluateItems, evaluateWrittenTable } from "./collections";
import { memberOf, mergeInto, setMember, spoil } from "./members";
import { add, areEqual, arithmetic, contains, isLess, isTruthy, itemsOf, joinTexts, piecesOf } from "./operators";
import { deadEnd } from "./questions";
import type { Run } from "./run";
import { formatted } from "./strings";
import {
  isNull,
  listOf,
  missing,
  nothing,
  plain,
  primitive,
  readAt,
  type Scope,
  scalar,
  seedOf,
  type Table,
  textOf,
  unknownOf,
  type Value,
  withFallback,
} from "./values";

export function evaluate(run: Run, node: Expression | undefined): Value {
  if (!node) return nothing;
  run.step();
  // Each kind has a function of its own, since a closure here would cost every call an allocation.
  switch (node.kind) {
    case "literal":
      return node.isTelling ? tellingLiteral(run, node) : (node.value ?? nothing);
    case "name":
      return variable(run, node);
    case "member":
      return member(run, node);
    case "operator":
      return operate(run, node);
    case "call":
      return evaluateCall(run, node);
    case "assign":
      return update(run, node);
    case "template":
      return template(run, node);
    case "list":
      return list(run, node);
    case "table":
      return evaluateWrittenTable(run, node);
    case "function":
      return node.routine ? { kind: "function", routine: node.routine, scope: run.scope } : nothing;
    default:
      return unfollowed(run, node);
  }
}

function tellingLiteral(run: Run, node: Expression): Value {
  run.runner.evaluated.add(node);
  const seeded = run.outline.seeds.get(node);
  return seeded ? run.commands.made(seeded) : (node.value ?? nothing);
}

function member(run: Run, node: Expression): Value {
  const { parts } = node;
  const object = evaluate(run, parts[0]);
  if (isNull(object) && isOptional(node)) return nothing;
  const value = memberOf(run, object, evaluate(run, parts[1]), node, dottedName(parts[0]));
  if (value === missing && run.isPython) throw deadEnd;
  return value;
}

function template(run: Run, node: Expression): Value {
  const values = node.parts.map((part) => evaluate(run, part));
  const spans = node.parts.map((part) => (part.kind === "literal" ? part : withBraces(run, part)));
  return joinTexts(run, values, node, spans);
}

function list(run: Run, { parts }: Expression): Value {
  const { items, sources } = evaluateItems(run, parts);
  const made = listOf(items);
  if (seedOf(made) === undefined) return made;
  return run.commands.made(
    made,
    sources.filter((source) => source.kind === "text" || !items.includes(source)),
  );
}

function unfollowed(run: Run, node: Expression): Value {
  for (const part of node.parts) {
    if (node.kind !== "shown") spoil(run, evaluate(run, part), node);
    else if (run.outline.carries(run.outline.summaryOf(part), run.scope.routine))
      run.commands.handOver(evaluate(run, part), "shown");
  }
  return run.unknown(node);
}

/** A field of a template is shown as it is written. */
function withBraces(run: Run, { start, end }: Span): Span {
  const { text } = run.outline.code.source;
  const isBare = text[start - 1] === "{" && text[end] === "}";
  return isBare ? { start: start - (run.isPython ? 1 : 2), end: end + 1 } : { start, end };
}

function variable(run: Run, node: Expression): Value {
  const name = node.name ?? "";
  run.runner.audit?.read(node);
  const value = run.scope.get(name);
  if (!value) return unknownOf(name, node);
  return readAt(value, node);
}

function operate(run: Run, node: Expression): Value {
  const { name = "", parts } = node;
  const first = parts[0] ?? node;
  const second = parts[1] ?? node;
  const left = evaluate(run, parts[0]);
  switch (name) {
    case "?:":
      return evaluate(run, isTruthy(run, left, first) ? second : parts[2]);
    case "&&":
      if (isTruthy(run, left, first)) return evaluate(run, second);
      return left.kind === "unknown" ? scalar(false) : left;
    case "||":
    case "??": {
      const fallback = second.value;
      const isDefault =
        fallback?.kind === "text" ? /^[^\s-]\S*$/.test(fallback.text) : typeof fallback?.value === "number";
      // An empty default says nothing of what is given.
      if (left.kind === "unknown" && fallback?.kind === "text" && fallback.text === "") return left;
      if (left.kind === "unknown" && isDefault) return withFallback(left, left.fallback ?? fallback);
      const isGiven = name === "||" ? isTruthy(run, left, first) : !areEqual(run, left, nothing, first);
      return isGiven ? left : evaluate(run, second);
    }
    case "!":
      return scalar(!isTruthy(run, left, first));
    case "typeof": {
      const type = left.kind === "scalar" ? (left.value === null ? "undefined" : typeof left.value) : left.kind;
      if (left.kind === "unknown" && left.isEntry) return plain("string");
      if (left.kind === "unknown") return unknownOf(`typeof ${left.symbol}`, node);
      return plain(type === "text" ? "string" : type === "list" || type === "table" ? "object" : type);
    }
    case "+":
    case "adjacent":
      return add(run, operandsAfter(run, left, node), parts, node, name === "adjacent");
  }
  const right = evaluate(run, parts[1]);
  if (name === "==") return scalar(areEqual(run, left, right, node));
  if (name === "in" && right.kind === "table" && !right.isOpen && primitive(left) !== undefined) {
    return scalar(memberOf(run, right, left, node, dottedName(second)) !== missing);
  }
  if (name === "in") return scalar(contains(run, right, left, node));
  if (name === "<" || name === ">=") return scalar(isLess(run, left, right, node) === (name === "<"));
  if (name === ">" || name === "<=") return scalar(isLess(run, right, left, node) === (name === ">"));
  if (name === "%" && left.kind === "text") {
    return formatted(
      run,
      left,
      /%(?:\((\w+)\))?[-\d.]*[sdifr]/g,
      right.kind === "list" ? right.items : [right],
      right,
      node,
    );
  }
  if (name === "|" && left.kind === "table") {
    const table: Table = { ...left, entries: new Map(left.entries) };
    mergeInto(run, table, right, node);
    return table;
  }
  return arithmetic(run, name, left, right, node);
}

function operandsAfter(run: Run, first: Value, { parts }: Expression): Value[] {
  return parts.map((part, index) => (index === 0 ? first : evaluate(run, part)));
}

function update(run: Run, node: Expression): Value {
  const target = node.parts[0] ?? node;
  const given = node.parts[1] ?? node;
  const { name = "=" } = node;
  if (name === "=" || name === "declare") {
    const value = evaluate(run, node.parts[1]);
    assign(run, target, value, name);
    return value;
  }
  const old = evaluate(run, target);
  const operand = evaluate(run, node.parts[1]);
  let value = old;
  if (name === "+" && old.kind === "list" && run.isPython) {
    old.items.push(...itemsOf(run, operand, given));
    run.commands.made(old, [operand]);
  } else
    value = name === "+" ? add(run, [old, operand], [target, given], node) : arithmetic(run, name, old, operand, node);
  assign(run, target, value, "=");
  return value;
}

/** An undefined value is an argument that was left out. */
export function assign(run: Run, pattern: Expression, value: Value | undefined, how: "=" | "declare"): void {
  const { kind, name } = pattern;
  if (kind !== "name" || !name) {
    takeApart(run, pattern, value, how);
    return;
  }
  const owner = run.outline.ownerOf(name, run.scope.routine);
  let scope: Scope = how === "declare" ? run.scope : (run.scope.holding(name) ?? run.scope);
  while (scope.routine !== owner && scope.parent) scope = scope.parent;
  scope.variables.set(name, value ?? nothing);
  run.runner.audit?.holds(name, owner, value ?? nothing);
}

function takeApart(run: Run, pattern: Expression, value: Value | undefined, how: "=" | "declare"): void {
  const { 0: first, 1: second } = pattern.parts;
  const given = value ?? nothing;
  if (pattern.kind === "member") setMember(run, evaluate(run, first), evaluate(run, second), given, pattern);
  else if (pattern.kind === "default" && first) {
    const isLeftOut = !value || (!run.isPython && isNull(value));
    const fallback = typeof primitive(second?.value) === "boolean" || isNull(second?.value) ? undefined : second?.value;
    assign(
      run,
      first,
      isLeftOut ? evaluate(run, second) : given.kind === "unknown" ? withFallback(given, fallback) : given,
      how,
    );
  } else if (pattern.kind === "list") {
    const isPlain = !pattern.parts.some(({ kind }) => kind === "spread");
    for (const [index, part] of pattern.parts.entries()) {
      assign(run, part, isPlain ? memberOf(run, given, scalar(index), part) : run.unknown(part), how);
    }
  } else if (pattern.kind === "table") {
    const taken = new Set<string>();
    for (const part of pattern.parts) {
      const { 0: key, 1: target } = part.parts;
      if (part.kind === "pair" && key && target) {
        const name = evaluate(run, key);
        taken.add(textOf(piecesOf(run, name, key)).text);
        assign(run, target, memberOf(run, given, name, key), how);
      } else {
        const rest = given.kind === "table" ? [...given.entries].filter(([name]) => !taken.has(name)) : [];
        assign(run, part, given.kind === "table" ? { ...given, entries: new Map(rest) } : run.unknown(part), how);
      }
    }
  } else if (pattern.kind === "spread" && first) assign(run, first, value, how);
  else for (const part of pattern.parts) assign(run, part, run.unknown(part), how);
}
