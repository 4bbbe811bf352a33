import { type BranchPath, Lazy, type Predicate } from "../../branches/paths";
import { always, and, never } from "../../branches/predicate";
import { cached } from "../../text/cached";
import { isUnknown, type Origin } from "../../text/source";
import { Arithmetic, namesAssignedBy } from "./arithmetic";
import { literalPart, type Part } from "./braces";
import { Expander } from "./expander";
import { unsplit } from "./fields";
import { assignsInOperand, namesExpression, noteIfExpression } from "./indirect-effects";
import { quotings } from "./literal";
import type { State } from "./state";
import {
  type ArithmeticExpression,
  type ArrayValue,
  type Assignment,
  type Command,
  type SyntaxNode,
  type Word,
  walk,
} from "./syntax";
import {
  asStringValue,
  type Item,
  isOpen,
  joined,
  pieceWith,
  type ShellFragment,
  scalar,
  unknownValue,
  unset,
  type Value,
  withKey,
} from "./value";

/** `whole` is the text to delete if the assignment is to go. */
export function assign(state: State, assignment: Assignment, whole: Origin): void {
  const { value, index, append, pos } = assignment;
  const name = state.references.get(assignment.name) ?? assignment.name;
  const { variables, guard } = state;
  const snapshot = state.snapshot();
  const definition = { name: state.site({ pos, end: pos + assignment.name.length }), value: state.site(value), whole };
  const at = (path: BranchPath): Expander => new Expander(snapshot, path);
  const lost = (): Value => unknownValue(name, `${name}@${snapshot.time}`);
  state.passMark(name, state.text(assignment));
  noteIfExpression(state, assignment);
  if (name === "IFS" && !state.frames[0]?.locals.has(name) && !/^\$'(?: |\\[nt])+'$/.test(state.text(value)))
    state.doubt(assignment);
  if (state.exportsAll) state.setExported(name, true);
  if (index || value.type === "ArrayValue") startArray(state, name);
  if (value.type === "ArrayValue") {
    const fieldsOf = sharedFields();
    const elements = (path: BranchPath): Value => arrayValue(at(path), name, value, !append, fieldsOf) ?? lost();
    if (append) variables.append(name, guard, elements);
    else variables.set(name, guard, elements);
  } else if (index) {
    variables.append(name, guard, (path) => {
      const key = keyIn(at(path), name, index);
      const items = [{ key, pieces: asStringValue(at(path).text(value), snapshot) }];
      return key === undefined ? lost() : { items, isArray: !append };
    });
  } else {
    // `A="$A more"` is an append, which keeps a long run of them flat.
    const more = append ? undefined : afterOwnValue(value, name);
    const text = (path: BranchPath): Value => {
      const pieces = more ? unsplit(at(path).segments(more, quotings.bare)) : at(path).text(value);
      return { items: [{ key: "0", pieces: asStringValue(pieces, snapshot) }], definition };
    };
    if (append || more) variables.append(name, guard, text);
    else variables.set(name, guard, text);
  }
}

/** An array cannot come from the environment, so one that the script builds starts empty. */
function startArray(state: State, name: string): void {
  if (!state.hasUnreadCode) state.variables.startEmpty(name);
}

function afterOwnValue(value: Word, name: string): Part[] | undefined {
  // A word's parts are only parsed once they are asked for, and most values never are.
  if (!value.text.includes(name)) return undefined;
  const isOwn = (part: Part | undefined): boolean => part?.text === `$${name}` || part?.text === `\${${name}}`;
  const [first, ...rest] = value.parts ?? [];
  if (isOwn(first)) return rest;
  if (first?.type !== "DoubleQuoted" || !isOwn(first.parts[0])) return undefined;
  return [{ ...first, parts: first.parts.slice(1) }, ...rest];
}

function keyIn(expander: Expander, name: string, index: Word): string | undefined {
  const isAssociative = expander.snapshot.execution.associativeArrays.has(name);
  const pieces = isAssociative ? expander.text(index) : [new Arithmetic(expander).ofWord(index)];
  return pieces.some(isOpen) ? undefined : joined(pieces);
}

type FieldsOf = (expander: Expander, element: Word) => readonly Item[];

/** Expands each element of one assignment once for all the paths that agree on what it reads. */
function sharedFields(): FieldsOf {
  const known = new Map<Word, Lazy<Item[]>>();
  return ({ snapshot, path }, element) => {
    const lazy = cached(known, element, () => new Lazy((on) => new Expander(snapshot, on).fields([element], "array")));
    // A path gives nothing at the end of a very long chain of values.
    return path.get(lazy) ?? lazy.compute(path) ?? [];
  };
}

/** Undefined if a key is unknown. */
function arrayValue(
  expander: Expander,
  name: string,
  array: ArrayValue,
  isNumbered: boolean,
  fieldsOf: FieldsOf,
): Value | undefined {
  const items: Item[] = [];
  let next = 0;
  for (const element of array.elements) {
    const close = element.text.startsWith("[") ? element.text.indexOf("]=") : -1;
    if (close < 0) {
      for (const field of fieldsOf(expander, element)) {
        items.push(isNumbered ? withKey(field, String(next++)) : field);
      }
      continue;
    }
    const key = keyIn(expander, name, partOf(expander, element, element.pos + 1, element.pos + close));
    if (key === undefined) return undefined;
    const value = partOf(expander, element, element.pos + close + 2, element.end);
    items.push({ key, pieces: asStringValue(expander.text(value), expander.snapshot) });
    next = Number(key) + 1 || next;
  }
  return { items, isArray: true };
}

