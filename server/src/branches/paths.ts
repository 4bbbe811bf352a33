import { LimitExceeded } from "../text/limits";
import { type Decision, Decisions, type Test } from "./decisions";

/** A value that is only worked out when a command needs it, along the path that is then being followed. */
export class Lazy<Result> {
  /** Whether it has proved to be the same on every path. */
  isConstant = false;
  /** The last path that asked for it, by its stamp, and what that path saw. */
  seenOn = 0;
  seen: Result | undefined = undefined;
  /** Its latest result. One holds again on any path where all that it drew on does. */
  memo: Memo<Result> | undefined = undefined;

  constructor(
    readonly compute: (path: BranchPath) => Result | undefined,
    /** It is worked out as quickly as it could be recalled, so no result is kept. */
    readonly isQuick = false,
    /** For a truth: what must hold if it does. */
    readonly implies?: readonly Predicate[],
    /** For a truth that stands for one whole path. */
    readonly decisions?: readonly Decision[],
  ) {}
}

interface Memo<Result> {
  readonly result: Result | undefined;
  readonly firstInput: Input | undefined;
  earlier: Memo<Result> | undefined;
}

/** Something that a result drew on, and that another path may see differently. */
interface Input {
  readonly from: Lazy<unknown> | ((path: BranchPath) => unknown);
  readonly seen: unknown;
  next: Input | undefined;
}

/** Undefined where a path cannot tell. */
export type Predicate = Lazy<boolean>;

const mostSteps = 1_000_000;
const deepestChain = 400;
const mostMemos = 4;
const recallsInStep = 4;

/** Bounds the work on one file, whatever its loops, calls and branches multiply to. */
export class Budget {
  /** Some command had too many paths to read them all. */
  isSampled = false;
  spent = 0;

  spend(steps: number): void {
    this.spent += steps;
    if (this.spent > mostSteps) throw new LimitExceeded("This script takes more than a million steps to follow");
  }
}

type Chooser = (test: Test) => boolean | undefined;

let lastStamp = 0;

/** One way through a script. It forks only at the tests that something asks about. */
export class BranchPath {
  readonly decided: Decisions;
  private readonly implied = new Map<string, boolean>();
  private stamp = ++lastStamp;
  private granted: Set<Lazy<unknown>> | undefined = undefined;
  private readonly defaults = new Map<string, string>();
  /** Of the result that is being computed: the end of its inputs, if they are kept, and whether it has any. */
  private lastInput: Input | undefined = undefined;
  private isDependent = false;
  private recalls = 0;
  private depth = 0;
  /** Whether it has met a test that it could not decide. */
  hasOpenTests = false;

  constructor(
    readonly budget: Budget,
    private choose?: Chooser,
    given: readonly Decision[] = [],
  ) {
    this.decided = new Decisions(given);
  }

  /** Whether a result is at hand. */
  has(lazy: Lazy<unknown>): boolean {
    return lazy.isConstant || lazy.seenOn === this.stamp;
  }

  get<Result>(lazy: Lazy<Result>): Result | undefined {
    if (lazy.isConstant) return lazy.seen;
    const seen = lazy.seenOn === this.stamp ? lazy.seen : this.workOut(lazy);
    if (!lazy.isConstant) this.drawOn(lazy, seen);
    return seen;
  }

  private drawOn(from: Input["from"], seen: unknown): void {
    this.isDependent = true;
    if (this.lastInput === undefined) return;
    this.lastInput.next = { from, seen, next: undefined };
    this.lastInput = this.lastInput.next;
  }

  private workOut<Result>(lazy: Lazy<Result>): Result | undefined {
    if (this.granted?.has(lazy)) return true as Result;
    if (this.depth >= deepestChain) return undefined;
    const { lastInput, isDependent } = this;
    this.depth++;
    let memo = lazy.memo;
    while (memo !== undefined && !this.seesTheSame(memo)) memo = memo.earlier;
    const seen = memo === undefined ? this.compute(lazy) : memo.result;
    lazy.seen = seen;
    lazy.seenOn = this.stamp;
    this.depth--;
    this.lastInput = lastInput;
    this.isDependent = isDependent;
    return seen;
  }

  /** Asks in the same order as computing would, and so forks in the same way. */
  private seesTheSame({ firstInput }: Memo<unknown>): boolean {
    if (++this.recalls % recallsInStep === 0) this.budget.spend(1);
    for (let input = firstInput; input !== undefined; input = input.next) {
      const { from } = input;
      const seen = typeof from === "function" ? from(this) : this.has(from) ? from.seen : this.workOut(from);
      if (seen !== input.seen) return false;
    }
    return true;
  }

  private compute<Result>(lazy: Lazy<Result>): Result | undefined {
    const start: Input | undefined = lazy.isQuick ? undefined : { from: lazy, seen: undefined, next: undefined };
    if (start || ++this.recalls % recallsInStep === 0) this.budget.spend(1);
    this.lastInput = start;
    this.isDependent = false;
    const result = lazy.compute(this);
    if (!this.isDependent) lazy.isConstant = true;
    else if (start) {
      lazy.memo = { result, firstInput: start.next, earlier: lazy.memo };
      let oldest: Memo<Result> | undefined = lazy.memo;
      for (let kept = 1; oldest && kept < mostMemos; kept++) oldest = oldest.earlier;
      if (oldest) oldest.earlier = undefined;
    }
    return result;
  }

  decide(test: Test): boolean | undefined {
    const seen = this.answer(test);
    this.isDependent = true;
    if (this.lastInput) this.drawOn((path) => path.answer(test), seen);
    return seen;
  }

  private answer(test: Test): boolean | undefined {
    const implied = this.implied.get(test.id);
    if (implied !== undefined) return implied;
    this.budget.spend(this.decided.effortFor(test));
    const known = this.decided.answer(test);
    if (known !== undefined) this.implied.set(test.id, known);
    const holds = known ?? this.choose?.(test);
    if (known === undefined && holds !== undefined) this.decided.add({ test, holds });
    this.hasOpenTests ||= holds === undefined;
    return holds;
  }

  /** Takes something for true without asking how it came to be. */
  grant(predicate: Predicate): void {
    const pending = [predicate];
    this.granted ??= new Set();
    for (let next = pending.pop(); next; next = pending.pop()) {
      if (this.granted.has(next)) continue;
      this.budget.spend(1);
      this.granted.add(next);
      if (next.seenOn === this.stamp) next.seenOn = 0;
      pending.push(...(next.implies ?? []));
    }
  }

  /** From here on, an open test stays open. */
  stopForking(): void {
    this.choose = undefined;
  }

  /** Whether an input can have been left at its default on this path. */
  keepsDefault(symbol: string, fallback: string): boolean {
    const seen = this.admitsDefault(symbol, fallback);
    this.drawOn((path) => path.admitsDefault(symbol, fallback), seen);
    return seen;
  }

  private admitsDefault(symbol: string, fallback: string): boolean {
    const keeps = this.decided.admits(symbol, "") || this.decided.admits(symbol, fallback);
    if (keeps) this.defaults.set(symbol, fallback);
    return keeps;
  }

  /** Computes again if a later fork ruled out a default that had been used. */
  run<Result>(compute: (path: BranchPath) => Result): Result {
    const { choose } = this;
    const result = compute(this);
    if ([...this.defaults].every(([symbol, fallback]) => this.admitsDefault(symbol, fallback))) return result;
    this.stamp = ++lastStamp;
    this.granted = undefined;
    this.choose = choose;
    return compute(this);
  }
}
