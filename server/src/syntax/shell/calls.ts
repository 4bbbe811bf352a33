import type { Predicate } from "../../branches/paths";
import { always, and, not, or } from "../../branches/predicate";
import { forget } from "./assignments";
import { setPositionals } from "./builtins";
import type { Captures } from "./captures";
import { succeeds } from "./conditions";
import type { Definition, Functions } from "./functions";
import { idleReaches } from "./reach";
import { positionals } from "./snapshot";
import type { State } from "./state";
import type { Command, Function as FunctionNode, Script, SyntaxNode } from "./syntax";
import { leavesNoTrace } from "./traces";

const deepestCalls = 40;

export function inScript(state: State, script: Script, file: string | undefined, run: () => Predicate): Predicate {
  const outer = { script: state.script, file: state.file, statement: state.statement, test: state.test };
  Object.assign(state, { script, file, test: undefined });
  const status = run();
  Object.assign(state, outer);
  return status;
}

/** Follows the definitions and calls of functions. */
export class Calls {
  readonly called = new Set<FunctionNode>();
  private readonly uncalled = new Map<FunctionNode, Definition>();
  /** The index of a top-level statement of the main script that is known to bear on one. Absent once none is left. */
  private readonly ahead: { launch?: number; benchmark?: number } = { launch: -1, benchmark: -1 };

  constructor(
    private readonly state: State,
    private readonly run: (body: FunctionNode["body"]) => Predicate,
    private readonly functions: Functions,
    private readonly captures: Captures,
    private readonly main: Script | undefined,
  ) {}

  /** The main script's functions that nothing has called may be called from elsewhere. */
  runUncalled(): void {
    const { state } = this;
    const [{ unfollowed }, hasVariables] = [state, state.variables.time > 0];
    // Callers tend to come after what they call, and give it better arguments than none.
    for (const definition of [...this.uncalled.values()].reverse()) {
      if (this.called.has(definition.node)) continue;
      Object.assign(state, { guard: always, exits: undefined, jumps: [], hasUnreadCode: true, unfollowed });
      // Whoever calls it may first change the variables.
      if (hasVariables) state.doubt(definition.node.name);
      state.isolated(() => {
        forget(state, positionals);
        return this.enter(definition);
      });
    }
  }

  /**
   * After the last launch and benchmark, a library's functions can change no finding, and what they assign is unknown.
   * Between the two, the same goes for one that leaves no trace, if nothing takes its status or output.
   */
  passesOver(definition: Definition, reached: number, heedsStatus: boolean): boolean {
    const { state, main, functions } = this;
    const { node, script } = definition;
    if (script === main || state.script !== main || state.frames.length > 0) return false;
    const isOver = this.isPast("benchmark", main, reached);
    const isUnnoticed = !heedsStatus && !this.captures.isCollecting && leavesNoTrace(definition, functions);
    if (!isOver && !(isUnnoticed && this.isPast("launch", main, reached))) return false;
    const reaches = idleReaches(state, [node], script, functions);
    if (!reaches || reaches.some(({ measures }) => measures)) return false;
    const { time } = state.variables;
    const assigned = new Set<string>();
    for (const { assigns } of reaches) for (const name of assigns) assigned.add(name);
    for (const name of assigned) forget(state, name);
    if (!isOver) state.variables.rewindAll(time);
    return true;
  }

  /** Whether no launch is ahead, or neither a launch nor a benchmark. */
  private isPast(last: "launch" | "benchmark", main: Script, reached: number): boolean {
    const { state, functions, ahead } = this;
    const known = ahead[last];
    if (known === undefined || reached <= known) return known === undefined;
    const counts = (code: readonly SyntaxNode[]): boolean =>
      idleReaches(state, code, main, functions)?.some(({ measures }) => measures && last === "benchmark") ?? true;
    const hasWritten = state.invocations.some(({ step }) => !state.steps[step]?.isLaunch);
    const isNeeded = hasWritten || counts([...this.uncalled.keys()].filter((each) => !this.called.has(each)));
    const index = isNeeded ? reached : main.tree.commands.findLastIndex((each, at) => at < reached || counts([each]));
    ahead[last] = index < reached ? undefined : index;
    return index < reached;
  }

  define(node: FunctionNode): Predicate {
    const { script, file, guard } = this.state;
    const earlier = guard === always ? undefined : this.functions.get(node.name.value);
    const definition = { node, script, file, guard, earlier: earlier?.node === node ? undefined : earlier };
    this.functions.define(definition);
    if (node.name.value === "command_not_found_handle") this.state.doubt(node.name);
    if (script === this.main) this.uncalled.set(node, definition);
    return always;
  }

  call(definition: Definition, command: Command): Predicate {
    const { state } = this;
    const { earlier, guard, node } = definition;
    const isRecursive = state.frames.filter(({ name }) => name === node.name.value).length > 1;
    if (isRecursive || state.frames.length > deepestCalls) {
      this.captures.markUnknown();
      state.doubt(command);
      return succeeds(state.snapshot(), command);
    }
    const run = (): Predicate => {
      const { time } = state.variables;
      const [wasMarked, mentionsLaunch] = [state.marked.has(positionals), state.mentionsLaunch(state.text(command))];
      setPositionals(state, command.args);
      state.setMarked(positionals, mentionsLaunch);
      const status = this.enter(definition);
      state.setMarked(positionals, wasMarked);
      state.variables.rewind(positionals, time);
      return status;
    };
    if (!earlier) return run();
    const status = and(guard, state.branch(guard, undefined, run));
    const otherwise = state.branch(not(guard), undefined, () => this.call(earlier, command));
    return or(status, and(not(guard), otherwise));
  }

  private enter({ node, script, file }: Definition): Predicate {
    const { state } = this;
    const { guard, frames, references } = state;
    const mark = state.jumps.length;
    const locals = new Map<string, number>();
    this.called.add(node);
    // Its arguments are kept with the script's variables, which is what makes endless calls slow to refuse.
    state.host.budget.spend(8);
    state.frames = [{ name: node.name.value, locals }, ...frames];
    const last = inScript(state, script, file, () => this.run(node.body));
    let status = and(state.guard, last);
    for (const jump of state.land(mark, () => true).reverse()) status = or(and(jump.guard, jump.status), status);
    for (const [name, time] of locals) state.restore(name, time);
    Object.assign(state, { guard, frames, references });
    return status;
  }
}
