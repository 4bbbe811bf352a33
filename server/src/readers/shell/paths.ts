import { LimitExceeded, limits } from "../../text/limits";
import { type Decision, Facts, type Test } from "./facts";

/** A value that is only worked out when a command needs it, along the path that is then being followed. */
export interface Lazy<Result> {
  readonly compute: (path: Path) => Result | undefined;
  /** Kept once it has proved to be the same on every path. */
  constant?: { readonly result: Result | undefined };
}

/** Undefined where a path cannot tell. */
export interface Truth extends Lazy<boolean> {
  /** What must hold if this does. */
  readonly implies?: readonly Truth[];
}

const mostSteps = 2_000_000;
const deepestChain = 250;

/** Bounds the work on one file, whatever its loops, calls and branches multiply to. */
export class Budget {
  private left = mostSteps;

  spend(steps: number): void {
    this.left -= steps;
    if (this.left < 0) throw new LimitExceeded(`This script takes more than 2,000,000 steps to follow`);
  }
}

type Chooser = (test: Test) => boolean | undefined;

/** One way through a script. It forks only at the tests that something asks about. */
export class Path {
  readonly facts = new Facts();
  private readonly results = new Map<Lazy<unknown>, unknown>();
  private readonly granted = new Set<Lazy<unknown>>();
  private readonly defaults = new Map<string, string>();
  /** Grows whenever a result draws on something that another path may see differently. */
  private reliance = 0;
  private depth = 0;

  constructor(
    readonly budget: Budget,
    private choose?: Chooser,
  ) {}

  get<Result>(lazy: Lazy<Result>): Result | undefined {
    if (lazy.constant) return lazy.constant.result;
    if (this.results.has(lazy) || this.depth >= deepestChain) {
      this.reliance++;
      return this.results.get(lazy) as Result | undefined;
    }
    this.budget.spend(1);
    const before = this.reliance;
    this.depth++;
    const result = lazy.compute(this);
    this.depth--;
    if (this.reliance === before) lazy.constant = { result };
    else this.results.set(lazy, result);
    return result;
  }

  decide(test: Test): boolean | undefined {
    this.reliance++;
    const known = this.facts.answer(test);
    const holds = known ?? this.choose?.(test);
    if (known === undefined && holds !== undefined) this.facts.add({ test, holds });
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
    this.reliance++;
    const keeps = this.facts.admits(symbol, "") || this.facts.admits(symbol, fallback);
    if (keeps) this.defaults.set(symbol, fallback);
    return keeps;
  }

  /** Computes again if a later fork ruled out a default that had been used. */
  run<Result>(compute: (path: Path) => Result): Result {
    const { choose } = this;
    const result = compute(this);
    if ([...this.defaults].every(([symbol, fallback]) => this.keepsDefault(symbol, fallback))) return result;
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
): Generator<Outcome<Result>> {
  let planned: boolean[] = [];
  do {
    const taken: boolean[] = [];
    const path = new Path(budget, () => {
      if (taken.length >= mostForks) return undefined;
      taken.push(planned[taken.length] ?? true);
      return taken.at(-1);
    });
    const result = path.run(compute);
    path.stopForking();
    yield { path, result };
    const last = taken.lastIndexOf(true);
    planned = last < 0 ? [] : [...taken.slice(0, last), false];
  } while (planned.length > 0);
}

/** The results of a computation on the paths where a guard holds, less those where it gives none. */
export function explore<Result>(
  budget: Budget,
  guard: Truth,
  compute: (path: Path) => Result | undefined,
): Outcome<Result>[] {
  const guarded = (path: Path): Result | undefined => {
    const holds = path.get(guard);
    if (holds === undefined) path.grant(guard);
    return holds === false ? undefined : compute(path);
  };
  const hasResult = (outcome: Outcome<Result | undefined>): outcome is Outcome<Result> => outcome.result !== undefined;
  const outcomes: Outcome<Result>[] = [];
  let runs = 0;
  for (const outcome of eachPath(budget, guarded)) {
    if (hasResult(outcome)) outcomes.push(outcome);
    const isHopeless = ++runs > 4 * limits.paths || (runs === 1 && outcome.path.facts.decisions.length > 32);
    if (outcomes.length > limits.paths || isHopeless) {
      return [...coveringPaths(budget, guarded), ...eachPath(budget, guarded, 4)].filter(hasResult);
    }
  }
  return outcomes;
}

/** A few whole paths that between them take each branch, so that what stands in one is still checked. */
function* coveringPaths<Result>(budget: Budget, compute: (path: Path) => Result): Generator<Outcome<Result>> {
  const visits = new Map<string, number>();
  for (let round = 0; round < limits.paths / 2; round++) {
    let isNew = false;
    const path = new Path(budget, ({ id }) => {
      const count = visits.get(id) ?? 0;
      visits.set(id, count + 1);
      isNew ||= count < 2;
      // The false side comes last, since the rest of an `elif` ladder or a `case` lies there.
      return count === 0;
    });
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

export function allOf(decisions: readonly Decision[]): Truth {
  return decisions.reduce((all, { test, holds }) => and(all, holds ? asked(test) : not(asked(test))), always);
}
