import { Budget } from "../../branches/paths";
import type { Functions } from "./functions";
import { type Host, State } from "./state";
import { type Function as FunctionNode, type Script, textOf } from "./syntax";

/** What a library leaves behind in a shell that has done nothing yet. */
interface Prelude {
  readonly state: State;
  readonly functions: Functions;
}

/** Follows a library in a state, and gives the functions that it has defined and those that it has called. */
type Follow = (state: State) => { functions: Functions; called: ReadonlySet<FunctionNode> };

const known = new WeakMap<Script, { readonly root: string; readonly prelude: Prelude | undefined }>();

/**
 * Many scripts open by sourcing one library, which is then followed once for all of them and for all their edits.
 * Undefined where the outcome depends on more than the library's own text.
 */
export function preludeOf(library: Script, file: string, host: Host, follow: Follow): Prelude | undefined {
  let found = known.get(library);
  if (found?.root !== host.root) {
    found = { root: host.root, prelude: followAlone(library, file, host, follow) };
    known.set(library, found);
  }
  return found.prelude;
}

function followAlone(library: Script, file: string, host: Host, follow: Follow): Prelude | undefined {
  const { root, marks, programs, nonLaunchingPrograms } = host;
  let readsFiles = false;
  const read = (): undefined => {
    readsFiles = true;
  };
  const state = new State(library, { file, root, marks, programs, nonLaunchingPrograms, read, budget: new Budget() });
  const { functions, called } = follow(state);
  const followed = [...library.tree.commands.filter(({ command }) => command.type !== "Function"), ...called];
  const namesCaller = followed.some((node) => /\$\{?0|\$\{!/.test(textOf(library, node)));
  return readsFiles || namesCaller || state.moves || state.invocations.length > 0 ? undefined : { state, functions };
}
