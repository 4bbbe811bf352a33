import { posix } from "node:path";
import { shellQuote } from "../../text/shell-quote";
import { isUnknown, type Origin } from "../../text/source";
import { sequence } from "./braces";
import type { Expander } from "./expander";
import type { Command, HereDoc, HereString, Redirection } from "./syntax";
import { computed, type Item, joined, knownText, pieceWith, type ShellFragment, slicePiece } from "./value";

type Tool = (args: readonly string[], input: string | undefined) => string | undefined;

const longestOutput = 64 * 1024;

export function inputOf({ redirects }: Pick<Command, "redirects">): HereDoc | HereString | undefined {
  return redirects.findLast((redirect) => redirect.type !== "Redirect");
}

export function divertsOutput(redirects: readonly Redirection[]): boolean {
  return redirects.some(
    (each) =>
      each.type === "Redirect" &&
      /^&?>/.test(each.operator) &&
      (!each.descriptor || (each.descriptor.type === "FileDescriptor" && each.descriptor.value === 1)),
  );
}

/** Whether a command does nothing but rearrange its arguments and its input. */
export function isPrinter({ name }: Command): boolean {
  return /^(?:echo|printf|cat)$/.test(name?.text ?? "") || tools.has(name?.text ?? "");
}

/** What a pipeline of such commands prints, if that can be told. `at` stands for any text that they compute. */
export function printedBy(expander: Expander, pipeline: readonly Command[], at: Origin): ShellFragment[] | undefined {
  // Before anything is expanded, which would fork the path for nothing.
  if (pipeline.some((command) => !isPrinter(command) || divertsOutput(command.redirects))) return undefined;
  let output: ShellFragment[] | undefined;
  for (const command of pipeline) {
    const redirect = inputOf(command);
    const input = redirect ? inputLines(expander, redirect) : output;
    output = print(command.name?.text ?? "", expander.fields(command.args), input, at);
    if (!output) return undefined;
  }
  return output;
}

export function inputLines(expander: Expander, redirect: HereDoc | HereString): ShellFragment[] {
  return [...expander.input(redirect), ...(redirect.type === "HereString" ? [{ text: "\n" }] : [])];
}

function print(
  name: string,
  args: readonly Item[],
  input: ShellFragment[] | undefined,
  at: Origin,
): ShellFragment[] | undefined {
  if (name === "cat") return args.length === 0 ? input : undefined;
  if (name === "echo") return echoed(args);
  if (name === "printf") return formatted(args, at);
  const inputs = [...args.flatMap(({ pieces }) => pieces), ...(input ?? [])];
  if (inputs.some(isUnknown)) return undefined;
  const texts = args.map(({ pieces }) => joined(pieces));
  const output = tools.get(name)?.(texts, input && joined(input));
  return output === undefined ? undefined : [computed(output, at, inputs, [name, ...texts].join(" "))];
}

function echoed(args: readonly Item[]): ShellFragment[] | undefined {
  const options = /^-[neE]+$/.exec(joined(args[0]?.pieces ?? []))?.[0] ?? "";
  const words = args.slice(options ? 1 : 0);
  const pieces = words.flatMap((word, index) => (index > 0 ? [{ text: " " }, ...word.pieces] : word.pieces));
  if (options.includes("e") && joined(pieces).includes("\\")) return undefined;
  return options.includes("n") ? pieces : [...pieces, { text: "\n" }];
}

/** `printf`, with `%s`, `%q` and `%d`. */
export function formatted(fields: readonly Item[], at: Origin): ShellFragment[] | undefined {
  const [format, ...args] = joined(fields[0]?.pieces ?? []) === "--" ? fields.slice(1) : fields;
  if (!format || format.pieces.some(isUnknown) || args.some(({ isMany }) => isMany)) return undefined;
  const output: ShellFragment[] = [];
  let next = 0;
  do {
    for (const piece of format.pieces) {
      for (const { 0: token, index } of piece.text.matchAll(/%(?:0\d)?.?|\\.?|[^%\\]+/gs)) {
        const pieces = /^%[^%]/.test(token)
          ? converted(token, args[next++]?.pieces ?? [], at)
          : literal(token, slicePiece(piece, index, index + token.length));
        if (!pieces || output.length > longestOutput) return undefined;
        for (const each of pieces) output.push(each);
      }
    }
  } while (next > 0 && next < args.length);
  return output;
}

const escapes = new Map(Object.entries({ "%%": "%", "\\n": "\n", "\\t": "\t", "\\\\": "\\" }));

