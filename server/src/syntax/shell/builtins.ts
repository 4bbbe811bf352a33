import type { Predicate } from "../../branches/paths";
import { always, and, certain, never, not, or } from "../../branches/predicate";
import { assign, assignArithmetic, forget, unsetElement, unsetVariable } from "./assignments";
import { arithmeticTest, plainTest, succeeds } from "./conditions";
import { Expander } from "./expander";
import { changeFolder } from "./folders";
import { linesOf, readerOf, readInto } from "./line-input";
import { formatted, inputOf } from "./printing";
import { positionals } from "./snapshot";
import type { State } from "./state";
import { type Command, type CommandArgument, parseArithmetic } from "./syntax";
import { arrayOf, asStringValue, isOpen, joined, scalar, unknownValue, type Value } from "./value";

/** Carries out a command that changes the shell itself, and gives its status. `previous` is that of the command before. */
type Builtin = (state: State, command: Command, previous: Predicate) => Predicate;

/** Each is watched for later assignments. */
const mostAttributed = 200;
export const identifier = /^[A-Za-z_]\w*$/;

/** The text of a word, if it is the same on every path that leads here. */
export function settledText(state: State, word: CommandArgument | undefined): string | undefined {
  if (word?.type !== "Word") return undefined;
  if (!word.parts) return word.value;
  const pieces = new Expander(state.snapshot(), state.pathHere()).text(word);
  return pieces.some(isOpen) ? undefined : joined(pieces);
}

function optionLetters({ args }: Command): string {
  return args.flatMap(({ text }) => /^-(\w+)$/.exec(text)?.[1] ?? []).join("");
}

const declare: Builtin = (state, command) => {
  const keyword = command.name?.text;
  const options = optionLetters(command);
  if (/[fFp]/.test(options)) return always;
  const makesLocal = keyword !== "export" && keyword !== "readonly" && !options.includes("g");
  const locals = makesLocal ? state.frames[0]?.locals : undefined;
  const words = command.args.filter(({ text }) => !/^[-+]/.test(text));
  for (const word of words) {
    const name = word.type === "Assignment" ? word.name : nameIn(state, word);
    if (name === undefined) continue;
    const isNewLocal = locals !== undefined && !locals.has(name);
    if (isNewLocal) locals.set(name, state.variables.time);
    if (options.includes("A")) state.execution.associativeArrays.add(name);
    if (keyword !== "export" && options.includes("n")) refer(state, name, word);
    // Conversions at each assignment are not followed.
    else if (keyword !== "export" && /[lu]/.test(options)) forget(state, name);
    else if (word.type === "Assignment") {
      if (options.includes("i") && !/^\w+=\d+$/.test(word.text)) forget(state, name);
      else assign(state, word, state.origin(words.length === 1 ? command : word));
    } else if (word.text.includes("=")) forget(state, name);
    else if (isNewLocal || (/a/i.test(options) && !state.variables.isAssigned(name))) unsetVariable(state, name);
    if (keyword === "export" || options.includes("x")) state.setExported(name, !options.includes("n"));
    if (keyword !== "readonly" && !/[ilru]/.test(options)) continue;
    if (state.attributed.size < mostAttributed) state.setAttributed(name, true);
    else state.doubt(command);
  }
  return always;
};

/** `declare -n`: from here to the end of the function, the name stands for another variable. */
function refer(state: State, name: string, word: CommandArgument): void {
  const target = word.type === "Assignment" && word.value.type === "Word" ? settledText(state, word.value) : undefined;
  const references = new Map(state.references);
  // A reference is kept for all paths, and not only for those that make it.
  state.doubt(word, always);
  references.delete(name);
  state.references = references;
  forget(state, name);
  if (!target || !identifier.test(target)) return;
  state.references = new Map(references).set(name, references.get(target) ?? target);
  if (state.execution.associativeArrays.has(target)) state.execution.associativeArrays.add(name);
}

