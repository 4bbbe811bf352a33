import { eachPath } from "../../branches/explore";
import { BranchPath, Budget } from "../../branches/paths";
import { limits } from "../../text/limits";
import type { Routine } from "./code";
import type { Built } from "./commands";
import type { Outline } from "./outline";
import { deadEnd, type Question } from "./questions";
import { type Audit, Run, Runner } from "./run";
import { Covering, Distinct, scenarioName, scenariosOf } from "./selection";
import { defines } from "./slice";
import { type Ending, Trodden } from "./trodden";
import { type Piece, piecesIn } from "./values";

export interface Builds {
  readonly commands: readonly Built[];
  /** Only some paths were followed. */
  readonly isSampled: boolean;
}

const mostKeptWhole = 64;
/** A path without a command may have gone down a ladder of checks, each of which adds just one path. None is 64 deep. */
const mostPathsOfLadder = 2 ** 64;
const mostIdleRounds = 24;
const mostStepsToExplore = 300_000;
const mostSteps = 3_000_000;

/** The commands that a file builds, one for each path. */
export function commandsIn(outline: Outline, audit?: Audit): Builds {
  const runner = new Runner(outline, audit);
  const commands: Built[] = [];
  let isSampled = false;
  const follow = (routine: Routine): Built[] => {
    const found = runner.steps < mostSteps ? commandsOf(runner, routine) : { commands: [], isSampled: true };
    isSampled ||= found.isSampled;
    return [...found.commands];
  };
  const roots = new Set<Routine>();
  for (const routine of builders(outline)) {
    if (runner.entered.has(routine)) continue;
    roots.add(routine);
    commands.push(...follow(routine));
  }
  // Other files may call a function with other arguments, and so reach flags that this one does not.
  const unseen = outline.flags.filter(
    ({ node, routine }) => !runner.evaluated.has(node) && runner.entered.has(routine) && !roots.has(routine),
  );
  for (const routine of new Set(unseen.map((flag) => flag.routine))) {
    if (outline.factsOf(routine).parent !== outline.code.top || !outline.factsOf(routine).whole.hasSeed) continue;
    const isNew = ({ origin }: Piece): boolean =>
      unseen.some(({ node }) => origin && node.start <= origin.start && origin.end <= node.end);
    for (const command of follow(routine))
      if (piecesIn(command.value).some(isNew)) commands.push({ ...command, isLoose: true });
  }
  return { commands: withoutParts(commands), isSampled };
}

/** What is left in a variable, and is also used, is a mere part. Only a flag that no whole command has keeps it. */
function withoutParts(commands: readonly Built[]): Built[] {
  if (commands.every(({ fate }) => fate !== "left")) return [...commands];
  const used = commands.filter(({ fate }) => fate !== "left").flatMap(({ value }) => piecesIn(value));
  const seeds = new Set(used.map(({ seed }) => seed));
  const flagsIn = (pieces: readonly Piece[]): string[] => pieces.flatMap(({ text }) => text.match(/--[\w-]+/g) ?? []);
  const flags = new Set(flagsIn(used));
  return commands.flatMap((command) => {
    if (command.fate !== "left" || !seeds.has(command.seed)) return [command];
    return flagsIn(piecesIn(command.value)).some((flag) => !flags.has(flag)) ? [{ ...command, isLoose: true }] : [];
  });
}

/** The functions that handle a command, callers ahead of those that they call. */
function builders(outline: Outline): Routine[] {
  const all = [...outline.routines]
    .filter(([routine, { statements }]) =>
      statements.some((each) => !defines(each) && outline.carries(outline.summaryOf(each), routine)),
    )
    .map(([routine]) => routine);
  const ordered = new Set<Routine>();
  const seen = new Set<Routine>();
  const isBuilder = new Set(all);
  const visit = (routine: Routine): void => {
    if (seen.has(routine)) return;
    seen.add(routine);
    const { parent } = outline.factsOf(routine);
    const name = parent?.isClass ? `self.${routine.name}` : (routine.name ?? "");
    for (const caller of [parent, ...(outline.reads.get(name) ?? []).map((read) => read.routine)])
      if (caller) visit(caller);
    if (isBuilder.has(routine)) ordered.add(routine);
  };
  for (const routine of all) visit(routine);
  return [...ordered];
}

