import { type Decision, Decisions, type Test } from "../../branches/decisions";
import { eachPath } from "../../branches/explore";
import type { BranchPath, Predicate } from "../../branches/paths";

type Answers = readonly Decision[];

/** The places where the script may have ended so far, the latest first. */
export interface Exit {
  readonly guard: Predicate;
  readonly earlier: Exit | undefined;
  escapes?: Escapes;
  /** Answers that have led past it and all the earlier ones. Most paths to a command can share them. */
  waysPast?: readonly Answers[];
  /** No answers lead past it and the earlier ones, unless a file or a program changes its own. */
  seemsFinal?: boolean;
}

/** Sets of answers under which an exit is not taken. */
interface Escapes {
  readonly found: readonly Answers[];
  /** `first`: the search stopped at one. `some`: it gave up. */
  readonly extent: "first" | "some" | "all";
}

const mostExits = 100;
const mostRuns = 16;
const mostAttempts = 500;
const mostWaysPast = 8;

/** Whether some run takes this path without having ended. Exits never fork a path: they only rule some out. */
export function survives(path: BranchPath, latest: Exit | undefined): boolean {
  if (!latest) return true;
  const { decided } = path;
  const isAtStake = ({ test }: Decision): boolean => decided.concerns(test);
  if (latest.waysPast?.some((way) => decided.allows(way.filter(isAtStake)))) return true;
  const related: Exit[] = [];
  const others: Exit[] = [];
  for (let exit: Exit | undefined = latest, left = mostExits; exit && left > 0; exit = exit.earlier, left--) {
    const { found, extent } = escapesFrom(exit, path, false);
    if (found.length === 0 && extent === "all") return false;
    (found.length === 0 || found.some((answers) => answers.some(isAtStake)) ? related : others).push(exit);
  }
  const way = wayPast([...related, ...others], path);
  if (way?.isProven) latest.waysPast = [way.answers, ...(latest.waysPast ?? [])].slice(0, mostWaysPast);
  if (way) return true;
  if (related.length > 0 || !others.some(asksFileOrProgram)) return false;
  latest.seemsFinal = true;
  return true;
}

/** A test that was not followed, and on which the script may have ended. Call it after `survives`. */
export function testBarring(latest: Exit | undefined): Test | undefined {
  for (let exit = latest, left = mostExits; exit && left > 0; exit = exit.earlier, left--) {
    const barring = exit.escapes?.found.flat().find(({ test }) => test.isUnfollowed || latest?.seemsFinal);
    if (barring) return barring.test;
  }
  return undefined;
}

/** Files and programs may answer differently the second time, so a command that they alone seem to bar is still checked. */
function asksFileOrProgram({ escapes }: Exit): boolean {
  return escapes?.found.some((answers) => answers.some(({ test }) => !test.about)) ?? false;
}

function escapesFrom(exit: Exit, { budget }: BranchPath, wantsAll: boolean): Escapes {
  if (exit.escapes && !(wantsAll && exit.escapes.extent === "first")) return exit.escapes;
  const found: Answers[] = [];
  let extent: Escapes["extent"] = "all";
  let runs = 0;
  // Scripts end on what is empty or missing, so the first way tried is that on which no test holds.
  for (const { path, result } of eachPath(budget, (each) => each.get(exit.guard), { firstAnswer: false })) {
    if (!result) found.push(path.decided.decisions);
    if (found.length > 0 && !wantsAll) extent = "first";
    else if (++runs >= mostRuns) extent = "some";
    if (extent !== "all") break;
  }
  exit.escapes = { found, extent };
  return exit.escapes;
}

/** Looks for answers that agree with a path and escape each exit. A search that cannot be finished counts as a success. */
function wayPast(exits: readonly Exit[], path: BranchPath): { answers: Answers; isProven: boolean } | undefined {
  const facts = new Decisions(path.decided.decisions);
  const chosen: Answers[] = [];
  let attempts = 0;
  const escapeFrom = (index: number): boolean => {
    const exit = exits[index];
    if (!exit || ++attempts > mostAttempts) return true;
    const works = (answers: Answers): boolean =>
      facts.supposing(answers, () => escapeFrom(index + 1) && chosen.push(answers) > 0);
    const [first] = escapesFrom(exit, path, false).found;
    if (first && works(first)) return true;
    const { found, extent } = escapesFrom(exit, path, true);
    if (found.slice(1).some(works)) return true;
    return extent === "some" && path.get(exit.guard) !== true && escapeFrom(index + 1);
  };
  return escapeFrom(0) ? { answers: chosen.flat(), isProven: chosen.length === exits.length } : undefined;
}