function literal(token: string, piece: ShellFragment): ShellFragment[] | undefined {
  if (!/^[%\\]/.test(token)) return [piece];
  const text = escapes.get(token);
  return text === undefined ? undefined : [{ text }];
}

function converted(
  directive: string,
  pieces: readonly ShellFragment[],
  at: Origin,
): readonly ShellFragment[] | undefined {
  if (directive === "%s") return pieces;
  if (directive === "%q") return requoted(pieces);
  const text = knownText(pieces) ?? "";
  const width = /^%(\d*)d$/.exec(directive)?.[1];
  if (width === undefined || !/^(?:0|[1-9]\d*)$/.test(text)) return undefined;
  return width ? [computed(text.padStart(Number(width), "0"), at, pieces, directive)] : pieces;
}

/** Text that a shell reads back as this one word. */
export function requoted(pieces: readonly ShellFragment[]): ShellFragment[] {
  if (joined(pieces) === "") return [{ text: "''" }];
  return pieces.map((piece) => {
    const text = isUnknown(piece) || piece.text === "" ? piece.text : shellQuote(piece.text);
    return text === piece.text ? piece : pieceWith(piece, { text, encode: undefined });
  });
}

const eachLine = (input: string | undefined, change: (line: string) => string): string | undefined =>
  input?.replace(/([^\n]*)\n|[^\n]+$/g, (whole, line: string | undefined) => `${change(line ?? whole)}\n`);

const counted: Tool = (given) => {
  const [separator = "", ...args] = given[0] === "-s" ? given.slice(1) : ["\n", ...given];
  if (args.length === 0 || args.length > 3 || !args.every((text) => /^-?\d+$/.test(text))) return undefined;
  const numbers = args.map(Number);
  const [last = 0, first = 1, step = 1] = [numbers.pop(), ...numbers];
  const all = step === 0 ? undefined : sequence(first, step, last);
  return all && (all.length > 0 ? `${all.join(separator)}\n` : "");
};

const translated: Tool = ([from = "", to = "", ...others], input) => {
  if (others.length > 0) return undefined;
  const pair = `${from} ${to}`;
  if (/^(?:\[:upper:\] \[:lower:\]|A-Z a-z)$/.test(pair)) return input?.replace(/[A-Z]/g, (x) => x.toLowerCase());
  if (/^(?:\[:lower:\] \[:upper:\]|a-z A-Z)$/.test(pair)) return input?.replace(/[a-z]/g, (x) => x.toUpperCase());
  const [before, after] = [escapes.get(from) ?? from, escapes.get(to) ?? to];
  if (after.length !== 1) return undefined;
  if (from === "-d") return input?.replaceAll(after, "");
  return before.length === 1 ? input?.replaceAll(before, () => after) : undefined;
};

const calculated: Tool = (args) => {
  const [, left, operator = "", right] = /^(\d{1,7}) ([-+*/]) (\d{1,7})$/.exec(args.join(" ")) ?? [];
  const [a, b] = [Number(left), Number(right)];
  const result = { "+": a + b, "-": a - b, "*": a * b, "/": Math.trunc(a / b) }[operator];
  return Number.isFinite(result) ? `${result}\n` : undefined;
};

const cut: Tool = (args, input) => {
  const [, separator, field] = /^-d(.)-f([1-9]\d*)$/.exec(args.join("")) ?? [];
  if (!separator) return undefined;
  return eachLine(input, (line) =>
    line.includes(separator) ? (line.split(separator)[Number(field) - 1] ?? "") : line,
  );
};

const tools: ReadonlyMap<string, Tool> = new Map<string, Tool>([
  ["seq", counted],
  ["tr", translated],
  ["cut", cut],
  ["expr", calculated],
  ["basename", ([path, suffix]) => (path?.match(/^[^-]/) ? `${posix.basename(path, suffix)}\n` : undefined)],
  [
    "wc",
    (args, input) => {
      const unit = { "-l": /\n/g, "-w": /\S+/g }[args.length === 1 && args[0]?.startsWith("-") ? args[0] : ""];
      return unit && input !== undefined ? `${input.match(unit)?.length ?? 0}\n` : undefined;
    },
  ],
  [
    "awk",
    (args, input) => {
      const separator = /^-F([,:;])\{ ?print NF ?\}$/.exec(args.join(""))?.[1];
      return separator && eachLine(input, (line) => String(line ? line.split(separator).length : 0));
    },
  ],
]);
