import { otherText, type ValueTest } from "../../branches/decisions";
import type { Predicate } from "../../branches/paths";
import { always, asked, certain, never, not } from "../../branches/predicate";
import { isUnknown, type Origin } from "../../text/source";
import { Pattern } from "./pattern";
import { readsOwnVariable } from "./snapshot";
import { isOpen, joined, keyOf, type ShellFragment } from "./value";

/** One side of a comparison. */
export interface Operand {
  readonly pieces: readonly ShellFragment[];
  /** As in the script, without quotes. */
  readonly written: string;
}

export type Relation = "<" | "<=" | ">" | ">=" | "==" | "!=";

interface Question extends Omit<ValueTest, "subject"> {
  /** What is asked of the value, in a form that is the same however it was written. */
  readonly key: string;
  readonly label: string;
  readonly denial: string;
  readonly values?: readonly string[];
}

export function opaque(id: string, label: string, origin: Origin, isUnfollowed = readsOwnVariable(id)): Predicate {
  return asked({ id, label, origin, isUnfollowed });
}

function ask({ pieces, written }: Operand, question: Question, origin: Origin): Predicate {
  const open = pieces.find(isOpen);
  if (!open) return certain(question.accepts(joined(pieces)));
  const subject = keyOf(pieces);
  const isWhole = subject === keyOf([open]);
  const { fallback } = open;
  // A default makes it another question only where it changes the answer.
  const hasDefault = isWhole && fallback !== undefined && question.accepts(fallback) !== question.accepts("");
  const accepts = (value: string): boolean => question.accepts(hasDefault && value === "" ? fallback : value);
  const variable = /^\$\{?(\w+)(?:\}|:?[-=?].*\}|[,^]+\})?$/s.exec(written)?.[1];
  return asked({
    id: `${subject}${hasDefault ? " or its default" : ""} ${question.key}`,
    label: `${written} ${question.label}`,
    denial: `${written} ${question.denial}`,
    origin,
    isUnfollowed: readsOwnVariable(subject),
    about: { subject: isWhole ? (open.symbol ?? open.text) : subject, accepts, samples: question.samples },
    selects:
      variable && question.values
        ? { variable, values: question.values, fallback: isWhole ? fallback : undefined }
        : undefined,
  });
}

export function isEmpty(pieces: readonly ShellFragment[], origin: Origin, written: string): Predicate {
  if (pieces.some((piece) => (isOpen(piece) ? piece.fallback : piece.text))) return never;
  const accepts = (value: string): boolean => value === "";
  const question = { key: "= ", label: "is empty", denial: "is not empty", accepts, samples: [""] };
  return ask({ pieces, written }, question, origin);
}

export function matchesAny(operand: Operand, patterns: readonly Pattern[], origin: Origin): Predicate {
  const { pieces, written } = operand;
  if (patterns.some(({ text }) => text === "*")) return always;
  if (patterns.every(({ text }) => text === "")) return isEmpty(pieces, origin, written);
  const accepts = (value: string): boolean => patterns.some((pattern) => pattern.matches(value));
  if (!pieces.some(isOpen)) return certain(accepts(joined(pieces)));
  if (pieces.some((piece) => !isOpen(piece) && piece.text !== "")) {
    // The known part alone may settle it.
    if (accepts(pieces.map((piece) => (isOpen(piece) ? otherText : piece.text)).join(""))) return always;
    const shape = new Pattern(pieces.map((piece) => (isOpen(piece) ? "*" : Pattern.escape(piece.text))).join(""));
    if (patterns.every(({ literal }) => literal !== undefined && !shape.matches(literal))) return never;
    // The old idiom `"x$A" = xtrue` asks about `A`.
    const [first, ...rest] = pieces;
    if (first && !isOpen(first) && patterns.every(({ literal }) => literal?.startsWith(first.text))) {
      const tails = patterns.map(({ literal = "" }) => new Pattern(Pattern.escape(literal.slice(first.text.length))));
      return matchesAny({ pieces: rest, written: written.slice(first.text.length) }, tails, origin);
    }
  }
  const values = patterns.map(({ literal, text }) => literal ?? text);
  const samples = patterns.flatMap((pattern) => pattern.literal ?? [pattern.sample(""), pattern.sample(otherText)]);
  const key = `= ${patterns.map(({ text }) => text).join("|")}`;
  const label = `= ${values.join("|")}`;
  return ask(operand, { key, label, denial: `!${label}`, accepts, samples, values }, origin);
}

export function areEqual(left: Operand, right: Operand, origin: Origin): Predicate {
  const [subject, fixed] = right.pieces.some(isOpen) ? [right, left] : [left, right];
  if (!fixed.pieces.some(isOpen))
    return matchesAny(subject, [new Pattern(Pattern.escape(joined(fixed.pieces)))], origin);
  const [first, second] = [keyOf(left.pieces), keyOf(right.pieces)].sort();
  return first === second ? always : opaque(`${first} = ${second}`, `${left.written} = ${right.written}`, origin);
}

const mirrored = { "<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!=" } as const;

export function compareNumbers(left: Operand, relation: Relation, right: Operand, origin: Origin): Predicate {
  if (relation === "!=") return not(compareNumbers(left, "==", right, origin));
  if (right.pieces.some(isOpen)) {
    if (!left.pieces.some(isOpen)) return compareNumbers(right, mirrored[relation], left, origin);
    if (relation === "==") return areEqual(left, right, origin);
    const [low, high] = relation === "<" || relation === ">=" ? [left, right] : [right, left];
    const [lowKey, highKey] = [keyOf(low.pieces), keyOf(high.pieces)];
    const isLess =
      lowKey === highKey ? never : opaque(`${lowKey} < ${highKey}`, `${low.written} < ${high.written}`, origin);
    return relation.length === 1 ? isLess : not(isLess);
  }
  const bound = numberOf(joined(right.pieces));
  // Every inequality is asked as "above n", so that `-le 8` and `-ge 9` are one test.
  const edge = relation === "<" || relation === ">=" ? bound - 1 : bound;
  const isEquality = relation === "==";
  const isCount = left.pieces.some((piece) => isUnknown(piece) && piece.symbol?.startsWith("count("));
  const key = isEquality ? `== ${edge}` : `> ${edge}`;
  const accepts = (value: string): boolean => (isEquality ? numberOf(value) === edge : numberOf(value) > edge);
  const samples = [edge, edge + 1, edge - 1].map(String);
  const question = { key, label: key, denial: `${isEquality ? "!=" : "<="} ${edge}`, accepts, samples };
  const holds = isCount && edge < 1 ? certain(!isEquality) : ask(left, question, origin);
  return relation.startsWith("<") ? not(holds) : holds;
}

function numberOf(text: string): number {
  return /^\s*[-+]?\d+\s*$/.test(text) ? Number(text) : 0;
}