/** The variable that a word such as `A` or `"$NAME=1"` declares. */
function nameIn(state: State, word: CommandArgument): string | undefined {
  const name = (settledText(state, word) ?? word.text.replace(/^"/, "")).split("=")[0] ?? "";
  return identifier.test(name) ? name : undefined;
}

const unsetAll: Builtin = (state, command) => {
  if (optionLetters(command).includes("f")) return always;
  for (const word of command.args) {
    const [, name, element] = /^([A-Za-z_]\w*)(\[.*)?$/.exec(settledText(state, word) ?? word.text) ?? [];
    const key = /^\[(0|[1-9]\d*|[A-Za-z_][\w-]*)\]$/.exec(element ?? "")?.[1];
    if (name && key && (/^\d/.test(key) || state.execution.associativeArrays.has(name))) unsetElement(state, name, key);
    else if (name && element) forget(state, name);
    else if (name) {
      state.unsetNames.add(name);
      unsetVariable(state, name);
      state.setExported(name, false);
    }
  }
  return always;
};

export function setPositionals(state: State, words: readonly CommandArgument[]): void {
  const snapshot = state.snapshot();
  for (const word of words) state.passMark(positionals, state.text(word));
  state.variables.set(positionals, state.guard, (path) => arrayOf(new Expander(snapshot, path).fields(words)));
}

const set: Builtin = (state, { args }) => {
  const texts = args.map(({ text }) => text);
  const first = texts.findIndex(
    (text, index) => text === "--" || !(/^[-+]/.test(text) || /^[-+]\w*o$/.test(texts[index - 1] ?? "")),
  );
  for (const [index, text] of texts.slice(0, first < 0 ? undefined : first).entries()) {
    if (/^[-+]\w*a/.test(text) || texts[index + 1] === "allexport") state.exportsAll = text.startsWith("-");
    const names = (letter: string, option: string): boolean =>
      /^[-+]/.test(text) && (text.includes(letter) || texts[index + 1] === option);
    const switched = (was: Predicate): Predicate =>
      text.startsWith("-") ? or(state.guard, was) : and(not(state.guard), was);
    if (names("e", "errexit")) state.exitsOnError = switched(state.exitsOnError);
    state.mayPipefail ||= text.startsWith("-") && texts[index + 1] === "pipefail";
    if (names("u", "nounset")) state.exitsOnUnset = switched(state.exitsOnUnset);
  }
  if (first >= 0) setPositionals(state, args.slice(texts[first] === "--" ? first + 1 : first));
  return always;
};

const shift: Builtin = (state, { args }) => {
  const count = args[0] ? Number(settledText(state, args[0])) : 1;
  const { time } = state.variables;
  state.variables.set(positionals, state.guard, (path): Value => {
    const before = state.variables.read(positionals, time, path);
    const many = before.items.slice(0, count || undefined).find(({ isMany }) => isMany || before.isVague);
    if (many || Number.isNaN(count))
      return unknownValue(positionals, `${positionals}@${time}`, many?.pieces[0]?.isInput);
    return count > before.items.length ? before : arrayOf(before.items.slice(count));
  });
  return always;
};

/** `read`, `mapfile` and `getopts` fill in variables from input. */
const fromInput: Builtin = (state, command) => {
  const names = command.args.map(({ text }) => text.replaceAll('"', "")).filter((text) => identifier.test(text));
  const input = inputOf(command);
  const [only] = names;
  const reader = readerOf(command);
  const takesAll = /^read (?:-r )?-r?d ?(?:''|"") (?:-r )?\w+\s*<</.test(state.text(command));
  if (only && takesAll && input) {
    const snapshot = state.snapshot();
    state.passMark(only, state.text(input.type === "HereDoc" ? input.body : input));
    state.variables.set(only, state.guard, (path) =>
      scalar(asStringValue(new Expander(snapshot, path).inputText(input), snapshot)),
    );
  } else if (reader && input) {
    const snapshot = state.snapshot();
    for (const name of names) state.passMark(name, state.text(input.type === "HereDoc" ? input.body : input));
    readInto(state, reader, (path) => linesOf(snapshot, path, input));
  } else
    for (const name of [...names, ...(command.name?.text === "getopts" ? ["OPTARG", "OPTIND"] : ["REPLY", "MAPFILE"])])
      forget(state, name);
  return succeeds(state.snapshot(), command);
};

const printf: Builtin = (state, command) => {
  const { args } = command;
  const name = args[0]?.text === "-v" ? settledText(state, args[1]) : undefined;
  if (!name || !identifier.test(name)) return always;
  const snapshot = state.snapshot();
  const target = state.references.get(name) ?? name;
  state.passMark(target, state.text(command));
  state.variables.set(target, state.guard, (path) => {
    const expander = new Expander(snapshot, path);
    const pieces = formatted(expander.fields(args.slice(2)), expander.origin(command));
    return pieces ? scalar(asStringValue(pieces, snapshot)) : unknownValue(name, `${name}@${snapshot.time}`);
  });
  return always;
};

const evaluateAll: Builtin = (state, { args }) => {
  let status = always;
  for (const word of args) {
    const expression = parseArithmetic(state.script, word);
    if (expression) status = arithmeticTest(state.snapshot(), expression);
    assignArithmetic(state, expression);
  }
  return status;
};

const leaveLoop: Builtin = (state, { name, args }) => {
  state.jump(name?.text === "break" ? "break" : "continue", Number(settledText(state, args[0])) || 1);
  return always;
};

const leaveFunction: Builtin = (state, command, previous) => {
  const [word] = command.args;
  if (!word || word.text === "$?") state.jump("return", 1, previous);
  else {
    const code = settledText(state, word);
    state.jump("return", 1, code === undefined ? succeeds(state.snapshot(), word) : certain(code === "0"));
  }
  return always;
};

const exit: Builtin = (state) => {
  state.exit();
  return always;
};

const test: Builtin = (state, command) => plainTest(state.snapshot(), command);
const succeed: Builtin = () => always;

export const builtins: ReadonlyMap<string, Builtin> = new Map<string, Builtin>([
  ...["declare", "typeset", "local", "export", "readonly"].map((name) => [name, declare] as const),
  ...["read", "mapfile", "readarray", "getopts"].map((name) => [name, fromInput] as const),
  ...[":", "true", "echo", "trap", "shopt", "ulimit", "umask", "alias"].map((name) => [name, succeed] as const),
  ...["cd", "pushd", "popd"].map((name) => [name, changeFolder] as const),
  ["false", () => never],
  ["unset", unsetAll],
  ["set", set],
  ["shift", shift],
  ["printf", printf],
  ["let", evaluateAll],
  ["break", leaveLoop],
  ["continue", leaveLoop],
  ["return", leaveFunction],
  ["exit", exit],
  ["[", test],
  ["test", test],
]);
