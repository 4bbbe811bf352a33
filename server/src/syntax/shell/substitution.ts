import { posix } from "node:path";
import type { Expander } from "./expander";
import { printedBy } from "./printing";
import { identityOf, outputName } from "./snapshot";
import type { Command, CommandExpansionPart, SyntaxNode } from "./syntax";
import {
  asStringValue,
  computed,
  knownText,
  locatedText,
  pieceWith,
  type ShellFragment,
  usedAt,
  withoutFinalNewlines,
} from "./value";

const pathCommands: Readonly<Record<string, (path: string) => string>> = {
  dirname: (path) => (posix.basename(path).match(/^\.\.?$/) ? posix.join(path, "..") : posix.dirname(path)),
  realpath: posix.normalize,
  readlink: posix.normalize,
  cd: posix.normalize,
};

/** The output of `$(…)`, where its commands only rearrange their arguments. All others give unknown text. */
export function substitute(expander: Expander, part: CommandExpansionPart, isQuoted: boolean): ShellFragment[] {
  const at = expander.origin(part, isQuoted);
  const unknown = (): ShellFragment => computed(undefined, at, [], identityOf(part.text, expander.snapshot));
  // A comment between backticks is the usual way to annotate a continued line.
  if (/^(?:`\s*#[^\n]*`|\$\(:(?: [^\n;&|]*)?\))$/.test(part.text)) return [];
  const captured = expander.read(outputName(part));
  const pipeline = simplePipelineOf(part);
  const output = captured.isVague
    ? undefined
    : (captured.items[0]?.pieces ?? (pipeline && printedBy(expander, pipeline, at)));
  if (output) return usedAt(asStringValue(withoutFinalNewlines(output), expander.snapshot), at);
  const [command, second, ...others] = simpleCommandsOf(part);
  const name = command?.name?.text ?? "";
  if (!command || others.length > 0 || second?.name?.text !== (name === "cd" ? "pwd" : undefined)) return [unknown()];
  const located = (location: string | undefined): ShellFragment[] => [
    pieceWith(unknown(), { location, isAtomic: true }),
  ];
  if (name === "pwd") return located(".");
  if (name === "git" && part.text.includes("--show-toplevel")) return located(expander.snapshot.execution.root);
  const change = Object.hasOwn(pathCommands, name) ? pathCommands[name] : undefined;
  const pieces = change && expander.fields(command.args).at(-1)?.pieces;
  if (!change || !pieces) return [unknown()];
  const text = name === "dirname" ? knownText(pieces) : undefined;
  if (text !== undefined) return [computed(posix.dirname(text), at, pieces, name)];
  const location = locatedText(pieces);
  return located(location === undefined ? undefined : change(location));
}

/** Its commands, if it is one command or one pipeline of them. */
export function simplePipelineOf({ script }: CommandExpansionPart): Command[] | undefined {
  const only = script?.source === undefined && script?.commands.length === 1 ? script.commands[0]?.command : undefined;
  const nodes: SyntaxNode[] = only?.type === "Pipeline" ? [...only.commands] : only ? [only] : [];
  return nodes.length > 0 && nodes.every((node) => node.type === "Command") ? nodes : undefined;
}

/** None unless the substitution is a plain list of them. */
function simpleCommandsOf({ script }: CommandExpansionPart): Command[] {
  if (!script || script.source !== undefined) return [];
  const nodes = script.commands.flatMap(({ command }): readonly SyntaxNode[] =>
    command.type === "AndOr" && !command.operators.includes("||") ? command.commands : [command],
  );
  return nodes.every((node) => node.type === "Command") ? nodes : [];
}
