import { type Decision, Facts, type Test } from "./facts";
import { eachPath, Path, type Truth } from "./paths";

/** The places where the script may have ended so far, the latest first. */
export interface Exit {
  readonly guard: Truth;
  readonly earlier: Exit | undefined;
  /** The tests that it turns on, and whether it is taken on a path that answers none of them. */
  blank?: { readonly tests: readonly Test[]; readonly ends: boolean | undefined };
  /** Some sets of answers that each lead here. */
  ways?: readonly (readonly Decision[])[];
}

const mostExits = 100;
const mostWays = 8;
const mostAttempts = 500;

/** Whether some run takes this path without having ended. Exits never fork a path: they only rule some out. */
export function survives(path: Path, latest: Exit | undefined): boolean {
  const open: Exit[] = [];
  let isConcerned = false;
  for (let exit = latest, left = mostExits; exit && left > 0; exit = exit.earlier, left--) {
    const blank = onBlankPath(exit, path);
    const concerns = blank.tests.some((test) => path.facts.concerns(test));
    const ends = concerns ? path.get(exit.guard) : blank.ends;
    if (ends) return false;
    if (ends === undefined) open.push(exit);
    isConcerned ||= concerns && ends === undefined;
  }
  if (!isConcerned) return true;
  const ways = open.flatMap((exit) => waysTo(exit, path));
  const isRelated = (way: readonly Decision[]): boolean => way.some(({ test }) => path.facts.concerns(test));
  const related = ways.filter(isRelated);
  if (related.length === 0) return true;
  return canAvoid([...related, ...ways.filter((way) => !isRelated(way))], new Facts(path.facts.decisions));
}

function onBlankPath(exit: Exit, { budget }: Path): NonNullable<Exit["blank"]> {
  if (exit.blank) return exit.blank;
  const tests: Test[] = [];
  exit.blank = { tests, ends: new Path(budget, (test) => void tests.push(test)).get(exit.guard) };
  return exit.blank;
}

function waysTo(exit: Exit, { budget }: Path): readonly (readonly Decision[])[] {
  if (exit.ways) return exit.ways;
  const ways: (readonly Decision[])[] = [];
  let runs = 0;
  for (const { path, result } of eachPath(budget, (each) => each.get(exit.guard))) {
    if (result) ways.push(path.facts.decisions);
    if (++runs >= mostWays) break;
  }
  exit.ways = ways;
  return ways;
}

/** Looks for answers that leave each way at some step. A search that runs too long counts as a success. */
function canAvoid(ways: readonly (readonly Decision[])[], facts: Facts): boolean {
  let attempts = 0;
  const avoidFrom = (index: number): boolean => {
    const way = ways[index];
    if (!way || ++attempts > mostAttempts) return true;
    if (way.some(({ test, holds }) => facts.answer(test) === !holds)) return avoidFrom(index + 1);
    return way.some(({ test, holds }) => {
      if (facts.answer(test) !== undefined) return false;
      facts.add({ test, holds: !holds });
      const avoided = avoidFrom(index + 1);
      facts.undo();
      return avoided;
    });
  };
  return avoidFrom(0);
}
