import { LimitExceeded, limits } from "../../text/limits";
import { type Decision, Facts, type Test } from "./facts";

/** A value that is only worked out when a command needs it, along the path that is then being followed. */
export interface Lazy<Result> {
  readonly compute: (path: Path) => Result | undefined;
  /** Kept once it has proved to be the same on every path. */
  constant?: { readonly result: Result | undefined };
  /** Its latest results on other paths. One holds again wherever all that it drew on does. */
  memos?: Memo<Result>[];
}

interface Memo<Result> {
  readonly result: Result | undefined;
  readonly inputs: readonly Input[];
}

/** Something that a result drew on, and that another path may see differently. */
interface Input {
  readonly from: Lazy<unknown> | ((path: Path) => unknown);
  readonly seen: unknown;
}

/** Undefined where a path cannot tell. */
export interface Truth extends Lazy<boolean> {
  /** What must hold if this does. */
  readonly implies?: readonly Truth[];
  /** Set where it stands for one whole path. */
  readonly decisions?: readonly Decision[];
}

const mostSteps = 1_000_000;
/** For the paths of one command. */
const mostStepsToExplore = 150_000;
const deepestChain = 400;
const mostMemos = 4;
const runsBeforeSampling = 16;

/** Bounds the work on one file, whatever its loops, calls and branches multiply to. */
export class Budget {
  spent = 0;

  spend(steps: number): void {
    this.spent += steps;
    if (this.spent > mostSteps) throw new LimitExceeded("This script takes more than a million steps to follow");
  }
}

type Chooser = (test: Test) => boolean | undefined;

/** One way through a script. It forks only at the tests that something asks about. */
export class Path {
  readonly facts: Facts;
  private readonly implied = new Map<string, boolean>();
  private readonly results = new Map<Lazy<unknown>, unknown>();
  private readonly granted = new Set<Lazy<unknown>>();
  private readonly defaults = new Map<string, string>();
  /** Those of the result that is being computed. */
  private inputs: Input[] | undefined;
  private depth = 0;
  /** Whether it has met a test that it could not decide. */
  hasOpenTests = false;

  constructor(
    readonly budget: Budget,
    private choose?: Chooser,
    given: readonly Decision[] = [],
  ) {
    this.facts = new Facts(given);
  }

  /** Whether a result is at hand. */
  has(lazy: Lazy<unknown>): boolean {
    return lazy.constant !== undefined || this.results.has(lazy);
  }

  get<Result>(lazy: Lazy<Result>): Result | undefined {
    if (lazy.constant) return lazy.constant.result;
    let seen = this.results.get(lazy) as Result | undefined;
    if (seen === undefined && !this.results.has(lazy) && this.depth < deepestChain) {
      const outer = this.inputs;
      this.inputs = undefined;
      this.depth++;
      const memo = this.recall(lazy) ?? this.compute(lazy);
      this.depth--;
      this.inputs = outer;
      seen = memo.result;
      if (memo.inputs.length === 0) return seen;
      this.results.set(lazy, seen);
    }
    this.inputs?.push({ from: lazy, seen });
    return seen;
  }

  private recall<Result>({ memos }: Lazy<Result>): Memo<Result> | undefined {
    if (memos) for (const memo of memos) if (this.seesTheSame(memo.inputs)) return memo;
    return undefined;
  }

  /** Asks in the same order as computing would, and so forks in the same way. */
  private seesTheSame(inputs: readonly Input[]): boolean {
    this.budget.spend(0.25);
    for (const { from, seen } of inputs) {
      if ((typeof from === "function" ? from(this) : this.get(from)) !== seen) return false;
    }
    return true;
  }

  private compute<Result>(lazy: Lazy<Result>): Memo<Result> {
    const inputs: Input[] = [];
    this.budget.spend(1);
    this.inputs = inputs;
    const memo = { result: lazy.compute(this), inputs };
    if (inputs.length === 0) lazy.constant = memo;
    else lazy.memos = [memo, ...(lazy.memos?.slice(0, mostMemos - 1) ?? [])];
    return memo;
  }

  decide(test: Test): boolean | undefined {
    const seen = this.answer(test);
    this.inputs?.push({ from: (path) => path.answer(test), seen });
    return seen;
  }

