import { BranchPath, type Budget, type Predicate } from "../../branches/paths";
import { always, and, certain, never, not, or } from "../../branches/predicate";
import { limits } from "../../text/limits";
import type { FileSource, Origin } from "../../text/source";
import type { Exit } from "./exits";
import { FileEdits } from "./file-edits";
import type { Move } from "./folders";
import { type Execution, namesExpandedIn, positionals, type Snapshot } from "./snapshot";
import { type Command, type Node, originIn, type Script, textOf } from "./syntax";
import type { Unfollowed } from "./unfollowed";
import { joined, type ShellSite, scalar, unknownValue, unset, type Value } from "./value";
import { Variables } from "./variables";

/** What a script is run with. */
export interface Host {
  /** The file that holds the script. */
  readonly file: string;
  readonly root: string;
  readonly budget: Budget;
  /** Only commands whose text or variables have one of these can matter; no other is ever expanded. */
  readonly marks: RegExp;
  /** Functions that are reported as commands, and not followed. */
  readonly programs: RegExp;
  /** Programs that never matter, whatever their arguments. */
  readonly nonLaunchingPrograms: RegExp;
  /** Absent where nothing is known of the script's environment and arguments. */
  readonly inherited?: (name: string) => Value | undefined;
  /** It starts in a container, on another host or in another folder. */
  readonly isElsewhere?: boolean;
  /** The limit on the paths to one command, where it is lower than usual. */
  readonly mostPaths?: number;
  read(path: string): FileSource | undefined;
}

/** A command that runs a program. */
export interface Invocation {
  readonly snapshot: Snapshot;
  readonly command: Command;
  readonly guard: Predicate;
  readonly exits: Exit | undefined;
  readonly mostPaths: number;
  /** Without one of the host's marks, it is only kept because it writes a file. */
  readonly mentionsLaunch: boolean;
  /** The functions that it runs in, innermost first. */
  readonly functions: readonly string[];
  /** The command before it in a pipeline. */
  readonly feeder?: Command;
  unfollowed: Unfollowed | undefined;
  readonly moves: Move | undefined;
  /** Its place among the steps. */
  readonly step: number;
}

/** Any simple command that is not a function's call. */
export interface Step {
  readonly snapshot: Snapshot;
  readonly command: Command;
  /** Empty if it is not known. */
  readonly program: string;
  /** Its own, and those of the commands around it. */
  readonly redirects: Command["redirects"];
  readonly feeder?: Command;
  readonly isBackground: boolean;
  /** It may start or measure a launch. */
  isLaunch?: boolean;
}

/** A test that chose between branches. */
export interface Choice {
  readonly script: Script;
  readonly text: string;
  readonly predicate: Predicate;
}

interface Jump {
  readonly kind: "return" | "break" | "continue";
  readonly guard: Predicate;
  /** For `return`: whether with success. */
  readonly status: Predicate;
  /** How many loops it leaves. */
  levels: number;
}

/** The name under which it is recorded whether a variable is exported. */
export function exportMark(name: string): string {
  return `export ${name}`;
}

/** Where the one pass over a script stands. Branches are all taken, each under a guard that says when. */
export class State {
  readonly execution: Execution;
  readonly variables: Variables;
  readonly invocations: Invocation[] = [];
  readonly steps: Step[] = [];
  readonly edits: FileEdits;
  readonly choices: Choice[] = [];
  readonly sourced: { readonly from: Origin; readonly file: string }[] = [];

  // Each field is set from the start, so that all states have one shape.
  file: string | undefined;
  statement: Origin | undefined = undefined;
  /** The test whose true branch directly holds the statement. */
  test: Origin | undefined = undefined;
  guard: Predicate = always;
  exits: Exit | undefined = undefined;
  jumps: Jump[] = [];
  /** The calls in progress, innermost first, each with the times at which it declared its locals. */
  frames: readonly { readonly name: string; readonly locals: Map<string, number> }[] = [];
  /** Above 0 inside a loop that repeats an unknown number of times, where no value is settled yet. */
  repeating = 0;
  /** The share of the limit on paths that is left for a command, since an `eval` has used the rest. */
  mostPaths: number;
  exportsAll = false;
  /** Where `set -e` is on. */
  exitsOnError: Predicate = never;
  /** `set -o pipefail` has been seen, on whichever path. */
  mayPipefail = false;
  /** Where `set -u` is on, and the variables that `unset` has named. */
  exitsOnUnset: Predicate = never;
  readonly unsetNames = new Set<string>();
  unfollowed: Unfollowed | undefined = undefined;
  moves: Move | undefined = undefined;
  /** The variables that convert or refuse what is assigned to them, each with the time of its declaration. */
  attributed: ReadonlyMap<string, number> = new Map();
  /** The variables whose text may be an expression that assigns. */
  readonly expressions = new Set<string>();
  /** Whether code that was not read may have set variables. */
  hasUnreadCode: boolean;
  /** A `source` or an `eval` brought in code that was not read, which may export anything. */
  hasUnreadInclude = false;

