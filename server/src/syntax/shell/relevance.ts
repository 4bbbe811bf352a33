import { inputOf } from "./printing";
import type { Invocation, State } from "./state";

/** Each version of a written file is read anew. */
const mostVersions = 32;

/** Keeps a program's command, to be expanded later, if it may bear on a launch or writes a file that one may load. */
export function recordIfRelevant(
  state: State,
  { snapshot, command, feeder }: Pick<Invocation, "snapshot" | "command" | "feeder">,
  name: string,
  isInMainScript: boolean,
): void {
  const input = inputOf(command) ?? (feeder && inputOf(feeder));
  const isPiped =
    feeder !== undefined && /^(?:(?:ba)?sh|ssh|sbatch)$/.test(name) && state.mentionsLaunch(state.text(feeder));
  const heredoc = input?.type === "HereDoc" ? input.body : undefined;
  const mentionsLaunch =
    isPiped ||
    (state.mentionsLaunch(state.text(command)) && !state.host.nonLaunchingPrograms.test(name)) ||
    (heredoc !== undefined && state.mentionsLaunch(heredoc.text));
  const writesFile = heredoc && name === "cat" && isInMainScript && command.redirects.length > 1;
  if (!mentionsLaunch && !writesFile) return;
  const { guard, exits, frames, unfollowed, moves, steps } = state;
  const step = steps.length - 1;
  if (steps[step]) steps[step].isLaunch = mentionsLaunch && !writesFile;
  const mostPaths = writesFile ? Math.min(state.mostPaths, mostVersions) : state.mostPaths;
  const functions = frames.map((frame) => frame.name);
  // It is kept with all that it may read, which is what makes endless ones slow to refuse.
  state.host.budget.spend(12);
  state.invocations.push({
    snapshot,
    command,
    guard,
    exits,
    mostPaths,
    mentionsLaunch,
    feeder,
    functions,
    unfollowed,
    moves,
    step,
  });
}
