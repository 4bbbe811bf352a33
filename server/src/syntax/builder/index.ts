import type { Decision } from "../../branches/decisions";
import { eachPath } from "../../branches/explore";
import { BranchPath, Budget } from "../../branches/paths";
import { LimitExceeded, limits } from "../../text/limits";
import type { Code, Routine } from "./code";
import type { Command, Miss } from "./commands";
import { Outline, type Seeds } from "./outline";
import { deadEnd, type Question } from "./questions";
import { type Audit, Run, Runner } from "./run";
import { defines } from "./slice";
import { type Piece, piecesIn, type Value } from "./values";

/** A command, with the answers that lead to it. */
export interface Built extends Command {
  decisions: readonly Decision[];
  readonly misses: readonly Miss[];
  /** Its words may not all be passed together. */
  readonly isLoose: boolean;
}

export interface Builds {
  readonly commands: readonly Built[];
  /** Only some paths were followed. */
  readonly isSampled: boolean;
}

const mostRuns = 2 * limits.paths;
const mostSamples = limits.paths;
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
  const used = new Set(
    commands.filter(({ fate }) => fate !== "left").flatMap(({ value }) => piecesIn(value).map(({ seed }) => seed)),
  );
  return { commands: commands.filter(({ fate, seed }) => fate !== "left" || !used.has(seed)), isSampled };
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
  let runs = 0;
  let isWhole = true;
  for (const { path, result } of eachPath(new Budget(), once, {})) {
    for (const command of result) found.add(command);
    // A ladder has many paths with few answers each; this many on one path make a product.
    const size = path.decided.decisions.reduce(
      (product, { test, holds }) => product * (holds ? ((test as Question).among ?? 2) : 1),
      1,
    );
    isWhole = ++runs <= mostRuns && found.all.size <= limits.paths && runner.steps < mostSteps && size <= 16 * mostRuns;
    if (!isWhole) break;
  }
  if (isWhole) return { commands: [...found.all.values()], isSampled: false };
  const samples = new Distinct();
  for (let round = 1; round <= mostSamples && runner.steps < mostSteps; round++) {
    let seed = (round * 2_654_435_761) % 2_147_483_647;
    const toss = ({ among = 2 }: Question): boolean => {
      seed = (seed * 48_271) % 2_147_483_647;
      return (seed >> 8) % among === 0;
    };
    for (const command of once(new BranchPath(new Budget(), toss))) samples.add(command);
  }
  return { commands: covering([...samples.all.values(), ...found.all.values()]), isSampled: true };
}

/** Commands that differ in their text, in where it is written, or in the scenario that they are for. */
class Distinct {
  readonly all = new Map<string, Built>();

  add(command: Built): void {
    const scenarios = command.decisions
      .filter(({ test, holds }) => holds && /latency|lowlat|throughput|interactive/i.test(test.label))
      .map(({ test }) => test.id);
    const key = [
      command.fate,
      command.at?.start,
      ...partsOf(command),
      ...scenarios,
      ...command.setting.scenarios.values(),
    ].join("\0");
    const same = this.all.get(key);
    if (!same) this.all.set(key, command);
    else
      same.decisions = same.decisions.filter(({ test, holds }) =>
        command.decisions.some((other) => other.test.id === test.id && other.holds === holds),
      );
  }
}

function partsOf({ value, env, launcher }: Command): string[] {
  const values = [value, env, launcher?.model].filter((each) => each !== undefined);
  const unknown =
    value.kind === "list"
      ? value.items.flatMap((item, index) => (item.kind === "unknown" ? [`${index} ${item.at.start}`] : []))
      : [];
  return [
    ...values.flatMap((each) => piecesIn(each)).map(({ origin, text }) => `${origin?.start} ${text}`),
    ...unknown,
  ];
}

/** Enough of the commands to show each literal with each other one that it meets, since most faults lie between two flags. */
function covering(commands: readonly Built[]): Built[] {
  const numbers = new Map<string, number>();
  const pairs = new Set<number>();
  const kept: Built[] = [];
  for (const command of commands) {
    const parts = [...new Set(partsOf(command).filter((part) => / .*\w/s.test(part)))].slice(0, 200).map((part) => {
      if (!numbers.has(part)) numbers.set(part, numbers.size);
      return numbers.get(part) ?? 0;
    });
    const before = pairs.size;
    for (const a of parts) for (const b of parts) if (a <= b) pairs.add(a * 32_768 + b);
    if (pairs.size > before && kept.length < limits.paths) kept.push(command);
  }
  return kept;
}

/** The values of a file's top-level variables, as far as they depend on no condition. */
export function constantsOf(code: Code): ReadonlyMap<string, Value> {
  const none: Seeds = { isEntryPoint: () => false, launchers: new Set() };
  const outline = new Outline(code, none);
  const { whole, locals } = outline.factsOf(code.top);
  const run = new Run(new Runner(outline), new BranchPath(new Budget()));
  try {
    run.prepare(code.top, { ...whole, reads: locals }, { ...code.top, end: code.top.start });
  } catch (error) {
    if (error !== deadEnd) throw error;
  }
  return run.scope.variables;
}

/** Code is walked by recursion, so a chain of thousands of calls or `elif`s counts as nesting. */
export function withinNesting<Result>(compute: () => Result): Result {
  try {
    return compute();
  } catch (error) {
    if (error instanceof RangeError) throw new LimitExceeded(`This file nests more than ${limits.nesting} levels deep`);
    throw error;
  }
}
