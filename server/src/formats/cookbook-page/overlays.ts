import { BranchPath, Budget } from "../../branches/paths";
import { isTruthy } from "../../syntax/builder/operators";
import { deadEnd } from "../../syntax/builder/questions";
import { Run, type Runner } from "../../syntax/builder/run";
import { field, isNull, plain, primitive, setField, type Table, type Value } from "../../syntax/builder/values";

// A row of `overlayDims` is a choice that does not pick the cell, but adds to it or strips flags from it.

export interface Overlay {
  readonly flags: Value[];
  readonly env: Value[];
  readonly stripPrefixes: Value[];
}

const mostSteps = 2_000_000;

export function itemsIn(list: Value | undefined): readonly Value[] {
  if (list?.kind === "list") return list.items;
  return !list || isNull(list) ? [] : [list];
}

/** The cell's `match`, with each row at its default. */
export function selectionOf(match: Table, rows: readonly Value[]): Table {
  const selection: Table = { ...match, entries: new Map(match.entries) };
  for (const row of rows) {
    const choice = field(row, "default") ?? field(itemsIn(field(row, "options"))[0], "id");
    if (choice) setField(selection, plain(String(primitive(field(row, "id")))), choice);
  }
  return selection;
}

/** Undefined where the text alone does not tell. */
export function overlayOf(rows: readonly Value[], selection: Table, runner: Runner): Overlay | undefined {
  const overlay: Overlay = { flags: [], env: [], stripPrefixes: [] };
  if (rows.length === 0) return overlay;
  if (runner.steps > mostSteps) return undefined;
  const path = new BranchPath(new Budget());
  const run = new Run(runner, path);
  const given = (owner: Value, key: string): Value | undefined => {
    const value = field(owner, key);
    return value?.kind === "function" ? run.call(value, [selection], selection.at) : value;
  };
  const holds = (value: Value | undefined): boolean => value !== undefined && isTruthy(run, value, selection.at);
  const isShown = (owner: Value): boolean => !field(owner, "showWhen") || holds(given(owner, "showWhen"));
  try {
    for (const row of rows) {
      const options = itemsIn(field(row, "options"));
      if (![row, ...options].every(({ kind }) => kind === "table")) return undefined;
      const choice = primitive(field(selection, String(primitive(field(row, "id")))));
      const option = options.find((each) => primitive(field(each, "id")) === choice);
      if (!option || !isShown(row) || !options.some(isShown) || holds(given(option, "disabled"))) continue;
      for (const key of ["flags", "env", "stripPrefixes"] as const) overlay[key].push(...itemsIn(given(option, key)));
    }
  } catch (error) {
    if (error !== deadEnd) throw error;
    return undefined;
  }
  const isKnown = overlay.stripPrefixes.every((prefix) => primitive(prefix) !== undefined);
  return isKnown && path.decided.decisions.length === 0 ? overlay : undefined;
}

export function flagOf(item: Value): string {
  return item.kind === "text" ? (item.text.split(/[\s=]/, 1)[0] ?? "") : "";
}

/** An overlay's flags come last, except those that take the place of one that it strips. */
export function withOverlay(own: readonly Value[], { flags, stripPrefixes }: Overlay): Value[] {
  const stripped = new Set(stripPrefixes.map(primitive));
  const left = new Set(flags);
  const kept = own.flatMap((item) =>
    stripped.has(flagOf(item)) ? flags.filter((added) => flagOf(added) === flagOf(item) && left.delete(added)) : [item],
  );
  return [...kept, ...left];
}
