import type { Predicate } from "../../branches/paths";
import { always, and, never, not, or } from "../../branches/predicate";
import { LimitExceeded, limits } from "../../text/limits";
import { assign, assignArithmetic, assignInExpansions, exitOnMissing, forget } from "./assignments";
import { builtins, setPositionals } from "./builtins";
import { Captures } from "./captures";
import { nameOf } from "./command-names";
import { arithmeticTest, caseTest, extendedTest, readsOwnValue, succeeds } from "./conditions";
import { type Definition, Functions } from "./functions";
import { Includes } from "./includes";
import { mayFailInside } from "./indirect-effects";
import { Loops } from "./loops";
import { preludeOf } from "./prelude";
import { divertsOutput } from "./printing";
import { idleReaches } from "./reach";
import { recordIfRelevant } from "./relevance";
import { positionals } from "./snapshot";
import { type Host, State } from "./state";
import {
  type AndOr,
  type Assignment,
  type Case,
  type Command,
  type CompoundList,
  type Function as FunctionNode,
  type If,
  type Node,
  type Pipeline,
  type PipelineNode,
  type Script,
  type Statement,
  type SyntaxNode,
  tooDeep,
} from "./syntax";
import { changesShell, isUnderstood } from "./understood";

/** Commands that prepare the ground. Whether they succeed is no branch that anyone chooses. */
const chores = /^(?:pip3?|uv|apt(?:-get)?|conda|git|mkdir|rm|cp|ln|chmod|sleep|hf|huggingface-cli|nvidia-smi)$/;
/** Programs that do some work, and are not there to judge their arguments. */
const workers =
  /^(?:cat|tee|touch|mv|ls|tar|rsync|s?cp|ssh|curl|wget|p?kill|wait|docker|srun|sbatch|ray|tail|envsubst|python[\d.]*(?= (?!-c)))\b/;
const deepestCalls = 40;

/** Walks a script once, without running anything. The state that it gives has the commands, yet to be expanded. */
export function interpret(script: Script, host: Host): State {
  const state = new State(script, host);
  new Interpreter(state, script).runAll();
  return state;
}

class Interpreter {
  private readonly loops: Loops;
  private readonly includes: Includes;
  private readonly captures: Captures;
  private readonly functions = new Functions();
  private readonly uncalled = new Map<FunctionNode, Definition>();
  private readonly called = new Set<FunctionNode>();
  private status = always;
  private depth = 0;
  /** Above 0 where a status is asked for, so that `set -e` lets a failure pass. */
  private testing = 0;
  /** The index of the main script's top-level statement that is running. */
  private reached = 0;
  /** That of one which is known to bear on a launch. */
  private launchAhead = -1;
  private isOver = false;
  private isBackground = false;
  /** Those of the compound commands and calls in progress. */
  private redirects: Command["redirects"] = [];

  /** There is no `main` script while a library is followed alone. */
  constructor(
    private readonly state: State,
    private readonly main?: Script,
  ) {
    this.loops = new Loops(
      state,
      (list) => this.runList(list),
      (list) => this.tested(() => this.runList(list)),
      this.functions,
    );
    this.captures = new Captures(state, (list) => this.runList(list), this.functions);
    this.includes = new Includes(state, (script, file) => this.include(script, file));
  }

