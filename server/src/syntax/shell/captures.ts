import { always, never } from "../../branches/predicate";
import { builtins } from "./builtins";
import { Expander } from "./expander";
import type { Functions } from "./functions";
import { divertsOutput, isPrinter, printedBy } from "./printing";
import { outputName } from "./snapshot";
import type { State } from "./state";
import { simplePipelineOf } from "./substitution";
import { type Command, type CommandExpansionPart, type Pipeline, type SyntaxNode, walk } from "./syntax";
import { scalar, unknownValue, unset } from "./value";

/** The variable that collects what the innermost `$(…)` prints. */
const printed = "printed text";

/** Past this many in one script, output is unknown. */
const mostCaptures = 500;

interface Capture {
  /** How many calls were in progress at its start. */
  readonly depth: number;
  /** Some program prints what we cannot tell. */
  isLost: boolean;
  /** It takes a value from some other program. */
  asksProgram: boolean;
  /** The commands that print, as written. */
  written: string;
}

/** Follows the commands inside `$(…)`, and keeps what they print for the expansion to read. */
export class Captures {
  private current: Capture | undefined = undefined;
  private count = 0;

  constructor(
    private readonly state: State,
    private readonly runList: (list: NonNullable<CommandExpansionPart["script"]>) => void,
    private readonly functions: Functions,
  ) {}

  /** Whether what is printed here is taken by a `$(…)`. */
  get isCollecting(): boolean {
    return this.current !== undefined;
  }

  /** Runs the substitutions under a node that may start a launch, or that print by way of functions and branches. */
  runIn(root: SyntaxNode): void {
    const { state } = this;
    const text = state.text(root);
    if (!/[$<]\((?!\()|`/.test(text)) return;
    if (!this.current && !this.mayPrint(text) && !state.mentionsLaunch(text)) return;
    walk(root, (node) => {
      if (node.type !== "CommandExpansion" && node.type !== "ProcessSubstitution") return true;
      const { script } = node;
      if (!script || script.source !== undefined) return false;
      const pipeline = node.type === "CommandExpansion" ? simplePipelineOf(node) : undefined;
      const isPlain = pipeline?.every(({ name }) => !this.functions.has(name?.text ?? ""));
      const isFollowed = isPlain ? pipeline?.every(isPrinter) : this.mayPrint(node.text);
      if (this.current && !isFollowed) this.current.asksProgram = true;
      if (node.type === "CommandExpansion" && !isPlain && this.mayPrint(node.text)) this.capture(node, script);
      else if (state.mentionsLaunch(node.text)) this.muted(() => state.isolated(() => this.run(script)));
      else if (isPlain) for (const command of pipeline ?? []) this.runIn(command);
      return false;
    });
  }

  /** Notes what a command that is not a function prints. `isQuiet` is for those of the shell's own. */
  note(node: Command | Pipeline, isQuiet: boolean): void {
    const { current, state } = this;
    if (!current || current.isLost) return;
    const stages = node.type === "Command" ? [node] : node.commands;
    const last = stages.at(-1);
    if (last?.type === "Command" && (divertsOutput(last.redirects) || /^grep -\w*q/.test(state.text(last)))) return;
    const commands = stages.filter((each) => each.type === "Command").filter(isPrinter);
    if (commands.length < stages.length) current.isLost ||= !isQuiet;
    else if (!/^printf -v/.test(state.text(node))) {
      const snapshot = state.snapshot();
      current.written += `${state.text(node)}\n`;
      state.variables.append(printed, state.guard, (path) => {
        const expander = new Expander(snapshot, path);
        const pieces = printedBy(expander, commands, expander.origin(node));
        return pieces ? scalar(pieces) : unknownValue(printed, printed);
      });
    }
  }

  /** The same for a simple command. What a function prints before it fails is a complaint, and no value. */
  noteCommand(command: Command, name: string): void {
    const { current, state } = this;
    if (!current) return;
    this.note(command, builtins.has(name) && !/^(?:pushd|popd|ulimit|umask)$/.test(name));
    const isOutermost = state.frames.length === current.depth + 1;
    if (command.name?.text === "exit" || (isOutermost && /^return [1-9]/.test(state.text(command)))) this.markUnknown();
  }

  /** On the paths that lead here, the output is not known. */
  markUnknown(): void {
    if (this.current) this.state.variables.append(printed, this.state.guard, () => unknownValue(printed, printed));
  }

  /** Runs something whose output goes elsewhere. */
  muted<Result>(run: () => Result): Result {
    const { current } = this;
    this.current = undefined;
    const result = run();
    this.current = current;
    return result;
  }

  private mayPrint(text: string): boolean {
    if (/\b(?:echo|printf)\b/.test(text)) return true;
    if (this.functions.size === 0) return false;
    return [...text.matchAll(/(?:\$\(|`)\s*([\w:.-]+)/g)].some(([, name = ""]) => this.functions.has(name));
  }

  private run(script: NonNullable<CommandExpansionPart["script"]>): typeof always {
    this.runList(script);
    return always;
  }

  private capture(part: CommandExpansionPart, script: NonNullable<CommandExpansionPart["script"]>): void {
    const { state } = this;
    const { variables } = state;
    if (++this.count > mostCaptures && !state.mentionsLaunch(part.text)) {
      variables.set(outputName(part), always, () => unset);
      return;
    }
    const capture = { depth: state.frames.length, isLost: false, asksProgram: false, written: "" };
    let end = 0;
    this.muted(() =>
      state.isolated(() => {
        this.current = capture;
        variables.set(printed, always, () => unset);
        const { unfollowed } = state;
        state.exitsOnError = never;
        this.runList(script);
        // `$(IFS=,; echo "${A[*]}")` joins, and splits nothing.
        capture.isLost ||= state.unfollowed !== unfollowed && !/^\$\(\s*IFS=\S+; *echo "[^"]*"\s*\)$/.test(part.text);
        end = variables.time;
        return always;
      }),
    );
    if (!capture.isLost && state.mentionsLaunch(capture.written)) state.markedOutputs.add(part.text);
    // Flags are often left out on purpose. A value that no branch prints is a case that its author never meets.
    const isOptional = (capture.written + part.text).includes("--");
    // Branches on what a program says would multiply the paths, and the value would still be unknown.
    capture.isLost ||= capture.asksProgram && !isOptional;
    if (this.current && capture.isLost) this.current.asksProgram = true;
    variables.set(outputName(part), always, (path) => {
      const value = capture.isLost ? unset : variables.read(printed, end, path);
      return value.items.length === 0 && isOptional && !capture.isLost ? scalar([]) : value;
    });
  }
}
