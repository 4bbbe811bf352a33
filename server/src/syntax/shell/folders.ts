import { posix } from "node:path";
import type { BranchPath, Predicate } from "../../branches/paths";
import { always } from "../../branches/predicate";
import { Expander } from "./expander";
import type { State } from "./state";
import type { Command } from "./syntax";
import { locatedText, type ShellFragment } from "./value";

/** The changes of working folder so far, the latest first. */
export interface Move {
  /** Relative to where the script starts, unless it is absolute. Undefined if it is not known. */
  readonly to: string | undefined;
  readonly guard: Predicate;
  readonly isPush?: boolean;
  readonly earlier: Move | undefined;
}

const absolute = /^(?:\/|[A-Za-z]:\/)/;

/** `cd`, `pushd` and `popd` */
export function changeFolder(state: State, { name, args }: Command): Predicate {
  const { moves, guard } = state;
  const isPop = name?.text === "popd";
  if (isPop && args.length === 0 && moves?.isPush && moves.guard === guard) state.moves = moves.earlier;
  else {
    const word = isPop ? undefined : args.at(-1);
    const path = state.pathHere();
    const pieces =
      word?.type === "Word" && !/^[-+~]/.test(word.text) && new Expander(state.snapshot(), path).text(word);
    const to = pieces ? resolved(pieces, moves, path) : undefined;
    state.moves = { to, guard, isPush: name?.text === "pushd", earlier: moves };
  }
  return always;
}

/** A path as seen from where the script starts. Undefined if it is not known. */
export function resolved(
  pieces: readonly ShellFragment[],
  moves: Move | undefined,
  path?: BranchPath,
): string | undefined {
  const text = locatedText(pieces);
  if (!moves || text === undefined || absolute.test(text)) return text;
  const hasMoved = moves.guard === always || path?.get(moves.guard);
  // `$PWD` may have been read before the move or after it.
  if (!hasMoved || moves.to === undefined || pieces.some(({ location }) => location !== undefined)) return undefined;
  return posix.join(moves.to, text);
}