  runAll(): void {
    const { state } = this;
    this.runList(state.script.tree);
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

  private include(script: Script, file: string | undefined): Predicate {
    const { state } = this;
    const isFirst = file !== undefined && script.isFile && this.functions.size === 0 && state.isUntouched();
    const prelude = isFirst ? preludeOf(script, file, state.host, Interpreter.followAlone) : undefined;
    if (!prelude) return this.inScript(script, file, () => this.runList(script.tree));
    state.goOnFrom(prelude.state);
    this.functions.goOnFrom(prelude.functions);
    return always;
  }

  private static followAlone(state: State): { functions: Functions; called: Set<FunctionNode> } {
    const interpreter = new Interpreter(state);
    interpreter.runAll();
    return { functions: interpreter.functions, called: interpreter.called };
  }

  private inScript(script: Script, file: string | undefined, run: () => Predicate): Predicate {
    const { state } = this;
    const outer = { script: state.script, file: state.file, statement: state.statement, test: state.test };
    Object.assign(state, { script, file, test: undefined });
    const status = run();
    Object.assign(state, outer);
    return status;
  }

  private runList({ commands }: { readonly commands: readonly Statement[] }): Predicate {
    const { state } = this;
    const { statement } = state;
    if (++this.depth > limits.nesting) throw tooDeep();
    let status = always;
    for (const [index, { command, background }] of commands.entries()) {
      if (state.guard === never) break;
      state.host.budget.spend(4);
      if (commands === this.main?.tree.commands) this.reached = index;
      state.statement = state.origin(command);
      status = background ? this.inBackground(command) : this.runChecked(command);
      this.status = status;
    }
    this.depth--;
    state.statement = statement;
    return status;
  }

  private inBackground(node: PipelineNode | AndOr): Predicate {
    const { isBackground } = this;
    this.isBackground = true;
    this.state.isolated(() => this.run(node));
    this.isBackground = isBackground;
    return always;
  }

  /** Runs a command whose failure ends the script under `set -e`. */
  private runChecked(node: PipelineNode | AndOr): Predicate {
    const { state } = this;
    const status = this.run(node);
    state.doubtIfAttributed(node);
    if (state.exitsOnError === never || this.testing > 0 || state.guard === never || status === always) return status;
    const name = node.type === "Command" ? node.name?.value : undefined;
    const isKnown = name !== undefined && (/^(?:false|test|\[|let|eval)$/.test(name) || this.functions.has(name));
    if (isKnown || /^(?:TestCommand|ArithmeticCommand|Subshell)$/.test(node.type))
      state.exitIf(and(state.exitsOnError, not(status)), node);
    else if (this.mayJudge(node) || mayFailInside(state, node, this.functions)) state.doubt(node);
    return status;
  }

  /** Whether a program may be there to refuse one of the script's values. Any other is taken to succeed. */
  private mayJudge(node: PipelineNode | AndOr): boolean {
    const { state } = this;
    const last = node.type === "Pipeline" ? node.commands.at(-1) : node;
    if (last?.type !== "Command" || !last.name || last.name.parts) return false;
    if (workers.test(state.text({ pos: last.name.pos, end: last.end }))) return false;
    const text = state.text(node);
    return (
      !builtins.has(last.name.value) &&
      !state.mentionsLaunch(text) &&
      readsOwnValue(text, state.snapshot(), state.host.budget)
    );
  }

  private tested(run: () => Predicate): Predicate {
    this.testing++;
    const status = run();
    this.testing--;
    return status;
  }

  private inSubshell(body: CompoundList): Predicate {
    const { state } = this;
    const { exits, unfollowed } = state;
    return state.isolated(() => {
      const status = this.runList(body);
      // The status of an `exit` is not kept.
      return state.exits === exits && state.unfollowed === unfollowed ? status : succeeds(state.snapshot(), body, true);
    });
  }

  private run(node: PipelineNode | AndOr | CompoundList, feeder?: Command): Predicate {
    const { state } = this;
    switch (node.type) {
      case "Command":
        return this.runCommand(node, feeder);
      case "Pipeline":
        return this.runPipeline(node);
      case "AndOr":
        return this.runAndOr(node);
      case "If":
        return this.runIf(node);
      case "Case":
        this.expand(node.word);
        return this.runCase(node);
      case "For":
      case "Select":
        for (const word of node.wordlist ?? []) this.expand(word);
        return this.loops.overWords(node);
      case "ArithmeticFor":
        return this.loops.counting(node);
      case "While":
        return this.loops.conditional(node);
      case "Function":
        return this.define(node);
      case "CompoundList":
        return this.runList(node);
      case "BraceGroup":
        return this.runList(node.body);
      case "Subshell":
        return this.inSubshell(node.body);
      case "Coproc":
        if (node.name) forget(state, node.name.value);
        return state.isolated(() => this.run(node.body));
      case "Redirected":
        return this.redirected(node.redirects, () => this.loops.overLines(node) ?? this.run(node.command));
      case "TestCommand":
        this.expand(node);
        return extendedTest(state.snapshot(), node.expression);
      case "ArithmeticCommand": {
        const predicate = node.expression ? arithmeticTest(state.snapshot(), node.expression) : never;
        assignArithmetic(state, node.expression);
        return predicate;
      }
    }
  }

  /** Carries out what the expansions under a node do. */
  private expand(node: SyntaxNode): void {
    this.captures.runIn(node);
    assignInExpansions(this.state, node);
  }

  private openAll(redirects: Command["redirects"]): void {
    for (const each of redirects) {
      if (each.descriptor?.type === "FileDescriptorVariable") forget(this.state, each.descriptor.name);
    }
  }

  /** A chore is taken to succeed, so what the script assigns when it fails is not followed. */
  private doubtIfFallback(status: Predicate, tried: Node, fallback: Node): void {
    const { state } = this;
    if (status !== always && status !== never) return;
    const name = /^(?:! )?(\S+)/.exec(state.text(tried).trimStart())?.[1] ?? "";
    const isAssumed = chores.test(name) || /^(?:cd|pushd|printf|source|\.)$/.test(name);
    if (isAssumed && /\w\+?=/.test(state.text(fallback).replace(/(?:^|\s)#.*/g, ""))) state.doubt(tried);
  }

  private redirected(redirects: Command["redirects"], run: () => Predicate): Predicate {
    this.openAll(redirects);
    const outer = this.redirects;
    if (redirects.length > 0) this.redirects = [...outer, ...redirects];
    const status = divertsOutput(redirects) ? this.captures.muted(run) : run();
    this.redirects = outer;
    return status;
  }

  private runPipeline(pipeline: Pipeline): Predicate {
    const { commands, prefixes } = pipeline;
    if (commands.length > 1) this.captures.note(pipeline, false);
    const statuses = commands.map((command, index) => {
      const previous = commands[index - 1];
      const run = (): Predicate => this.run(command, previous?.type === "Command" ? previous : undefined);
      return commands.length === 1 ? this.tested(run) : this.captures.muted(() => this.state.isolated(run));
    });
    const status = commands.length === 1 && statuses[0] ? statuses[0] : succeeds(this.state.snapshot(), pipeline);
    return prefixes.filter(({ type }) => type === "Negation").length % 2 === 1 ? not(status) : status;
  }

  /** Notes a test that picks a branch, and settles it if the text alone does. */
  private choose(predicate: Predicate, text: string): Predicate {
    const { state } = this;
    const settled = state.settle(predicate);
    if (!settled.isConstant) state.choices.push({ script: state.script, text, predicate: and(state.guard, settled) });
    return settled;
  }

  private runAndOr({ commands, operators, pos }: AndOr): Predicate {
    const { state } = this;
    let status = always;
    let before: Node = { pos, end: pos };
    for (const [index, command] of commands.entries()) {
      const isLast = index === commands.length - 1;
      const run = (): Predicate => (isLast ? this.runChecked(command) : this.tested(() => this.run(command)));
      if (index === 0) status = run();
      else {
        const holds = this.choose(status, state.text(commands[index - 1] ?? before));
        if (operators[index - 1] === "&&") status = and(holds, state.branch(holds, state.origin(before), run));
        else {
          this.doubtIfFallback(holds, commands[index - 1] ?? before, command);
          status = or(holds, state.branch(not(holds), undefined, run));
        }
      }
      before = { pos, end: command.end };
    }
    return status;
  }

  private runIf(node: If): Predicate {
    const { state } = this;
    let remaining = always;
    let status = never;
    for (const { clause, then } of [node, ...node.elif]) {
      const test = (): Predicate => this.tested(() => this.runList(clause));
      const holds = state.branch(remaining, undefined, () => this.choose(test(), state.text(clause)));
      const skipped = holds === never ? then : node.else;
      if (skipped) this.doubtIfFallback(holds, clause, skipped);
      const taken = and(remaining, holds);
      const outcome = state.branch(taken, state.origin(clause), () => this.runList(then));
      status = or(status, and(taken, outcome));
      remaining = and(remaining, not(holds));
    }
    const otherwise = state.branch(remaining, undefined, () => (node.else ? this.runList(node.else) : always));
    return or(status, and(remaining, otherwise));
  }

  private runCase({ word, items }: Case): Predicate {
    const { state } = this;
    const snapshot = state.snapshot();
    let remaining = always;
    let fallsThrough = never;
    let failed = never;
    for (const item of items) {
      const text = [word, ...item.pattern].map((each) => each.text).join(" ");
      const matches = remaining === never ? never : this.choose(caseTest(snapshot, word, item), text);
      const fellIn = fallsThrough;
      const taken = or(fellIn, and(remaining, matches));
      failed = or(failed, and(taken, not(state.branch(taken, undefined, () => this.runList(item.body)))));
      fallsThrough = item.terminator === ";&" ? taken : never;
      if (item.terminator !== ";;&") remaining = and(remaining, not(matches));
      else if (fellIn !== never) remaining = or(remaining, fellIn);
    }
    return not(failed);
  }

  private runCommand(command: Command, feeder: Command | undefined): Predicate {
    const { state } = this;
    if (command.suffix.length > limits.wordsInCommand) throw new LimitExceeded("A command has more than 50,000 words");
    const text = state.text(command);
    const assignments = command.prefix.filter((each) => each.type === "Assignment");
    exitOnMissing(state, command);
    if (state.guard === never) return always;
    this.captures.runIn(command);
    if (!command.name) {
      for (const assignment of assignments) assign(state, assignment, state.origin(assignment));
      assignInExpansions(state, command);
      return /\$\(|`/.test(text) ? succeeds(state.snapshot(), command) : always;
    }
    // A variable may name a function or a builtin.
    const { name, first } = nameOf(state, command.name, command);
    const status = this.dispatch(name, command, assignments, feeder);
    if (name === "" && (first === undefined || this.functions.has(first) || changesShell(first))) state.doubt(command);
    if (state.guard !== never) assignInExpansions(state, command);
    return status;
  }

  private dispatch(name: string, command: Command, assignments: readonly Assignment[], feeder?: Command): Predicate {
    const { state } = this;
    const definition =
      this.functions.has(name) && !state.host.programs.test(name) ? this.functions.get(name) : undefined;
    if (definition && this.passesOver(definition)) return succeeds(state.snapshot(), command);
    if (definition)
      return this.redirected(command.redirects, () =>
        this.withLeading(assignments, () => this.call(definition, command)),
      );
    this.captures.noteCommand(command, name);
    this.openAll(command.redirects);
    const snapshot = state.snapshot();
    const redirects = this.redirects.length > 0 ? [...this.redirects, ...command.redirects] : command.redirects;
    state.steps.push({ snapshot, command, program: name, redirects, feeder, isBackground: this.isBackground });
    if (name === "source" || name === ".") return this.includes.source(command);
    if (name === "eval") return this.withLeading(assignments, () => this.includes.evaluate(command));
    const builtin = builtins.get(name);
    if (!builtin) recordIfRelevant(state, { snapshot, command, feeder }, name, state.script === this.main);
    if (!isUnderstood(state, name, command)) state.doubt(command);
    if (builtin) return builtin(state, command, this.status);
    if (name === "exec" && command.args.length > 0) state.exit();
    return chores.test(name) ? always : succeeds(snapshot, command);
  }

  /** After the last launch and benchmark, a library's functions can change no finding. What they assign is unknown. */
  private passesOver({ node, script }: Definition): boolean {
    const { state, main, reached, functions } = this;
    if (script === main || state.script !== main || state.frames.length > 0 || reached <= this.launchAhead)
      return false;
    if (!this.isOver) {
      const mayLaunch = (code: readonly SyntaxNode[]): boolean => !idleReaches(state, code, main, functions);
      const { commands } = main.tree;
      const hasWritten = state.invocations.some(({ step }) => !state.steps[step]?.isLaunch);
      const isNeeded = hasWritten || mayLaunch([...this.uncalled.keys()].filter((each) => !this.called.has(each)));
      this.launchAhead = isNeeded ? reached : commands.findLastIndex((each, at) => at < reached || mayLaunch([each]));
      this.isOver = this.launchAhead < reached;
    }
    const reaches = this.isOver && idleReaches(state, [node], script, functions);
    if (!reaches) return false;
    const assigned = new Set<string>();
    for (const { assigns } of reaches) for (const name of assigns) assigned.add(name);
    for (const name of assigned) forget(state, name);
    return true;
  }

  /** `A=1 f`: the assignments hold, exported, while the function runs. */
  private withLeading(assignments: readonly Assignment[], run: () => Predicate): Predicate {
    const { state } = this;
    const { time } = state.variables;
    for (const assignment of assignments) {
      assign(state, assignment, state.origin(assignment));
      state.setExported(assignment.name, true);
    }
    const status = run();
    for (const { name } of assignments) state.restore(name, time);
    return status;
  }

  private define(node: FunctionNode): Predicate {
    const { script, file, guard } = this.state;
    const earlier = guard === always ? undefined : this.functions.get(node.name.value);
    const definition = { node, script, file, guard, earlier: earlier?.node === node ? undefined : earlier };
    this.functions.define(definition);
    if (node.name.value === "command_not_found_handle") this.state.doubt(node.name);
    if (script === this.main) this.uncalled.set(node, definition);
    return always;
  }

  private call(definition: Definition, command: Command): Predicate {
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
    state.frames = [{ name: node.name.value, locals }, ...frames];
    const last = this.inScript(script, file, () => this.run(node.body));
    let status = and(state.guard, last);
    for (const jump of state.land(mark, () => true).reverse()) status = or(and(jump.guard, jump.status), status);
    for (const [name, time] of locals) state.restore(name, time);
    Object.assign(state, { guard, frames, references });
    return status;
  }
}
