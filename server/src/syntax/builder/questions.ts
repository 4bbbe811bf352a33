import type { Test, ValueTest } from "../../branches/decisions";
import type { BranchPath } from "../../branches/paths";
import { memoized } from "../../text/cached";
import type { Span } from "../../text/place";
import { originOf, type Source } from "../../text/source";
import { primitive, type Unknown, type Value } from "./values";

export interface Question extends Test {
  /** It is the first of this many choices that are still open. */
  readonly among?: number;
}

/** Ends a path on which the code would throw, or that no input leads to. */
export const deadEnd = new Error("No command comes of this path.");

const falsy = ["", "null", "0", "false"];
const truthy = { accepts: (text: string): boolean => !falsy.includes(text), samples: ["true", ...falsy] };

const longestLabel = 200;
/** Each path asks about the same places. */
const labelsIn = memoized((_: Source) => new Map<number, string>());

/** The result of code that is not followed, as against an input. */
const isMadeUp = (symbol: string): boolean => /^\d+#\d+$/.test(symbol);

/** Asks a path about unknown values. Questions about one value get answers that some value would give. */
export class Questions {
  /** What an answer has shown a value to be. */
  readonly pinned = new Map<string, Value>();

  private readonly labels: Map<number, string>;

  constructor(
    private readonly path: BranchPath,
    private readonly source: Source,
  ) {
    this.labels = labelsIn(source);
  }

  written({ start, end }: Span): string {
    const length = Math.max(Math.min(end - start, longestLabel), 0);
    const key = start * (longestLabel + 1) + length;
    const known = this.labels.get(key);
    if (known !== undefined) return known;
    const label = this.source.text.slice(start, start + length).replace(/\s+/g, " ");
    this.labels.set(key, label);
    return label;
  }

  /** About something that is not followed at all. */
  opaque(id: string, at: Span, label = this.written(at)): boolean {
    return this.ask({ id, label, isUnfollowed: isMadeUp(id), origin: originOf(this.source, at.start, at.end) });
  }

  isTruthy(value: Unknown): boolean {
    const name = this.written(value.at);
    return this.about(value, "is set", truthy, { label: name, selects: { variable: name, values: ["true"] } });
  }

  equals(value: Unknown, other: Value, among?: number, isForced = false): boolean {
    const text = String(primitive(other));
    const variable = this.written(value.at);
    const holds = this.about(
      value,
      `= ${text}`,
      { accepts: (given) => given === text, samples: [text] },
      {
        label: `${variable} = ${text}`,
        denial: `${variable} != ${text}`,
        selects: { variable, values: [text], fallback: primitive(value.fallback)?.toString() },
        among,
      },
      isForced,
    );
    if (holds) this.pinned.set(value.symbol, other);
    return holds;
  }

  /** Which of some values it is. With `isOneOfThem` there is no path on which it is none. */
  oneOf<Choice extends Value>(value: Unknown, choices: readonly Choice[], isOneOfThem: boolean): Choice | undefined {
    const count = choices.length + (isOneOfThem ? 0 : 1);
    return choices.find((choice, index) => this.equals(value, choice, count - index, count - index === 1));
  }

  satisfies(value: Unknown, relation: string, about: Omit<ValueTest, "subject">): boolean {
    return this.about(value, relation, about, { label: `${this.written(value.at)} ${relation}` });
  }

  /** Whether the answers so far leave it free to be this. */
  mayBe(value: Unknown, other: Value): boolean {
    return this.path.decided.admits(value.symbol, String(primitive(other)));
  }

  private about(
    { symbol, at }: Unknown,
    key: string,
    { accepts, samples }: Omit<ValueTest, "subject">,
    { label, denial, selects, among }: Pick<Question, "label" | "denial" | "selects" | "among">,
    isForced = false,
  ): boolean {
    const origin = originOf(this.source, at.start, at.end);
    const test: Question = {
      id: `${symbol} ${key}`,
      origin,
      isUnfollowed: isMadeUp(symbol),
      about: { accepts, samples, subject: symbol },
      label,
      denial,
      selects,
      among,
    };
    const { decided } = this.path;
    if (isForced && decided.answer(test) === undefined) decided.add({ test, holds: true });
    return this.ask(test);
  }

  private ask(test: Question): boolean {
    const holds = this.path.decide(test);
    if (holds === undefined) throw deadEnd;
    return holds;
  }
}
