import type { BranchPath } from "../../branches/paths";
import { isUnknown } from "../../text/source";
import { forget } from "./assignments";
import { Expander } from "./expander";
import { inputLines } from "./printing";
import type { Snapshot } from "./snapshot";
import type { State } from "./state";
import type { Command, HereDoc, HereString } from "./syntax";
import {
  arrayOf,
  asStringValue,
  joined,
  knownText,
  type ShellFragment,
  scalar,
  slicePieces,
  unknownValue,
  type Value,
} from "./value";

type Line = readonly ShellFragment[];

/** What a `read` or `mapfile` fills in, if it has no option that we do not follow. */
export interface Reader {
  readonly command: Command;
  readonly names: readonly string[];
  readonly takes: "fields" | "array" | "lines";
  readonly isRaw: boolean;
}

export function readerOf(command: Command): Reader | undefined {
  const texts = command.args.map(({ text }) => text);
  const names = texts.filter((text) => !text.startsWith("-"));
  const options = texts.flatMap((text) => (text.startsWith("-") ? text.slice(1) : [])).join("");
  if (names.length === 0 || !names.every((name) => /^[A-Za-z_]\w*$/.test(name))) return undefined;
  const program = command.name?.text ?? "";
  if (/^(?:mapfile|readarray)$/.test(program) && options === "t")
    return { command, names, takes: "lines", isRaw: true };
  if (program !== "read" || !/^r?a?$/.test(options)) return undefined;
  return { command, names, takes: options.includes("a") ? "array" : "fields", isRaw: options.includes("r") };
}

/** Undefined unless all of the text is known. */
export function linesOf(snapshot: Snapshot, path: BranchPath, input: HereDoc | HereString): Line[] | undefined {
  const pieces = inputLines(new Expander(snapshot, path), input);
  if (pieces.some(isUnknown)) return undefined;
  const lines = [...joined(pieces).matchAll(/[^\n]*\n/g)];
  path.budget.spend((lines.length * pieces.length) >> 2);
  return lines.map(({ 0: line, index }) => slicePieces(pieces, index, index + line.length - 1));
}

/** Gives a reader's variables their share of some lines. */
export function readInto(
  state: State,
  reader: Reader,
  linesOn: (path: BranchPath) => readonly Line[] | undefined,
): void {
  const { command, names, takes, isRaw } = reader;
  const snapshot = state.snapshot();
  const own = command.prefix.findLast((each) => each.type === "Assignment" && each.name === "IFS");
  const shareOf = (path: BranchPath, position: number): Value | undefined => {
    const lines = linesOn(path);
    if (takes === "lines") return lines && arrayOf(lines.map((line) => ({ pieces: asStringValue(line, snapshot) })));
    const expander = new Expander(snapshot, path);
    const isOwn = own?.type === "Assignment" && own.value.type === "Word";
    const separators = isOwn ? knownText(expander.text(own.value)) : expander.separators();
    const line = lines && (lines[0] ?? []);
    if (!line || separators === undefined || (!isRaw && joined(line).includes("\\"))) return undefined;
    const spans = fieldsIn(joined(line), separators);
    path.budget.spend((spans.length * line.length) >> 2);
    const text = (start: number, end: number): ShellFragment[] =>
      asStringValue(slicePieces(line, start, end), snapshot);
    if (takes === "array") return arrayOf(spans.map(([start, end]) => ({ pieces: text(start, end) })));
    const [first, last] = [spans[position], position === names.length - 1 ? spans.at(-1) : spans[position]];
    return scalar(first && last ? text(first[0], last[1]) : []);
  };
  for (const [position, name] of names.entries()) {
    if (state.references.has(name)) forget(state, name);
    else
      state.variables.set(
        name,
        state.guard,
        (path) => shareOf(path, position) ?? unknownValue(name, `${name}@${snapshot.time}`),
      );
  }
}

/** Runs of blank separators count once; each other separator ends a field, which may be empty. */
function fieldsIn(text: string, separators: string): [start: number, end: number][] {
  const isSeparator = (at: number): boolean => at < text.length && separators.includes(text.charAt(at));
  const afterBlanks = (from: number): number => {
    let at = from;
    while (isSeparator(at) && /\s/.test(text.charAt(at))) at++;
    return at;
  };
  const spans: [number, number][] = [];
  for (let at = afterBlanks(0); at < text.length; ) {
    const start = at;
    while (at < text.length && !isSeparator(at)) at++;
    spans.push([start, at]);
    at = afterBlanks(at);
    if (isSeparator(at)) at = afterBlanks(at + 1);
  }
  return spans;
}
