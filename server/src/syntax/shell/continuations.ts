import { indentationAt, lineStart } from "../../text/lines";
import type { Span } from "../../text/place";
import { type Command, type Node, type Script, type Statement, type SyntaxNode, textOf, walk } from "./syntax";

export type BreakCause =
  | "missing-backslash"
  | "doubled-backslash"
  | "space-after-backslash"
  | "comment-after-backslash"
  | "comment-line"
  | "folded-comment"
  | "blank-line";

/** What the shell takes for a new command: words that nothing can `run`, a `value` or variable, or a real `command`. */
export type Remainder = "unrunnable" | "value" | "command";

/** A line end that cuts what was written as one command. */
interface Break {
  readonly cause: BreakCause;
  /** The text at fault. */
  readonly fault: Span;
  /** From the last word before it to the first after it. */
  readonly gap: Span;
  readonly remainder: Remainder;
}

/** What was meant as one command, as the commands that the shell makes of it. A break lies between each two. */
interface Chain {
  readonly commands: Command[];
  readonly breaks: Break[];
}

const gapLine = /^(\s*)(?:(\\\\?)(\s*))?(#.*)?$/;
const flag = /^["']?(?:--?|[–—])[A-Za-z]/;
const image = /^["']?[\w.:/-]*(?:lmsysorg\/|\/[\w.-]*sgl[\w.-]*:)/;
const value = /^(?:["']?[$\d{]|(?!\.\/)[\w.-]*\/[\w./:-]+$(?<!\.sh|\.py))/;
const container = /^(?:sudo\s+)?(?:docker|podman|nerdctl)\s+run\b/;
const wrapper = /^(?:env|srun|nohup|exec|numactl|taskset|timeout|sudo)$/;
const program = /\bpython|\bsglang\s+serve|\s(?:\S*\/)?(?:ba|z)?sh\b|\bsleep\b/;

/** Every command of a script that a faulty line continuation cuts, whatever it runs. */
export function brokenChains(script: Script): Chain[] {
  const chains: Chain[] = [];
  for (const statements of statementLists(script)) {
    let chain: Chain | undefined;
    for (let index = 1; index < statements.length; index++) {
      const [before, after] = [edgeOf(statements[index - 1], -1), edgeOf(statements[index], 0)];
      if (chain?.commands.at(-1) !== before) chain = undefined;
      const found = before && after && breakBetween(script, chain?.commands[0] ?? before, before, after);
      if (!before || !after || !found) continue;
      if (!chain) {
        chain = { commands: [before], breaks: [] };
        chains.push(chain);
      }
      chain.commands.push(after);
      chain.breaks.push(found);
    }
  }
  return chains;
}

function statementLists({ tree }: Script): (readonly Statement[])[] {
  const lists: (readonly Statement[])[] = [];
  walk(tree, (node: SyntaxNode) => {
    if (node.type === "Script" || node.type === "CompoundList") lists.push(node.commands);
    return node.type !== "Command" && node.type !== "Word" && node.type !== "TestCommand";
  });
  return lists;
}

/** The simple command with which a statement starts or ends. */
function edgeOf(statement: Statement | undefined, edge: 0 | -1): Command | undefined {
  let node = statement?.command;
  while (node?.type === "AndOr" || node?.type === "Pipeline") node = node.commands.at(edge);
  return node?.type === "Command" ? node : undefined;
}

/** The parts of a command, less those that a faulty backslash at its end has made. */
function meantParts({ text }: Script, { prefix, name, suffix }: Command): Node[] {
  const parts = [...prefix, ...(name ? [name] : []), ...suffix];
  const lastLine = lineStart(text, parts.at(-1)?.pos ?? 0);
  // In `8\ # why`, the comment's sign is the end of the word before it.
  const commented = parts.findIndex(({ pos, end }) => end > lastLine && /[^\\\s]\\ #$/.test(text.slice(pos, end)));
  const withComment = parts[commented];
  if (withComment)
    return [...parts.slice(0, commented), { pos: withComment.pos, end: withComment.end - "\\ #".length }];
  const debris = parts.findIndex(
    ({ pos, end }) => pos >= lastLine && text[pos] === "\\" && /^\\(?:\s?#|[\s\\]$)/.test(text.slice(pos, end)),
  );
  return debris < 0 ? parts : parts.slice(0, debris);
}

function breakBetween(script: Script, head: Command, before: Command, after: Command): Break | undefined {
  const { text } = script;
  const isDeeper = indentationAt(text, after.pos).length > indentationAt(text, head.pos).length;
  const name = after.prefix.length === 0 && after.name ? textOf(script, after.name) : "";
  const hasSign = isDeeper || flag.test(name) || image.test(name) || text.slice(before.pos, after.pos).includes("\\");
  if (!hasSign) return undefined;
  const last = meantParts(script, before).at(-1);
  if (!last) return undefined;
  const glued = /(?<!\\)\\[\s\\]$/.test(text.slice(Math.max(last.pos, last.end - 3), last.end));
  const gap = { start: glued ? last.end - 2 : last.end, end: after.pos };
  const lines = text.slice(gap.start, gap.end).split("\n").slice(0, -1);
  if (lines.length === 0 || !lines.every((line) => gapLine.test(line))) return undefined;
  const found = faultIn(lines, gap.start, last);
  if (!found) return undefined;
  const hasBackslash = found.cause !== "missing-backslash";
  // Documents list optional flags below a command, and shorten commands with dots.
  const isApart = lines.slice(1).some((line) => !isDeeper || line.trim() === "");
  if (!hasBackslash && (isApart || /^(?:\.\.\.|…)$/.test(textOf(script, last)))) return undefined;
  const remainder = remainderOf(script, { head, before, after, name, isDeeper, hasBackslash });
  return remainder && { ...found, gap, remainder };
}

/** The first of the line ends after a word that is not a clean continuation. */
export function faultIn(
  lines: readonly string[],
  start: number,
  last: Node,
): Pick<Break, "cause" | "fault"> | undefined {
  let at = start;
  for (const line of lines) {
    const [, indentation = "", backslash, spaces, comment] = gapLine.exec(line) ?? [];
    const fault = { start: at + indentation.length, end: at + line.length };
    if (backslash === "\\\\") return { cause: "doubled-backslash", fault };
    if (backslash && comment) return { cause: "comment-after-backslash", fault };
    if (spaces) return { cause: "space-after-backslash", fault };
    if (!backslash && at === start) return { cause: "missing-backslash", fault: { start: last.pos, end: last.end } };
    if (comment) return { cause: "comment-line", fault };
    if (!backslash) return { cause: "blank-line", fault: { start: at, end: fault.end + 1 } };
    at += line.length + 1;
  }
  return undefined;
}

interface Neighbours {
  /** The first command of the chain. */
  readonly head: Command;
  readonly before: Command;
  readonly after: Command;
  /** The word with which `after` starts, unless that is an assignment. */
  readonly name: string;
  /** Whether `after` is indented further than `head`. */
  readonly isDeeper: boolean;
  /** Whether a backslash shows that `before` was meant to go on. */
  readonly hasBackslash: boolean;
}

/** Undefined where the second command stands on its own. */
function remainderOf(script: Script, neighbours: Neighbours): Remainder | undefined {
  const { head, before, after, name, isDeeper, hasBackslash } = neighbours;
  if (flag.test(name)) return "unrunnable";
  const parts = meantParts(script, before);
  const isContinued = (command: Command): boolean => textOf(script, command).includes("\\\n");
  if (parts.length === before.prefix.length) {
    const assignments = before.prefix.filter((part) => part.type === "Assignment");
    if (assignments.length < parts.length) return undefined;
    const spansLines = parts.some((part, index) =>
      script.text.slice(parts[index - 1]?.end ?? part.pos, part.pos).includes("\n"),
    );
    return (hasBackslash || spansLines) && assignments.every((each) => isOnlyForProgram(script, each.name))
      ? "command"
      : undefined;
  }
  if (!hasBackslash && !isDeeper && !image.test(name)) return undefined;
  // Reading all of an endless chain at each link would take too long.
  const start = script.text.slice(head.pos, Math.min(before.pos, head.pos + 4000));
  const soFar = start + textOf(script, before);
  const isContainer = container.test(soFar);
  const lacksProgram = (isContainer || wrapper.test(head.name?.text ?? "")) && !program.test(soFar);
  if (isContainer && lacksProgram && image.test(name)) return "unrunnable";
  if (!hasBackslash && !(isDeeper && (isContinued(before) || isContinued(after)))) return undefined;
  const [second] = after.args;
  const goesOn = lacksProgram || !second || /^["']?(?:--|\$)/.test(second.text);
  if (isDeeper && goesOn && value.test(name) && !/python/i.test(name)) return "value";
  return lacksProgram && !/^(?:docker|podman|nerdctl)$/.test(name) ? "command" : undefined;
}

/** A variable that the script reads or exports is of use even if it does not lead a command. */
function isOnlyForProgram({ text }: Script, name: string): boolean {
  return !new RegExp(`\\$\\{?${name}\\b|\\bexport\\b.*\\b${name}\\b|\\bset -\\w*a|allexport`).test(text);
}