  private answer(test: Test): boolean | undefined {
    const implied = this.implied.get(test.id);
    if (implied !== undefined) return implied;
    this.budget.spend(this.facts.effortFor(test));
    const known = this.facts.answer(test);
    if (known !== undefined) this.implied.set(test.id, known);
    const holds = known ?? this.choose?.(test);
    if (known === undefined && holds !== undefined) this.facts.add({ test, holds });
    this.hasOpenTests ||= holds === undefined;
    return holds;
  }

  /** Takes something for true without asking how it came to be. */
  grant(truth: Truth): void {
    const pending = [truth];
    for (let next = pending.pop(); next; next = pending.pop()) {
      if (this.granted.has(next)) continue;
      this.budget.spend(1);
      this.granted.add(next);
      this.results.set(next, true);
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
    this.inputs?.push({ from: (path) => path.admitsDefault(symbol, fallback), seen });
    return seen;
  }

  private admitsDefault(symbol: string, fallback: string): boolean {
    const keeps = this.facts.admits(symbol, "") || this.facts.admits(symbol, fallback);
    if (keeps) this.defaults.set(symbol, fallback);
    return keeps;
  }

  /** Computes again if a later fork ruled out a default that had been used. */
  run<Result>(compute: (path: Path) => Result): Result {
    const { choose } = this;
    const result = compute(this);
    if ([...this.defaults].every(([symbol, fallback]) => this.admitsDefault(symbol, fallback))) return result;
    this.results.clear();
    this.granted.clear();
    this.choose = choose;
    return compute(this);
  }
}

export interface Outcome<Result> {
  readonly path: Path;
  readonly result: Result;
}

/** Every path that a computation can take, depth first. Past `mostForks` on one path, tests stay open. */
export function* eachPath<Result>(
  budget: Budget,
  compute: (path: Path) => Result,
  mostForks = Infinity,
  given: readonly Decision[] = [],
): Generator<Outcome<Result>> {
  let planned: boolean[] = [];
  do {
    const taken: boolean[] = [];
    const choose = (): boolean | undefined => {
      if (taken.length >= mostForks) return undefined;
      taken.push(planned[taken.length] ?? true);
      return taken.at(-1);
    };
    const path = new Path(budget, choose, given);
    const result = path.run(compute);
    path.stopForking();
    yield { path, result };
    const last = taken.lastIndexOf(true);
    planned = last < 0 ? [] : [...taken.slice(0, last), false];
  } while (planned.length > 0);
}

/**
 * The results of a computation on the paths where a guard holds, less those where it gives none. Past `mostPaths`,
 * it gives some whole paths that between them take each branch, and one on which all that is undecided is unknown.
 */
export function explore<Result>(
  budget: Budget,
  guard: Truth,
  compute: (path: Path) => Result | undefined,
  mostPaths: number = limits.paths,
): Outcome<Result>[] {
  const given = pathBehind(guard);
  let forksOfGuard = 0;
  const guarded = (path: Path): Result | undefined => {
    const holds = path.get(guard);
    forksOfGuard = path.facts.decisions.length;
    if (holds === undefined) path.grant(guard);
    return holds === false ? undefined : compute(path);
  };
  const hasResult = (outcome: Outcome<Result | undefined>): outcome is Outcome<Result> => outcome.result !== undefined;
  const outcomes: Outcome<Result>[] = [];
  const deadline = budget.spent + mostStepsToExplore;
  let runs = 0;
  for (const outcome of eachPath(budget, guarded, Infinity, given)) {
    if (hasResult(outcome)) outcomes.push(outcome);
    const forks = outcome.path.facts.decisions.length - forksOfGuard;
    // A first path with that many forks is not a ladder, whose first step is short, but a product.
    const isProduct =
      (outcomes.length === 1 && forks > 12) ||
      (runs === runsBeforeSampling && hasFarMorePaths(budget, guarded, given, mostPaths));
    if (isProduct || outcomes.length > mostPaths || ++runs > 4 * mostPaths + 16 || budget.spent > deadline) {
      const start = wayInto(budget, guard, given);
      const whole = start ? coveringPaths(budget, guarded, start, mostPaths / 2) : [];
      return [...whole, ...eachPath(budget, guarded, 0, given)].filter(hasResult);
    }
  }
  return outcomes;
}

/**
 * Tells from a few paths, chosen as by a coin, that counting them all would pass `most`. Among `most` paths, the chance
 * of meeting one with n forks is at most `most` / 2^n, so a wrong yes has a chance of about one in a million.
 */
function hasFarMorePaths(
  budget: Budget,
  compute: (path: Path) => unknown,
  given: readonly Decision[],
  most: number,
): boolean {
  let seed = 1;
  let surprise = 0;
  for (let round = 0; round < 24 && surprise < 24; round++) {
    let forks = 0;
    const toss = (): boolean => {
      forks++;
      seed = (seed * 48_271) % 2_147_483_647;
      return seed % 1024 < 512;
    };
    if (new Path(budget, toss, given).run(compute) === undefined) continue;
    if (2 ** forks <= most) return false;
    surprise += forks - Math.log2(most);
  }
  return surprise >= 24;
}

function pathBehind(guard: Truth): readonly Decision[] {
  for (let truth: Truth | undefined = guard; truth; truth = truth.implies?.[0]) {
    const decisions = truth.decisions ?? truth.implies?.[1]?.decisions;
    if (decisions) return decisions;
  }
  return [];
}

/** Some answers under which a guard holds. */
function wayInto(budget: Budget, guard: Truth, given: readonly Decision[]): readonly Decision[] | undefined {
  let runs = 0;
  for (const { path, result } of eachPath(budget, (each) => each.get(guard), Infinity, given)) {
    if (result) return path.facts.decisions;
    if (++runs > limits.paths) break;
  }
  return undefined;
}

function* coveringPaths<Result>(
  budget: Budget,
  compute: (path: Path) => Result,
  given: readonly Decision[],
  most: number,
): Generator<Outcome<Result>> {
  const visits = new Map<string, number>();
  const deadline = budget.spent + mostStepsToExplore / 2;
  for (let round = 0; round < most && budget.spent < deadline; round++) {
    let isNew = false;
    const choose = ({ id }: Test): boolean => {
      const count = visits.get(id) ?? 0;
      visits.set(id, count + 1);
      isNew ||= count < 2;
      // The false side comes last, since the rest of an `elif` ladder or a `case` lies there.
      return count === 0;
    };
    const path = new Path(budget, choose, given);
    const result = path.run(compute);
    path.stopForking();
    if (!isNew) return;
    yield { path, result };
  }
}

export const always: Truth = { compute: () => true, constant: { result: true } };
export const never: Truth = { compute: () => false, constant: { result: false } };

export function certain(holds: boolean): Truth {
  return holds ? always : never;
}

export function asked(test: Test): Truth {
  return { compute: (path) => path.decide(test) };
}

export function not(truth: Truth): Truth {
  if (truth === always || truth === never) return certain(truth === never);
  return {
    compute(path) {
      const holds = path.get(truth);
      return holds === undefined ? undefined : !holds;
    },
  };
}

export function and(first: Truth, second: Truth): Truth {
  if (first === never || second === always) return first;
  if (second === never || first === always) return second;
  return {
    implies: [first, second],
    compute(path) {
      const holds = path.get(first);
      if (holds === false) return false;
      const alsoHolds = path.get(second);
      return alsoHolds === false ? false : holds && alsoHolds;
    },
  };
}

export function or(first: Truth, second: Truth): Truth {
  if (first === never) return second;
  return second === never ? first : not(and(not(first), not(second)));
}

/** A truth whose very form depends on the path, as that of `[ $A = b ]` depends on what `A` holds. */
export function deferred(build: (path: Path) => Truth): Truth {
  const form: Lazy<Truth> = { compute: build };
  return {
    compute(path) {
      const truth = path.get(form);
      return truth && path.get(truth);
    },
  };
}

/** Holds on one path, and on all that extend it. */
export function along({ facts: { decisions } }: Path): Truth {
  if (decisions.length === 0) return always;
  return {
    decisions,
    compute(path) {
      let isOpen = false;
      for (const { test, holds } of decisions) {
        const answer = path.decide(test);
        if (answer === !holds) return false;
        isOpen ||= answer === undefined;
      }
      return isOpen ? undefined : true;
    },
  };
}