  /** The variables that may hold one of the host's marks. */
  readonly marked = new Set<string>();
  /** The same for the output of a `$(…)`, by its text. */
  readonly markedOutputs = new Set<string>();
  references: ReadonlyMap<string, string> = new Map();
  private guardedPath: { readonly guard: Predicate; readonly path: BranchPath } | undefined = undefined;

  constructor(
    public script: Script,
    readonly host: Host,
  ) {
    this.file = script.isFile ? host.file : undefined;
    this.edits = new FileEdits(this.steps, host.budget);
    this.hasUnreadCode = !script.isFile;
    this.mostPaths = host.mostPaths ?? limits.paths;
    if (host.isElsewhere) this.moves = { to: undefined, guard: always, earlier: undefined };
    this.variables = new Variables((name) => {
      return host.inherited?.(name) ?? (name.includes(" ") ? unset : unknownValue(name, name, true));
    });
    const { variables, file } = this;
    this.execution = { variables, file, root: host.root, associativeArrays: new Set(), fallbacks: new Map() };
  }

  /** Whether it is still as any script file starts. */
  isUntouched(): boolean {
    const isUnset = this.variables.time === 0 && !this.exportsAll && !this.host.inherited && !this.hasUnreadCode;
    return isUnset && this.guard === always && !this.exits && !this.unfollowed && this.mostPaths === limits.paths;
  }

  /** Takes over all that another state has done, in the place of doing it too. The other one is not changed. */
  goOnFrom(other: State): void {
    this.host.budget.spend(other.host.budget.spent);
    this.variables.goOnFrom(other.variables);
    for (const name of other.execution.associativeArrays) this.execution.associativeArrays.add(name);
    for (const name of other.marked) this.marked.add(name);
    for (const text of other.markedOutputs) this.markedOutputs.add(text);
    const { exits, exportsAll, hasUnreadCode, hasUnreadInclude, references, unfollowed, attributed } = other;
    Object.assign(this, { exits, exportsAll, hasUnreadCode, hasUnreadInclude, references, unfollowed, attributed });
    for (const name of other.expressions) this.expressions.add(name);
    this.mayPipefail ||= other.mayPipefail;
    for (const step of other.steps) this.steps.push(step);
    this.exitsOnUnset = or(this.exitsOnUnset, other.exitsOnUnset);
    this.exitsOnError = or(this.exitsOnError, other.exitsOnError);
  }

  snapshot(): Snapshot {
    const { execution, script, file, statement, test, references } = this;
    return { references, execution, script, file, statement, guard: test, time: this.variables.time };
  }

  origin(node: Node): Origin {
    return originIn(this.script, node);
  }

  site(node: Node): ShellSite {
    return { syntax: "shell", at: this.origin(node), holder: "command", statement: this.statement, guard: this.test };
  }

  text(node: Node): string {
    return textOf(this.script, node);
  }

  /** A path on which the current guard holds and nothing else is decided. */
  pathHere(): BranchPath {
    if (this.guardedPath?.guard !== this.guard) {
      this.guardedPath = { guard: this.guard, path: new BranchPath(this.host.budget) };
      this.guardedPath.path.grant(this.guard);
    }
    return this.guardedPath.path;
  }

  /** `always` or `never` if the text alone decides it here. */
  settle(predicate: Predicate): Predicate {
    const holds = this.repeating > 0 ? undefined : this.pathHere().get(predicate);
    return holds === undefined ? predicate : certain(holds);
  }

  /** Runs something where a condition holds. `test` is the condition's text, if this is its true branch. */
  branch(condition: Predicate, test: Origin | undefined, run: () => Predicate): Predicate {
    const { guard, test: outerTest } = this;
    const mark = this.jumps.length;
    this.guard = and(guard, condition);
    this.test = test;
    const status = this.guard === never ? never : run();
    this.test = outerTest;
    this.resume(guard, mark);
    return status;
  }