function partOf({ snapshot: { script } }: Expander, word: Word, pos: number, end: number): Word {
  const parts = word.parts?.flatMap((part) => {
    const [from, to] = [Math.max(part.pos, pos), Math.min(part.end, end)];
    if (from >= to) return [];
    return from === part.pos && to === part.end ? [part] : [literalPart(script, from, to)];
  });
  return { type: "Word", pos, end, parts, text: script.text.slice(pos, end), value: "" };
}

export function assignArithmetic(state: State, expression: ArithmeticExpression | undefined): void {
  if (!expression) return;
  if (namesExpression(state, state.text(expression))) state.doubt(expression);
  const snapshot = state.snapshot();
  for (const name of namesAssignedBy(expression)) {
    if (!/^\w+$/.test(name)) state.doubt(expression);
    state.variables.set(state.references.get(name) ?? name, state.guard, (path) => {
      const expander = new Expander(snapshot, path);
      const arithmetic = new Arithmetic(expander);
      arithmetic.evaluate(expression);
      const piece = arithmetic.assigned.get(name);
      if (!piece) return unknownValue(name, `${name}@${snapshot.time}`);
      const origin = expander.origin(expression);
      return scalar([pieceWith(piece, isUnknown(piece) ? { text: `$${name}`, origin, isAtomic: true } : { origin })]);
    });
  }
}

/** Carries out the `${V:=x}` and `$((i++))` in the words under a node. */
export function assignInExpansions(state: State, root: SyntaxNode): void {
  const text = state.text(root);
  if (/\$\{!\w+:?=|\w\[\w*(?:\+\+|--\]|=)/.test(text) || assignsInOperand(state, root, text)) state.doubt(root);
  const mayEvaluate = text.includes("$((") && namesExpression(state, text);
  if (!mayEvaluate && !/\$\{\w+:?=|\$\(\([^)]*(?:\+\+|--|[^=!<>]=[^=])/.test(text)) return;
  walk(root, (node) => {
    if (node.type === "ArithmeticExpansion") assignArithmetic(state, node.expression);
    if (node.type === "ParameterExpansion" && node.operation?.type === "Default" && !node.index) {
      if (!node.operation.operator.endsWith("=")) return true;
      const snapshot = state.snapshot();
      const definition = { name: state.site({ pos: node.parameterPos, end: node.parameterEnd }) };
      state.passMark(node.parameter, node.text);
      state.variables.set(node.parameter, state.guard, (path) => {
        const pieces = unsplit(new Expander(snapshot, path).segments([node], quotings.double));
        return { ...scalar(asStringValue(pieces, snapshot)), definition };
      });
    }
    return node.type !== "CommandExpansion" && node.type !== "ArithmeticExpansion";
  });
}

/** `${V:?}` ends the script where the script has left `V` empty, and so does `$V` under `set -u` where it is unset. */
export function exitOnMissing(state: State, command: Command): void {
  const text = state.text(command);
  const isStrict = state.exitsOnUnset !== never && state.unsetNames.size > 0;
  if (!(isStrict ? text.includes("$") : /\$\{\w+:?\?/.test(text))) return;
  const snapshot = state.snapshot();
  const exitUnless = (name: string, when: Predicate, needsText: boolean): void => {
    const isMissing = (path: BranchPath): boolean | undefined => {
      const { items, isVague } = new Expander(snapshot, path).read(name);
      const [item] = items;
      return isVague ? undefined : !item || (needsText && joined(item.pieces) === "");
    };
    state.exitIf(and(when, new Lazy(isMissing)), command);
  };
  walk(command, (node) => {
    if (node.type !== "ParameterExpansion" && node.type !== "SimpleExpansion") return node.type !== "CommandExpansion";
    const [, name = "", operator] = /^\$\{?(\w+)(?:\}?$|(:?\?))/.exec(node.text) ?? [];
    if (operator && state.variables.isAssigned(name)) exitUnless(name, always, operator === ":?");
    else if (isStrict && state.unsetNames.has(name)) exitUnless(name, state.exitsOnUnset, false);
    return false;
  });
}

export function forget(state: State, name: string): void {
  const { time } = state.variables;
  state.variables.set(state.references.get(name) ?? name, state.guard, () => unknownValue(name, `${name}@${time}`));
}

export function unsetElement(state: State, name: string, key: string): void {
  const { variables } = state;
  const { time } = variables;
  variables.set(name, state.guard, (path) => {
    const value = variables.read(name, time, path);
    if (value.isVague || value.items.some(({ isMany }) => isMany)) return unknownValue(name, `${name}@${time}`);
    return { ...value, items: value.items.filter((item) => item.key !== key) };
  });
}

export function unsetVariable(state: State, name: string): void {
  state.variables.set(name, state.guard, () => unset);
}

/** Code that cannot be read has run. It may have changed any variable, so what was known is now only probable. */
export function doubtAll(state: State): void {
  state.hasUnreadCode = true;
  const doubted = (piece: ShellFragment): ShellFragment =>
    piece.doubt ? piece : pieceWith(piece, { doubt: "assumed" });
  state.variables.reviseAll((value) => ({
    ...value,
    items: value.items.map((item) => ({ ...item, pieces: item.pieces.map(doubted) })),
  }));
}
