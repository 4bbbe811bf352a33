import { BranchPath, type Budget, type Predicate } from "../../branches/paths";
import { and, certain, deferred, never, not, or } from "../../branches/predicate";
import { Arithmetic } from "./arithmetic";
import { areEqual, compareNumbers, isEmpty, matchesAny, type Operand, opaque, type Relation } from "./comparisons";
import { Expander } from "./expander";
import { identityOf, readsOwnVariable, type Snapshot, storedName } from "./snapshot";
import {
  type ArithmeticExpression,
  type CaseItem,
  type Command,
  type Node,
  originIn,
  type TestBinaryExpression,
  type TestExpression,
  textOf,
  type Word,
} from "./syntax";
import { isOpen, joined, keyOf, knownText, type ShellFragment } from "./value";

const relations = new Map<string, Relation>([
  ["-lt", "<"],
  ["-le", "<="],
  ["-gt", ">"],
  ["-ge", ">="],
  ["-eq", "=="],
  ["-ne", "!="],
]);

/** Commands that ask about the machine, the network or the input, which may give either answer. */
const probes =
  /^(?:! )?(?:curl|wget|nc|ping|docker|kill|command|which|type|ssh|srun|lsof|ss|ps|pgrep|ls|read|getopts) /;

/** A command that is fed written text, or that only captures some, tends to give the same answer in every run. */
const hasFixedInput =
  /^\w+=(?:"?\$\(|`)(?:echo|printf|true|false)\b|^(?![^$`]*[$`])(?:(?:! )?(?:echo|printf|true|false)\b[^|]*\||.*<<<)/;

function unquoted(text: string): string {
  return text.replace(/["']/g, "");
}

function operandOf(expander: Expander, word: Word): Operand {
  return { pieces: expander.text(word), written: unquoted(textOf(expander.snapshot.script, word)) };
}

/** Whether a command that is not followed succeeds. The same command goes the same way each time. */
export function succeeds(snapshot: Snapshot, node: Node, isUnfollowed?: boolean): Predicate {
  return deferred(({ budget }) => {
    const text = textOf(snapshot.script, node).replace(/\\\n/g, "").replace(/\s+/g, " ");
    const isDecidedHere = (): boolean =>
      hasFixedInput.test(text) || (!probes.test(text) && readsOwnValue(text, snapshot, budget));
    return opaque(identityOf(text, snapshot), text, originIn(snapshot.script, node), isUnfollowed ?? isDecidedHere());
  });
}

/** Whether a command reads a value that the script gave, other than its caller's input or a folder of its own. */
export function readsOwnValue(text: string, snapshot: Snapshot, budget: Budget): boolean {
  const isGiven = ({ isInput, location }: ShellFragment): boolean => isInput || location !== undefined;
  return [...text.matchAll(/\$\{?([A-Za-z_]\w*|[1-9@*])/g)].some(([, written = ""]) => {
    const name = storedName(written);
    if (!snapshot.execution.variables.isAssigned(name, snapshot.time)) return false;
    return !new Expander(snapshot, new BranchPath(budget)).read(name).items[0]?.pieces.some(isGiven);
  });
}

/** `[[ … ]]` */
export function extendedTest(snapshot: Snapshot, expression: TestExpression): Predicate {
  switch (expression.type) {
    case "TestGroup":
      return extendedTest(snapshot, expression.expression);
    case "TestNot": {
      const predicate = extendedTest(snapshot, expression.operand);
      return expression.negations.length % 2 === 1 ? not(predicate) : predicate;
    }
    case "TestLogical":
      return expression.operands
        .map((each) => extendedTest(snapshot, each))
        .reduce(expression.operator === "&&" ? and : or);
    case "TestUnary":
      return deferred((path) => {
        const expander = new Expander(snapshot, path);
        return unaryTest(expander, expression.operator, operandOf(expander, expression.operand), expression);
      });
    case "TestBinary":
      return deferred((path) => extendedComparison(new Expander(snapshot, path), expression));
  }
}

function extendedComparison(expander: Expander, expression: TestBinaryExpression): Predicate {
  const { operator, left, right } = expression;
  const origin = expander.origin(expression);
  const side = (word: Word): Operand => {
    const operand = operandOf(expander, word);
    const isExpression = relations.has(operator) && /[^\d\s-]/.test(knownText(operand.pieces) ?? "");
    return isExpression ? { ...operand, pieces: [new Arithmetic(expander).ofWord(word)] } : operand;
  };
  if (operator === "=~") {
    const words = /^\^\(?([\w|-]+)\)?\$$/.exec(right.text)?.[1];
    const isPlain = words !== undefined && right.text.includes("(") === words.includes("|");
    if (isPlain)
      return words.split("|").reduce((any, text) => or(any, areEqual(side(left), fixed(text), origin)), never);
    const text = knownText(side(left).pieces);
    // The usual check that a value is a number.
    if (text !== undefined && /^\^\[0-9\]\+\$$/.test(right.text)) return certain(/^\d+$/.test(text));
    const matches = text === undefined || side(left).pieces.some(isOpen) ? undefined : matchesRegex(text, right.text);
    if (matches !== undefined) return certain(matches);
  }
  if (!/^(?:==?|!=)$/.test(operator)) return binaryTest(expander, side(left), operator, side(right), expression);
  const pattern = expander.pattern(right);
  const isSame = pattern ? matchesAny(side(left), [pattern], origin) : sameAsUnknown(expander, expression);
  return operator === "!=" ? not(isSame) : isSame;
}

/** Only for expressions that JavaScript reads as bash does, and that cannot backtrack for long. */
function matchesRegex(text: string, written: string): boolean | undefined {
  const quoted = /^(["'])([\w ./-]*)\1$/.exec(written)?.[2];
  if (quoted !== undefined) return text.includes(quoted);
  const isSimple = /^(?:[\w/^(|)-]|\$(?![\w{(])|(?:[\w.]|\\\.|\[\^?[\w.-]+\])[*+?])*$/;
  if (text.length > 200 || written.length > 100 || written.split(/[*+?(]/).length > 4) return undefined;
  if (!isSimple.test(written.replace(/(?:\\?\.|\[\^?[\w.-]+\])(?![*+?])/g, "x"))) return undefined;
  try {
    return new RegExp(written, "s").test(text);
  } catch {
    return undefined;
  }
}

function sameAsUnknown(expander: Expander, expression: TestBinaryExpression): Predicate {
  const [left, right] = [operandOf(expander, expression.left), operandOf(expander, expression.right)];
  const hasWildcard = expression.right.parts?.some(({ type }) => type === "Glob" || type === "ExtendedGlob");
  return binaryTest(expander, left, hasWildcard ? "matches" : "=", right, expression);
}

function fixed(text: string): Operand {
  return { pieces: [{ text }], written: text };
}

function unaryTest(expander: Expander, operator: string, { pieces, written }: Operand, node: Node): Predicate {
  const origin = expander.origin(node);
  if (operator === "-z") return isEmpty(pieces, origin, written);
  if (operator === "-n") return not(isEmpty(pieces, origin, written));
  if (operator === "-v" && /^\w+$/.test(written)) {
    const { items, isVague } = expander.read(written);
    return isVague ? not(isEmpty(items[0]?.pieces ?? [], origin, `$${written}`)) : certain(items.length > 0);
  }
  const asksOfFile = /^-[b-hkprsuwxGLNOS]$/.test(operator);
  return opaque(`${operator} ${keyOf(pieces)}`, `${operator} ${written}`, origin, !asksOfFile);
}

function binaryTest(expander: Expander, left: Operand, operator: string, right: Operand, node: Node): Predicate {
  const origin = expander.origin(node);
  const relation = relations.get(operator);
  if (relation) return compareNumbers(left, relation, right, origin);
  if (operator === "=" || operator === "==") return areEqual(left, right, origin);
  if (operator === "!=") return not(areEqual(left, right, origin));
  const id = `${keyOf(left.pieces)} ${operator} ${keyOf(right.pieces)}`;
  const isUnfollowed = readsOwnVariable(id) || !left.pieces.some(isOpen);
  return opaque(id, `${left.written} ${operator} ${right.written}`, origin, isUnfollowed);
}

/** `[ … ]` and `test` */
export function plainTest(snapshot: Snapshot, command: Command): Predicate {
  return deferred((path) => {
    const expander = new Expander(snapshot, path);
    const words = command.name?.text === "[" ? command.args.slice(0, -1) : command.args;
    const operands = words.flatMap((word) => {
      const written = unquoted(textOf(snapshot.script, word));
      return expander.fields([word]).map(({ pieces }) => ({ pieces, written }));
    });
    return testOf(expander, operands, command);
  });
}

function testOf(expander: Expander, operands: readonly Operand[], command: Command): Predicate {
  const texts = operands.map(({ pieces }) => (pieces.some(isOpen) ? undefined : joined(pieces)));
  const [first, second, third] = operands;
  if (!first) return never;
  if (!second) return unaryTest(expander, "-n", first, command);
  if (operands.length > 50 || texts.includes("(")) return succeeds(expander.snapshot, command);
  const part = (start: number, end?: number): Predicate => testOf(expander, operands.slice(start, end), command);
  for (const [operator, combine] of [["-o", or] as const, ["-a", and] as const]) {
    const at = texts.indexOf(operator, 1);
    if (at > 0) return combine(part(0, at), part(at + 1));
  }
  if (texts[0] === "!") return not(part(1));
  // `[ $EMPTY = x ]` is an error, which counts as false.
  if (!third) return /^-\w$/.test(texts[0] ?? "") ? unaryTest(expander, texts[0] ?? "", second, command) : never;
  const isNoNumber = (text: string | undefined): boolean => text !== undefined && !/^\s*[-+]?\d+\s*$/.test(text);
  if (relations.has(texts[1] ?? "") && (isNoNumber(texts[0]) || isNoNumber(texts[2]))) return never;
  return operands.length === 3 && texts[1] ? binaryTest(expander, first, texts[1], third, command) : never;
}

/** `(( … ))` */
export function arithmeticTest(snapshot: Snapshot, expression: ArithmeticExpression, depth = 0): Predicate {
  const inner = (part: ArithmeticExpression): Predicate => arithmeticTest(snapshot, part, depth + 1);
  if (depth > 100) return succeeds(snapshot, expression);
  if (expression.type === "ArithmeticGroup") return inner(expression.expression);
  if (expression.type === "ArithmeticUnary" && expression.operator === "!") return not(inner(expression.operand));
  const binary = expression.type === "ArithmeticBinary" ? expression : undefined;
  if (binary?.operator === "&&") return and(inner(binary.left), inner(binary.right));
  if (binary?.operator === "||") return or(inner(binary.left), inner(binary.right));
  return deferred((path) => {
    const arithmetic = new Arithmetic(new Expander(snapshot, path));
    const side = (part: ArithmeticExpression): Operand => {
      const pieces: ShellFragment[] = [arithmetic.evaluate(part)];
      return { pieces, written: textOf(snapshot.script, part) };
    };
    const origin = originIn(snapshot.script, expression);
    const relation = [...relations.values()].find((each) => each === binary?.operator);
    if (binary && relation) return compareNumbers(side(binary.left), relation, side(binary.right), origin);
    return compareNumbers(side(expression), "!=", fixed("0"), origin);
  });
}

/** Whether the word of a `case` matches one of its items. */
export function caseTest(snapshot: Snapshot, word: Word, { pattern: words }: CaseItem): Predicate {
  return deferred((path) => {
    const expander = new Expander(snapshot, path);
    const node = { pos: words[0]?.pos ?? word.pos, end: words.at(-1)?.end ?? word.end };
    const subject = operandOf(expander, word);
    const patterns = words.map((each) => expander.pattern(each));
    if (patterns.every((pattern) => pattern !== undefined)) return matchesAny(subject, patterns, expander.origin(node));
    return words
      .map((each) => binaryTest(expander, subject, "matches", operandOf(expander, each), node))
      .reduce(or, never);
  });
}
