import type { Origin } from "../text/source";

/** A question that the text cannot answer. */
export interface Test {
  /** Equal for the same question, wherever it is written. */
  readonly id: string;
  readonly label: string;
  /** The label of its failure, where there is a better one than `not …`. */
  readonly denial?: string;
  readonly origin: Origin;
  /** Set when the answer follows from one unknown value alone. */
  readonly about?: ValueTest;
  /** The script's own values may decide it, in a way that is not followed. One of its answers may then never occur. */
  readonly isUnfollowed?: boolean;
  readonly selects?: { readonly variable: string; readonly values: readonly string[]; readonly fallback?: string };
}

export interface ValueTest {
  /** The symbol of the unknown value. */
  readonly subject: string;
  accepts(value: string): boolean;
  /** Values on and around the edges of what it accepts. */
  readonly samples: readonly string[];
}

export interface Decision {
  readonly test: Test;
  readonly holds: boolean;
}

/** Stands for any text that no test names. */
export const otherText = "\u0001";

/** The answers given along one path. Tests of one value are kept consistent by looking for a value that passes all. */
export class Decisions {
  readonly decisions: Decision[] = [];
  private readonly byId = new Map<string, boolean>();
  private readonly bySubject = new Map<string, Decision[]>();

  constructor(decisions: readonly Decision[] = []) {
    for (const decision of decisions) this.add(decision);
  }

  add(decision: Decision): void {
    const { test, holds } = decision;
    this.decisions.push(decision);
    this.byId.set(test.id, holds);
    if (!test.about) return;
    const known = this.bySubject.get(test.about.subject);
    if (known) known.push(decision);
    else this.bySubject.set(test.about.subject, [decision]);
  }

  private undo(): void {
    const test = this.decisions.pop()?.test;
    if (test) this.byId.delete(test.id);
    if (test?.about) this.bySubject.get(test.about.subject)?.pop();
  }

  /** Undefined while both answers are possible. */
  answer({ id, about }: Test): boolean | undefined {
    const same = this.byId.get(id);
    const known = about && this.bySubject.get(about.subject);
    if (same !== undefined || !about || !known?.length) return same;
    let held = "";
    for (const { test, holds } of known) if (holds) held += test.about?.samples[0] ?? "";
    const own = [...about.samples, otherText, "", held + about.samples[0], about.samples[0] + held];
    const possible = (answer: boolean): boolean => {
      const gives = (value: string): boolean => about.accepts(value) === answer && this.admits(about.subject, value);
      return own.some(gives) || known.some(({ test }) => test.about?.samples.some(gives));
    };
    return possible(true) ? (possible(false) ? undefined : true) : false;
  }

  /** In proportion to the work that `answer` does. */
  effortFor({ about }: Test): number {
    return about ? (this.bySubject.get(about.subject)?.length ?? 0) >> 4 : 0;
  }

  admits(subject: string, value: string): boolean {
    return this.bySubject.get(subject)?.every(({ test, holds }) => test.about?.accepts(value) === holds) ?? true;
  }

  concerns({ id, about }: Test): boolean {
    return this.byId.has(id) || (about !== undefined && this.bySubject.has(about.subject));
  }

  /** Whether one run can give these answers too. */
  allows(decisions: readonly Decision[]): boolean {
    return decisions.length === 0 || this.supposing(decisions, () => true);
  }

  /** Whether it can, and something then holds. */
  supposing(decisions: readonly Decision[], holds: () => boolean): boolean {
    const count = this.decisions.length;
    const agrees = (decision: Decision): boolean => {
      const answer = this.answer(decision.test);
      if (answer === undefined) this.add(decision);
      return answer !== !decision.holds;
    };
    const allowed = decisions.every(agrees) && holds();
    while (this.decisions.length > count) this.undo();
    return allowed;
  }
}
