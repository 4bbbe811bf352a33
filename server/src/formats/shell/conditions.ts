import type { Decision, Decisions } from "../../branches/decisions";
import type { Condition, LaunchContext } from "../../launch/launch";
import { locate } from "../../text/source";

/** The branches that lead to a script, and then those of a path through it, in the order of the text. */
export function conditionsAfter({ conditions = [] }: LaunchContext, decisions: readonly Decision[]): Condition[] {
  const own = decisions.map(conditionOf).sort((a, b) => (a.place?.start ?? 0) - (b.place?.start ?? 0));
  return conditions.concat(own);
}

/** What is left to say of two paths that come to the same. */
export function sharedWith(facts: Decisions, decisions: readonly Decision[]): Decision[] {
  return decisions.filter(({ test, holds }) => facts.answer(test) === holds);
}

function conditionOf({ test, holds }: Decision): Condition {
  const { id, label, denial = `not ${label}`, origin, selects } = test;
  return { id, holds, label: holds ? label : denial, place: locate(origin), selects };
}