  /** Goes on under a guard, less the paths that have jumped away since `mark`. */
  resume(guard: Predicate, mark: number): void {
    this.guard = guard;
    for (const jump of this.jumps.slice(mark)) {
      this.guard = jump.guard === guard ? never : and(this.guard, not(jump.guard));
    }
  }

  jump(kind: Jump["kind"], levels = 1, status: Predicate = always): void {
    this.jumps.push({ kind, levels, status, guard: this.guard });
    this.guard = never;
  }

  /** Takes the jumps since `mark` that end here. */
  land(mark: number, endsHere: (jump: Jump) => boolean): Jump[] {
    const recent = this.jumps.splice(mark);
    const landed: Jump[] = [];
    for (const jump of recent) (endsHere(jump) ? landed : this.jumps).push(jump);
    return landed;
  }

  exit(): void {
    this.exits = { guard: this.guard, earlier: this.exits };
    this.guard = never;
  }

  /** Ends the script on those paths that lead here on which something holds. */
  exitIf(condition: Predicate, node: Node): void {
    const holds = condition === never ? never : this.settle(condition);
    if (holds === never) return;
    // What was not followed may have changed the outcome, and the rest must still be checked.
    if (this.unfollowed) this.doubt(node);
    else if (holds === always) this.exit();
    else this.exits = { guard: and(this.guard, holds), earlier: this.exits };
  }

  /** Notes something that may change the shell in a way that is not followed. */
  doubt(node: Node, guard = this.guard): void {
    const earlier = this.unfollowed;
    if (guard !== never && earlier?.guard !== always) this.unfollowed = { origin: this.origin(node), guard, earlier };
  }

  /** Doubts a command that has assigned to a variable with an attribute. */
  doubtIfAttributed(node: Node): void {
    for (const [name, time] of this.attributed) {
      if (this.variables.version(name, this.variables.time) <= time) continue;
      this.doubt(node);
      this.setAttributed(name, true);
    }
  }

  setAttributed(name: string, isAttributed: boolean): void {
    const attributed = new Map(this.attributed);
    if (isAttributed) attributed.set(name, this.variables.time);
    else attributed.delete(name);
    this.attributed = attributed;
  }

  /** Runs something whose assignments and exits do not reach the rest of the script. */
  isolated(run: () => Predicate): Predicate {
    const { guard, exits, exportsAll, references, exitsOnError, exitsOnUnset, unfollowed, moves, attributed } = this;
    const kept = { guard, exits, exportsAll, references, exitsOnError, exitsOnUnset, unfollowed, moves, attributed };
    const [time, mark] = [this.variables.time, this.jumps.length];
    const status = run();
    this.variables.rewindAll(time);
    this.jumps.length = mark;
    Object.assign(this, kept);
    return status;
  }

  /** Ends a local or a leading assignment. */
  restore(name: string, time: number): void {
    this.variables.rewind(name, time);
    if (this.attributed.has(name)) this.setAttributed(name, false);
    if (this.variables.isAssigned(exportMark(name))) this.variables.rewind(exportMark(name), time);
  }

  setExported(name: string, isExported: boolean): void {
    this.variables.set(exportMark(name), this.guard, () => (isExported ? scalar([]) : unset));
  }

  /** Whether some text, or a variable that it reads, has one of the host's marks. */
  mentionsLaunch(text: string): boolean {
    if (this.host.marks.test(text)) return true;
    for (const output of this.markedOutputs) if (text.includes(output)) return true;
    return this.hasMarks() && this.holdsMark(namesExpandedIn(text));
  }

  private hasMarks(): boolean {
    return this.marked.size > 0 || this.host.inherited !== undefined;
  }

  /** Whether one of these variables has. */
  holdsMark(names: Iterable<string>): boolean {
    if (!this.hasMarks()) return false;
    for (const name of names) {
      const stored = /^[\d*]/.test(name) ? positionals : (this.references.get(name) ?? name);
      if (this.marked.has(stored)) return true;
      if (this.host.inherited?.(stored)?.items.some(({ pieces }) => this.host.marks.test(joined(pieces)))) return true;
    }
    return false;
  }

  setMarked(name: string, mentionsLaunch: boolean): void {
    if (mentionsLaunch) this.marked.add(name);
    else this.marked.delete(name);
  }

  /** Notes that a variable is assigned from some text. */
  passMark(name: string, text: string): void {
    if (!this.marked.has(name) && this.mentionsLaunch(text)) this.marked.add(name);
  }
}
