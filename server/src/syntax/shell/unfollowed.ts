import type { BranchPath, Predicate } from "../../branches/paths";
import type { Origin } from "../../text/source";
import { testBarring } from "./exits";
import type { Invocation } from "./state";

/** The places so far that were not followed and may have changed the shell, the latest first. */
export interface Unfollowed {
  readonly origin: Origin;
  readonly guard: Predicate;
  readonly earlier: Unfollowed | undefined;
}

/** Past this many, one is taken to lie on the path. */
const mostTried = 32;

/** What was not followed on a finished path to a command: a construct, or a test that the script's own values decide. */
export function unfollowedOn(path: BranchPath, { unfollowed, exits }: Invocation): Origin | undefined {
  for (let each = unfollowed, left = mostTried; each; each = each.earlier, left--) {
    if (left === 0 || path.get(each.guard) !== false) return each.origin;
  }
  return (path.decided.decisions.find(({ test }) => test.isUnfollowed)?.test ?? testBarring(exits))?.origin;
}
