import type { Decision } from "../../branches/decisions";
import type { Question } from "./questions";

/** What a path came to. */
export interface Ending {
  readonly steps: number;
  readonly hasCommands: boolean;
  readonly last: Decision | undefined;
}

interface Fork {
  question?: Question;
  ending?: Ending;
  yes?: Fork;
  no?: Fork;
}

/** The paths of a function that have nothing more to give. A sample comes upon many of them again. */
export class Trodden {
  private readonly start: Fork = {};

  add(decisions: readonly Decision[], steps: number, hasCommands: boolean): Ending {
    let fork = this.start;
    for (const { test, holds } of decisions) {
      // The only choice that is left is taken without asking.
      if ((test as Question).among === 1) continue;
      const side = holds ? "yes" : "no";
      fork.question = test;
      fork[side] ??= {};
      fork = fork[side];
    }
    fork.ending = { steps, hasCommands, last: decisions.at(-1) };
    return fork.ending;
  }

  /** Undefined where the answers lead to a new path. */
  endingOf(answer: (question: Question) => boolean): Ending | undefined {
    let fork: Fork | undefined = this.start;
    while (fork?.question) fork = answer(fork.question) ? fork.yes : fork.no;
    return fork?.ending;
  }
}
