import { inputOf } from "./printing";
import type { Invocation, State } from "./state";
import type { Summary } from "./summary";
import { type Command, type Function as FunctionNode, textOf } from "./syntax";

/** In characters, with all that a function calls. */
const shortFunction = 1000;
const longFunction = 10_000;

/** Keeps a program's command, to be expanded later, if it may bear on a launch or writes a file that one may load. */
export function recordIfRelevant(
  state: State,
  { moment, command, feeder }: Pick<Invocation, "moment" | "command" | "feeder">,
  name: string,
  isInMainScript: boolean,
): void {
  const input = inputOf(command) ?? (feeder && inputOf(feeder));
  const isPiped = feeder !== undefined && /^(?:(?:ba)?sh|ssh|sbatch)$/.test(name) && state.isMarked(state.text(feeder));
  const heredoc = input?.type === "HereDoc" ? input.body : undefined;
  const isMarked =
    isPiped ||
    (state.isMarked(state.text(command)) && !state.host.bystanders.test(name)) ||
    (heredoc !== undefined && state.isMarked(heredoc.text));
  const writesFile = heredoc && name === "cat" && isInMainScript && command.redirects.length > 1;
  if (!isMarked && !writesFile) return;
  const { guard, exits, frames } = state;
  const mostPaths = writesFile ? Math.min(state.mostPaths, mostVersionsOf(heredoc.text)) : state.mostPaths;
  const functions = frames.map((frame) => frame.name);
  // It is kept with all that it may read, which is what makes endless ones slow to refuse.
  state.host.budget.spend(12);
  state.invocations.push({ moment, command, guard, exits, mostPaths, isMarked, feeder, functions });
}

/** Each version of a written file is read anew, so a long one gets fewer. */
function mostVersionsOf(text: string): number {
  return Math.max(Math.floor(32_000 / text.length), 16);
}

/** The parts of the current script that may still run: all from an offset on, and its functions. */
interface Rest {
  readonly reached: number;
  readonly functions: ReadonlyMap<FunctionNode, unknown>;
}

/** A library's long functions are not followed unless they bear on a launch. */
export function isWorthFollowing(state: State, call: Command, summary: Summary, rest: Rest): boolean {
  const { assigns, mayMatter, size } = summary;
  if (size < shortFunction || mayMatter || state.isMarked(state.text(call))) return true;
  return size < longFunction && mayRead(state, rest, assigns);
}

function mayRead(state: State, { reached, functions }: Rest, variables: ReadonlySet<string>): boolean {
  const { script } = state;
  const named = [...variables].filter((name) => name.startsWith("SGL") || script.text.includes(name));
  if (named.length === 0) return false;
  const ahead = [script.text.slice(reached), ...[...functions.keys()].map((node) => textOf(script, node))].join("\n");
  // A launch that is yet to come also gets what was exported earlier.
  return named.some((name) => name.startsWith("SGL") || ahead.includes(name)) || state.isMarked(ahead);
}
