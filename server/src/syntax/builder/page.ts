import type { Routine, Statement } from "./code";
import { isTruthy } from "./operators";
import { deadEnd } from "./questions";
import type { Run } from "./run";
import { field, listOf, primitive, type Unknown, type Value } from "./values";

// A page's generator gets its input from controls, which a table describes: `{ hardware: { items: [{ id }] } }`.
// What the controls do not offer, or disable, makes no launch.

export const controlsName = "options";

/** The state of a page, if `controls` is such a table. */
export function stateOf(state: Unknown, controls: Value | undefined): Unknown {
  if (controls?.kind !== "table") return state;
  const isControl = ({ value }: { value: Value }): boolean =>
    (field(value, "items") ?? field(value, "getDynamicItems")) !== undefined;
  return [...controls.entries.values()].some(isControl) ? { ...state, controls } : state;
}

/** Whether an effect sets the controls under a condition. A state for which it does so is never left on the page. */
export function correctsState(run: Run, effect: Routine): boolean {
  const sets = (each: Statement): boolean =>
    [...run.outline.summaryOf(each).reads].some((name) => {
      const value = run.scope.get(name);
      return value?.kind === "unknown" && value.setsControls;
    });
  return !effect.body.some(sets) && run.outline.factsOf(effect).statements.some(sets);
}

/** What the reader has chosen for one control. */
export function choiceOf(run: Run, state: Unknown, key: string, choice: Unknown): Value {
  const control = field(state.controls, key);
  // A control whose items depend on itself finds it unknown.
  run.members.set(choice.symbol, choice);
  const result = (value: Value | undefined): Value | undefined =>
    value?.kind === "function" ? run.call(value, [state], choice.at) : value;
  const holds = (value: Value | undefined): boolean => {
    const answer = result(value);
    return answer !== undefined && isTruthy(run, answer, choice.at);
  };
  const items = result(field(control, "getDynamicItems") ?? field(control, "items"));
  if (items?.kind !== "list" || items.items.some((item) => primitive(field(item, "id")) === undefined)) return choice;
  const isHidden = field(control, "condition") !== undefined && !holds(field(control, "condition"));
  const enabled = items.items.filter((item) => !holds(field(item, "disabled")) && !holds(field(item, "disabledWhen")));
  const defaults = (): Value[] => items.items.filter((item) => holds(field(item, "default")));
  const idsOf = (some: readonly Value[]): Value[] =>
    some.map((item) => field(item, "id")).filter((id) => id !== undefined);
  const isTicked = (item: Value): boolean => {
    const id = primitive(field(item, "id"));
    const label = `${run.questions.written(choice.at)} has ${id}`;
    return holds(field(item, "required")) || run.questions.opaque(`${choice.symbol} has ${id}`, choice.at, label);
  };
  const offered = isHidden || enabled.length === 0 ? [...defaults(), ...items.items].slice(0, 1) : enabled;
  const chosen =
    primitive(field(control, "type")) === "checkbox"
      ? listOf(idsOf(isHidden ? defaults() : enabled.filter(isTicked)))
      : offered.length > 0
        ? run.questions.oneOf(choice, idsOf(offered), true)
        : choice;
  if (!chosen) throw deadEnd;
  run.members.set(choice.symbol, chosen);
  return chosen;
}
