import { posix } from "node:path";
import { isUnknown } from "../../text/source";
import { sequence } from "./braces";
import type { Expander } from "./expander";
import { identityOf } from "./moment";
import type { Command, CommandExpansionPart, HereDoc, HereString, SyntaxNode } from "./syntax";
import { computed, housed, type Item, joined, knownText, locatedText, type Piece, usedAt } from "./value";

const pathCommands: Readonly<Record<string, (path: string) => string>> = {
  dirname: (path) => (posix.basename(path).match(/^\.\.?$/) ? posix.join(path, "..") : posix.dirname(path)),
  realpath: posix.normalize,
  readlink: posix.normalize,
  cd: posix.normalize,
};

export function inputOf({ redirects }: Command): HereDoc | HereString | undefined {
  return redirects.findLast((redirect) => redirect.type !== "Redirect");
}

/** The output of `$(…)`, for the few commands that only rearrange their arguments. All others give unknown text. */
export function substitute(expander: Expander, part: CommandExpansionPart): Piece[] {
  const at = expander.origin(part);
  const unknown = (): Piece => computed(undefined, at, [], identityOf(part.text, expander.moment));
  const [command, second, ...others] = simpleCommandsOf(part);
  const name = command?.name?.text ?? "";
  if (!command || others.length > 0 || second?.name?.text !== (name === "cd" ? "pwd" : undefined)) return [unknown()];
  const located = (location: string | undefined): Piece[] => [{ ...unknown(), location, isAtomic: true }];
  if (name === "pwd") return located(".");
  if (name === "git" && part.text.includes("--show-toplevel")) return located(expander.moment.world.root);
  const input = name === "cat" && command.args.length === 0 ? inputOf(command) : undefined;
  if (input) return usedAt(housed(expander.inputText(input), expander.moment), at);
  if (name === "echo" || name === "seq" || name === "basename") {
    const fields = command.redirects.length > 0 ? undefined : expander.fields(command.args);
    if (fields && name === "echo") return echoed(fields)?.map((piece) => ({ ...piece, usedAt: at })) ?? [unknown()];
    const inputs = fields?.flatMap(({ pieces }) => pieces);
    if (!fields || !inputs || inputs.some(isUnknown)) return [unknown()];
    const texts = fields.map(({ pieces }) => joined(pieces));
    const output = name === "seq" ? counted(texts) : posix.basename(texts[0] ?? "", texts[1]);
    return [output === undefined ? unknown() : computed(output, at, inputs, name)];
  }
  const change = Object.hasOwn(pathCommands, name) ? pathCommands[name] : undefined;
  const pieces = change && expander.fields(command.args).at(-1)?.pieces;
  if (!change || !pieces) return [unknown()];
  const text = name === "dirname" ? knownText(pieces) : undefined;
  if (text !== undefined) return [computed(posix.dirname(text), at, pieces, name)];
  const location = locatedText(pieces);
  return located(location === undefined ? undefined : change(location));
}

/** None unless the substitution is a plain list of them. */
function simpleCommandsOf({ script }: CommandExpansionPart): Command[] {
  if (!script || script.source !== undefined) return [];
  const nodes = script.commands.flatMap(({ command }): readonly SyntaxNode[] =>
    command.type === "AndOr" && !command.operators.includes("||") ? command.commands : [command],
  );
  return nodes.every((node) => node.type === "Command") ? nodes : [];
}

function echoed(fields: readonly Item[]): Piece[] | undefined {
  if (/^-[neE]+$/.test(joined(fields[0]?.pieces ?? []))) return undefined;
  return fields.flatMap(({ pieces }, index) => (index > 0 ? [{ text: " " }, ...pieces] : pieces));
}

function counted(texts: readonly string[]): string | undefined {
  if (texts.length === 0 || texts.length > 3 || !texts.every((text) => /^-?\d+$/.test(text))) return undefined;
  const numbers = texts.map(Number);
  const [last = 0, first = 1, step = 1] = [numbers.pop(), ...numbers];
  return step === 0 ? undefined : sequence(first, step, last)?.join("\n");
}