function commandsOf(runner: Runner, routine: Routine): Builds {
  const once = (path: BranchPath): Built[] => {
    const run = new Run(runner, path);
    const { commands } = run;
    try {
      run.start(routine);
      commands.close();
    } catch (error) {
      if (error !== deadEnd) throw error;
    }
    const { decisions } = path.decided;
    return commands.finished.map((command) => ({
      ...command,
      decisions,
      misses: commands.misses,
      isLoose: commands.hasFaults,
    }));
  };
  const found = new Distinct();
  const deadline = Math.min(runner.steps + mostStepsToExplore, mostSteps);
  // Scoping a flag to a scenario is proved on every path, so more of them are worth following.
  const mostRuns = scenarioName.test(runner.outline.code.source.text) ? 2 * limits.paths : 2 * mostKeptWhole;
  let runs = 0;
  let isWhole = true;
  let { steps } = runner;
  const trodden = new Trodden();
  for (const { path, result } of eachPath(new Budget(), once, {})) {
    for (const command of result) found.add(command);
    if (result.length === 0) trodden.add(path.decided.decisions, runner.steps - steps, false);
    steps = runner.steps;
    // The choices that one path has passed tell how many paths there are.
    const size = path.decided.decisions.reduce(
      (product, { test, holds }) => product * (holds ? ((test as Question).among ?? 2) : 1),
      1,
    );
    const isProduct = size > (result.length > 0 ? mostRuns : mostPathsOfLadder);
    isWhole = ++runs <= mostRuns && !isProduct && found.all.size <= limits.paths && runner.steps < deadline;
    if (!isWhole) break;
  }
  const all = [...found.all.values()];
  if (isWhole && (all.length <= mostKeptWhole || all.some((command) => scenariosOf(command).length > 0)))
    return { commands: all, isSampled: false };
  const covering = new Covering();
  if (!isWhole) sample(runner, once, covering, trodden);
  for (const command of all) covering.add(command);
  return { commands: covering.kept, isSampled: true };
}

/** Takes paths as by a coin, the same ones each time, until they bring nothing new. */
function sample(
  runner: Runner,
  once: (path: BranchPath) => readonly Built[],
  covering: Covering,
  trodden: Trodden,
): void {
  const deadline = Math.min(runner.steps + mostStepsToExplore / 2, mostSteps);
  // The answers that have ended a path early, or else few would get past a row of checks.
  const fatal = new Map<string, boolean>();
  const coinOf = (round: number): ((question: Question) => boolean) => {
    let seed = (round * 2_654_435_761) % 2_147_483_647;
    return ({ id, among }) => {
      seed = (seed * 48_271) % 2_147_483_647;
      const isAvoided = among === undefined && fatal.has(id) && (seed >> 4) % 16 > 0;
      return isAvoided ? !fatal.get(id) : (seed >> 8) % (among ?? 2) === 0;
    };
  };
  const follow = (round: number): Ending => {
    const { steps } = runner;
    const path = new BranchPath(new Budget(), coinOf(round));
    const commands = once(path);
    for (const command of commands) covering.add(command);
    return trodden.add(path.decided.decisions, runner.steps - steps, commands.length > 0);
  };
  let idle = 0;
  for (let round = 1; round <= limits.paths && idle < mostIdleRounds && runner.steps < deadline; round++) {
    const before = covering.kept.length;
    const known = trodden.endingOf(coinOf(round));
    runner.steps += known?.steps ?? 0;
    const { hasCommands, last } = known ?? follow(round);
    if (hasCommands) idle = covering.kept.length > before ? 0 : idle + 1;
    else if (last) fatal.set(last.test.id, last.holds);
  }
}
