import type { Command, SyntaxNode } from "../syntax/shell/syntax";
import { type Nested, outwards } from "./script-tree";

// What a single command does with its words.

export const declaring = /^(?:export|declare|typeset|local|readonly|unset)$/;
const logFile = /^(?:\d|-|\/dev\/(?:null|std\w+))$|log|cmd|command/i;

/** A name in a comment, or on the left of an assignment, reads nothing. */
export function isRead(at: Nested, offset: number): boolean {
  const { node } = at;
  if (node.type === "Assignment") return offset !== node.pos;
  if (at.parent?.node.type === "For" && at.parent.node.name === node) return false;
  return /Word|Literal|Quoted|Expansion|HereDocBody|Glob/.test(node.type);
}

/** The positional parameters, counted from 1, that an argument may become. */
export interface Positions {
  readonly first: number;
  readonly last: number;
}

export const anywhere: Positions = { first: 1, last: Infinity };

export function positionsOf(argument: SyntaxNode | undefined, { args }: Command): Positions {
  const upTo = args.slice(0, args.findIndex(({ pos }) => pos === argument?.pos) + 1);
  const isOneWord = ({ text }: { text: string }): boolean => !/[$`*]/.test(text) || /^"[^"@]*"$/.test(text);
  return {
    first: upTo.slice(0, -1).filter(isOneWord).length + 1,
    last: upTo.every(isOneWord) ? upTo.length : Infinity,
  };
}

export function variablesFilledBy({ name, args }: Command): string[] {
  if (!/^(?:printf|read|mapfile|readarray)$/.test(name?.text ?? "")) return [];
  const words = args.map(({ text }) => text);
  if (name?.text === "printf") return words[0] === "-v" ? words.slice(1, 2).filter((word) => /^\w+$/.test(word)) : [];
  return words.filter((word) => /^[A-Za-z_]\w*$/.test(word));
}

export function isDeclaredBy(command: Command, { node }: Nested): boolean {
  if (node.type === "Word" && variablesFilledBy(command).includes(node.text)) return true;
  const { name, args } = command;
  const isPlain = !args.some(({ text }) => /^-\w*[np]/.test(text));
  return (
    declaring.test(name?.text ?? "") && isPlain && node.type === "Word" && /^\w+$/.test(node.text) && node !== name
  );
}

export function testsForEmpty(holder: Nested | undefined): boolean {
  if (!holder) return false;
  const text = holder.script.text.slice(holder.node.pos, holder.node.end);
  return /^(?:\[\[?|test) +(?:! +)?-[nz] +\S+(?: +\]\]?)?$/.test(text);
}

/** Showing a launch's words, or writing them to a log, runs nothing with them. */
export function onlyPrints(nested: Nested, { name, args }: Command): boolean {
  if (!/^(?:echo|printf)$/.test(name?.text ?? "") || args[0]?.text === "-v") return false;
  // Quoted for the shell, it is a record of the command, whatever the file is called.
  const isLog = (name: string): boolean => logFile.test(name) || /^["']%q/.test(args[0]?.text ?? "");
  return outwards(nested).every(({ node }) => {
    if (node.type === "CommandExpansion" || node.type === "ProcessSubstitution") return false;
    if (node.type === "Pipeline") return node.commands.slice(1).every((each) => isTee(each, isLog));
    const redirects = node.type === "Command" || node.type === "Redirected" ? node.redirects : [];
    return redirects.every((each) => each.type === "Redirect" && isLog(each.target?.value ?? ""));
  });
}

/** It is meant to follow the image that the launch runs. */
export function fetchesImage({ name, args }: Command): boolean {
  return /^(?:docker|podman)$/.test(name?.text ?? "") && args[0]?.text === "pull";
}

function isTee(node: SyntaxNode, isLog: (name: string) => boolean): boolean {
  if (node.type !== "Command" || node.name?.text !== "tee") return false;
  return node.args.every(({ text }) => text.startsWith("-") || isLog(text));
}

export function runsScript({ name, args }: Command): boolean {
  return [name, ...args].some((word) => word !== undefined && /\.(?:ba)?sh["']?$|^sbatch$/.test(word.text));
}
