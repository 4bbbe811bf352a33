import { LimitExceeded } from "../../text/limits";
import type { Span } from "../../text/place";
import {
  type Encoder,
  type Fragment,
  fragmentsAt,
  isUnknown,
  type MappedText,
  mappedText,
  maskedText,
  type Origin,
  originOf,
  type Source,
} from "../../text/source";
import { nestedAt, readOnly, unknownAt } from "../../text/substitute";
import type { Assignment, Guard, Makefile } from "./lines";

/** What all the expansions of one Makefile share. */
export interface Scope {
  readonly source: Source;
  readonly text: string;
  readonly file: Makefile;
  /** Variables that `$(eval)` or a call of make sets. */
  readonly overridden: ReadonlySet<string>;
  steps: number;
}

export function scopeOf(source: Source, file: Makefile): Scope {
  const text = maskedText(source);
  const calls = text.match(/(?:\$[({](?:MAKE|eval)\b|\bmake )(?:\\\n|.){0,2000}/g) ?? [];
  const names = calls.flatMap((call) => call.match(/\b\w+(?= ?[:+?]?=)/g) ?? []);
  return { source, text, file, overridden: new Set(names), steps: 0 };
}

const mostDecisions = 6;
const mostSteps = 200_000;
const deepest = 24;
const longestValue = 20_000;

/** A line break that is not continued would start another shell. */
const inRecipe: Encoder = (text) =>
  /(?<!\\)\n/.test(text) ? undefined : text.replaceAll("$", "$$$$").replaceAll("\n", "\n\t");
const inValue: Encoder = (text) => (/[\n#]/.test(text) ? undefined : text.replaceAll("$", "$$$$"));

interface Frame {
  /** Only assignments ahead of this offset count. */
  readonly before: number;
  readonly depth: number;
  /** Those of `$(call)`. */
  readonly parameters?: readonly MappedText[];
}

const atEnd: Frame = { before: Infinity, depth: 0 };

/** Expands text for one target, down one path through the conditionals. */
export class Expansion {
  /** The first test that was met and has no outcome yet. The result then does not count. */
  undecided: Guard | undefined;

  constructor(
    private readonly scope: Scope,
    private readonly targets: readonly string[],
    readonly decisions: readonly Guard[],
  ) {}

  recipe(span: Span): MappedText {
    return this.expand(span, atEnd, inRecipe);
  }

  /** Undefined if it is not known. */
  variable(name: string): MappedText | undefined {
    return this.valueOf(name, atEnd);
  }

  /** Undefined past the number of tests that are followed. */
  reaches(guards: readonly Guard[], depth = 0): boolean | undefined {
    for (const guard of guards) {
      const outcome = this.outcomeOf(guard, depth);
      if (outcome !== guard.holds) return outcome === undefined ? undefined : false;
    }
    return true;
  }

  private outcomeOf(guard: Guard, depth: number): boolean | undefined {
    const decided = this.decisions.find(({ test }) => test === guard.test);
    if (decided) return decided.holds;
    const [, name, wanted] = comparison(guard);
    const value = name === undefined ? undefined : this.valueOf(name, { before: guard.start, depth: depth + 1 });
    if (value?.text && !value.fragments.some(({ doubt }) => doubt)) return value.text === wanted;
    if (name && this.decisions.some((other) => other.holds && comparison(other)[1] === name)) return false;
    if (this.decisions.length < mostDecisions) this.undecided ??= guard;
    return undefined;
  }

  private expand({ start, end }: Span, frame: Frame, encode: Encoder): MappedText {
    const { source, text } = this.scope;
    const fragments: Fragment[] = [];
    const written = text.slice(start, end);
    const special = encode === inRecipe ? /\$|(?<=\\)\n\t/g : /\$|(?<![ \t])[ \t]*\\\n[ \t]*|\\#/g;
    let done = start;
    const copyUpTo = (to: number): void => {
      if (done < to) for (const part of fragmentsAt(originOf(source, done, to), encode)) fragments.push(part);
    };
    for (let found = special.exec(written); found; found = special.exec(written)) {
      if (++this.scope.steps > mostSteps) throw new LimitExceeded("This Makefile takes too many steps to expand");
      const from = start + found.index;
      copyUpTo(from);
      done = found[0] === "$" ? start + referenceEnd(written, found.index) : from + found[0].length;
      special.lastIndex = done - start;
      const origin = originOf(source, from, done);
      const plain = { $$: "$", "\n\t": "\n", "\\#": "#" }[text.slice(from, done)];
      if (plain || found[0] !== "$") fragments.push({ text: plain ?? " ", origin, encode });
      else for (const part of this.reference(origin, frame)) fragments.push(part);
    }
    copyUpTo(end);
    return mappedText(fragments);
  }

  private reference(at: Origin, frame: Frame): Fragment[] {
    const written = this.scope.text.slice(at.start, at.end);
    const isClosed = /^\$(?:\(.*\)|\{.*\})$/s.test(written);
    const inner = isClosed ? written.slice(2, -1) : written.slice(1);
    const deeper = { ...frame, depth: frame.depth + 1 };
    const body = { start: at.start + 2, end: at.end - 1 };
    let value: MappedText | undefined;
    if (frame.depth > deepest) value = undefined;
    else if (/^\d$/.test(inner)) value = frame.parameters?.[Number(inner)];
    else if (isClosed && /^call\s/.test(inner)) {
      const spans = argumentsIn(this.scope.text, { ...body, start: body.start + "call ".length });
      const parameters = spans.map((span) => this.expand(span, deeper, inValue));
      value = this.valueOf(parameters[0]?.text.trim() ?? "", { ...deeper, parameters });
    } else if (isClosed && /^strip\s/.test(inner)) {
      value = this.expand({ ...body, start: body.start + "strip ".length }, deeper, inValue);
    } else value = this.valueOf(inner, deeper);
    // An empty variable is there for the caller to set.
    if (!value?.text.trim() || value.text.length > longestValue) {
      return [unknownAt(at, /^(?:[@<*]|CURDIR|PWD|HOME|USER)$/.test(inner) ? "word" : "words")];
    }
    // A fix must leave the reference, through which a caller may pass something else.
    return nestedAt(value, readOnly(at));
  }

  private valueOf(name: string, frame: Frame): MappedText | undefined {
    const { file, overridden, source } = this.scope;
    const all = file.assignments.get(name) ?? [];
    if (frame.depth > deepest || overridden.has(name)) return undefined;
    if (++this.scope.steps + all.length > mostSteps)
      throw new LimitExceeded("This Makefile takes too many steps to expand");
    this.scope.steps += all.length;
    const isOwn = ({ targets }: Assignment): boolean => this.targets.every((each) => targets?.includes(each));
    // A target hands its variables on to its prerequisites.
    const mayApply = ({ targets = [] }: Assignment): boolean =>
      targets.some((each) => /[%$]/.test(each) || this.targets.includes(each)) ||
      (targets.length > 0 && this.targets.some((each) => file.prerequisites.has(each)));
    if (all.some((each) => !isOwn(each) && mayApply(each))) return undefined;
    const applying = [...all.filter(({ targets }) => !targets), ...all.filter((each) => each.targets && isOwn(each))];
    let parts: Assignment[] = [];
    for (const each of applying) {
      if (each.nameAt.start >= frame.before || (each.operator === "?=" && parts.length > 0)) continue;
      const isReached = this.reaches(each.guards, frame.depth);
      if (isReached === undefined) return undefined;
      if (isReached && each.operator === "+=") parts.push(each);
      else if (isReached) parts = [each];
    }
    const [first] = parts;
    if (!first || first.operator === "!=") return undefined;
    const isDefault = first.operator === "?=" || (file.includeAt ?? -1) > first.nameAt.start;
    // On a path that a default does not take, the caller has set another value.
    const isTested = this.decisions.some(({ test }) => test.split(/[^\w.-]+/).includes(name));
    if (isDefault && isTested) return undefined;
    const fragments = parts.flatMap((part, index): Fragment[] => {
      const before = first.operator.startsWith(":") ? part.nameAt.start : frame.before;
      const own = this.expand(part.value, { ...frame, before }, inValue).fragments;
      const at = originOf(source, part.nameAt.start, part.nameAt.end);
      if (index > 0) return [{ text: " " }, ...own];
      if (!isDefault) return [...own];
      if (own.length === 0 && parts.length > 1) return [{ ...unknownAt(at, "words"), text: `$(${name})` }];
      return own.map((each) => (isUnknown(each) ? each : { ...each, doubt: "assumed" }));
    });
    return mappedText(fragments);
  }
}

/** The variable and the text of `ifeq ($(NAME),text)`. */
function comparison({ test }: Guard): readonly (string | undefined)[] {
  return /^ifeq \(\$[({](\w+)[)}], *([\w./-]*)\)$/.exec(test) ?? [];
}

function referenceEnd(text: string, start: number): number {
  const open = text[start + 1];
  if (open !== "(" && open !== "{") return Math.min(start + 2, text.length);
  const close = open === "(" ? ")" : "}";
  let depth = 0;
  for (let at = start + 1; at < text.length; at++) {
    if (text[at] === open) depth++;
    else if (text[at] === close && --depth === 0) return at + 1;
  }
  return text.length;
}

function argumentsIn(text: string, { start, end }: Span): Span[] {
  const spans: Span[] = [];
  let [from, depth] = [start, 0];
  for (let at = start; at < end; at++) {
    if ("({".includes(text.charAt(at))) depth++;
    else if (")}".includes(text.charAt(at))) depth--;
    else if (text[at] === "," && depth === 0) {
      spans.push({ start: from, end: at });
      from = at + 1;
    }
  }
  return [...spans, { start: from, end }];
}

/** The result of `read` down each path through the conditionals that it meets. */
export function onEachPath<Result>(
  scope: Scope,
  targets: readonly string[],
  read: (expansion: Expansion) => Result,
  decisions: readonly Guard[] = [],
): Result[] {
  const expansion = new Expansion(scope, targets, decisions);
  const result = read(expansion);
  const { undecided } = expansion;
  if (!undecided) return [result];
  return [true, false].flatMap((holds) => onEachPath(scope, targets, read, [...decisions, { ...undecided, holds }]));
}
