import { BranchPath, Budget } from "../../branches/paths";
import { shellQuote } from "../../text/shell-quote";
import { type Fragment, isUnknown, type Origin, sliceText } from "../../text/source";
import type { ShellOrigin } from "./expander";
import { quotings } from "./literal";
import { positionals, type Snapshot, storedName } from "./snapshot";
import { type Script, textOf, walk } from "./syntax";
import type { ShellFragment, Value } from "./value";

const reference = /^\$(?:[A-Za-z_]\w*|[0-9@*]|\{(?:\w+(?:\[[@*]\])?|[@*])\})$/;
const expansions = /^(?:(?:Simple|Parameter|Arithmetic|Command)Expansion|ProcessSubstitution|Glob)$/;
/** A terminal acts on control characters, and a prompt on `!x`. */
const unsafeAtPrompt = /(?![\n\t])[\p{Cc}\p{Cf}\u2028\u2029]|(?<!\$\{|[[$])![^\s=]/u;
/** What comes before a tilde that bash expands: the start of a word, of an assigned path, or of a default. */
const beforeTilde = /(?:^|(?<!\\)[\s(;&|])(?:[A-Za-z_]\w*\+?=(?:\S*:)?|[^\s"]*\$\{\w+:?[-=+])?$/;
/** Values that are built from each other double at each step. */
const mostExpansions = 100;

/**
 * Writes words so that another bash, which has not run the script, passes what the script would. Only text that the
 * script itself expands is left to expand. All else is quoted.
 */
export class Paster {
  private readonly path: BranchPath;
  private expanded = 0;

  constructor(
    /** The branches that lead to the launch. */
    conditions: readonly { readonly id: string; readonly holds: boolean }[],
    /** May hide the value of a variable, for a screen. */
    private readonly shown: (name: string, value: string) => string = (_, value) => value,
  ) {
    this.path = new BranchPath(new Budget(), (test) => conditions.find(({ id }) => id === test.id)?.holds);
  }

  /** A `value` is never split into words. */
  paste(fragments: readonly Fragment[], as: "word" | "value"): string {
    this.expanded = 0;
    return this.written(fragments, as === "value");
  }

  /** The variables that the script has unset by the time that the last of some text is expanded. */
  unsetAt(origins: readonly Origin[]): string[] {
    const [latest] = origins.filter(isInScript).sort((a, b) => b.snapshot.time - a.snapshot.time);
    if (!latest) return [];
    return latest.snapshot.execution.variables
      .names()
      .flatMap((mark) => /^export (\w+)$/.exec(mark)?.[1] ?? [])
      .filter((name) => this.read(name, latest.snapshot).items.length === 0);
  }

  private read(name: string, { execution, time, references }: Snapshot): Value {
    return execution.variables.read(references.get(name) ?? name, time, this.path);
  }

  private written(fragments: readonly Fragment[], isValue: boolean): string {
    let done = "";
    let literal = "";
    const parts = fragments.flatMap(splitAtTildes).filter(({ text }) => text !== "");
    for (const [index, part] of parts.entries()) {
      const code = this.codeOf(part, isValue || part.doubt !== "words", index === parts.length - 1);
      if (code === undefined) literal += part.text;
      else [done, literal] = [done + (literal && shellQuote(literal)) + code, ""];
    }
    return literal || !done ? done + shellQuote(literal) : done;
  }

  /** Undefined for text that stands for itself. */
  private codeOf(fragment: Fragment, isOneWord: boolean, isLast: boolean): string | undefined {
    const { text } = fragment;
    if (!isUnknown(fragment) && !text.startsWith("~")) return undefined;
    const first = firstWritten(fragment);
    const at = first.origin && isInScript(first.origin) ? first.origin : undefined;
    if (!isUnknown(fragment) && !at)
      return isHome(first) ? (text === "~" ? '"$HOME"' : `"$(echo ${text})"`) : undefined;
    const { location }: ShellFragment = first;
    // A prompt has no script, whose folder could be asked for.
    if (location?.startsWith("/") && /\$\{?(?:0|BASH_SOURCE)/.test(text)) return shellQuote(location);
    const isQuoted = isOneWord || /^\$(?:@|\{(?:@|!?\w+\[@\]))/.test(text);
    const code = (at && this.expansionOf(at, text, isQuoted)) ?? (reference.test(text) ? text : undefined);
    if (code === undefined || /^[<>]\(/.test(code)) return code;
    if (isQuoted) return `"${code}"`;
    return !isLast && /^\$\w+$/.test(code) ? `\${${code.slice(1)}}` : code;
  }

  /** The expansion as written, in a subshell with what it needs of the script if it needs any. */
  private expansionOf(at: ShellOrigin, shownAs: string, isQuoted: boolean): string | undefined {
    const { source, start, end, type = "", snapshot } = at;
    const written = source.text.slice(start, end);
    const parts = "file" in source ? [] : sliceText(source, start, end).fragments;
    const hasPlaceholder = parts.some((part) => isUnknown(part) && !reference.test(part.text));
    // A variable that `((…))` has assigned is shown by its name.
    const isAssigned = /^Arithmetic(?!Expansion)/.test(type) && reference.test(shownAs);
    if (hasPlaceholder || !(isAssigned || expansions.test(type)) || ++this.expanded > mostExpansions) return undefined;
    if (reference.test(written) && reference.test(shownAs)) return undefined;
    const functions = /[$<>]\((?!\()|`/.test(written) ? functionsCalledIn(written, snapshot.script) : [];
    const needs = [...functions, isAssigned ? `((${written}))` : written].join("\n");
    if (unsafeAtPrompt.test(needs)) return undefined;
    const steps = [...this.assignmentsFor(needs, snapshot), ...functions].map((step) => `${step}; `).join("");
    if (isAssigned) return `$(${steps}: $((${written})); printf %s "${shownAs}")`;
    if (/^[$<>]\((?!\(|\s*<)/.test(written)) return written.slice(0, 2) + steps + written.slice(2);
    // Quotes and tildes inside `${…}` mean something else between double quotes.
    if (isQuoted !== at.isQuoted && /['\\~]/.test(written))
      return `$(${steps}v=${at.isQuoted ? `"${written}"` : written}; printf %s "$v")`;
    return steps ? `$(${steps}printf %s "${written}")` : written;
  }

  /** Commands that give the variables in some code the values that the script gives them. */
  private assignmentsFor(code: string, snapshot: Snapshot): string[] {
    // In arithmetic, subscripts and offsets, names need no `$`.
    const pattern = /\(\(|\$\{[^}]*[[:]/.test(code)
      ? /\$\{?[#!]?(\w+|[@*#])|\b([A-Za-z_]\w*)/g
      : /\$\{?[#!]?(\w+|[@*#])/g;
    const names = new Set([...code.matchAll(pattern)].map(([, name, bare]) => storedName(name ?? bare ?? "")));
    const [assignments, others]: [string[], string[]] = [[], []];
    for (const name of names) {
      const { items, isArray, isVague } = this.read(name, snapshot);
      if (isVague && items.every(({ pieces }) => pieces.every(({ origin }) => !origin))) continue;
      const texts = items.map(({ pieces, isMany }) => this.shown(name, this.written(pieces, !isMany)));
      if (name === positionals) others.push(["set --", ...texts].join(" "));
      else if (items.length === 0) others.push(`unset ${name}`);
      else if (snapshot.execution.associativeArrays.has(name)) {
        const pairs = items.map(({ key = "" }, index) => `[${shellQuote(key)}]=${texts[index]}`);
        others.push(`declare -A ${name}=(${pairs.join(" ")})`);
      } else assignments.push(`${name}=${isArray ? `(${texts.join(" ")})` : texts[0]}`);
    }
    // `declare` expands all of its words before it assigns any.
    return [...(assignments.length > 1 ? [`declare ${assignments.join(" ")}`] : assignments), ...others];
  }
}

function isInScript(origin: Origin): origin is ShellOrigin {
  return "snapshot" in origin;
}

function splitAtTildes(fragment: Fragment): readonly Fragment[] {
  const { text, origin } = fragment;
  if (!text.includes("~") || isUnknown(fragment) || (origin && isInScript(origin))) return [fragment];
  const whole = { text, fragments: [fragment] };
  return [...text.matchAll(/~[\w.-]*|[^~]+/g)].flatMap(
    ({ 0: part, index }) => sliceText(whole, index, index + part.length).fragments,
  );
}

/** The same text where a shell first expanded it, before it went through variables and other shells. */
function firstWritten(fragment: Fragment): Fragment {
  const { origin, text } = fragment;
  if (!origin || isInScript(origin) || "file" in origin.source) return fragment;
  const [earlier] = sliceText(origin.source, origin.start, origin.end).fragments;
  if (earlier?.text !== text) return fragment;
  const first = firstWritten(earlier);
  return (first.origin && isInScript(first.origin)) || isHome(first) ? first : fragment;
}

/** Whether it is a `~` or `~user` that bash expands. */
function isHome({ text, origin, encode }: Fragment): boolean {
  const isBare = encode === quotings.bare.encode || encode === quotings.operand.encode;
  if (!origin || !isBare || origin.source.text.slice(origin.start, origin.end) !== text) return false;
  const { source, start, end } = origin;
  const isWhole = /^~[\w.-]*$/.test(text) && /^[\s/:;&|)}]?$/.test(source.text.charAt(end));
  return isWhole && beforeTilde.test(source.text.slice(Math.max(start - 300, 0), start));
}

/** The definitions of the script's functions that some code may call, directly or not. */
function functionsCalledIn(code: string, script: Script): string[] {
  const defined = new Map<string, string>();
  walk(script.tree, (node) => {
    if (node.type === "Function") defined.set(node.name.value, textOf(script, node));
    return node.type !== "Function" && node.type !== "Command";
  });
  const texts = new Set([code]);
  for (const text of texts) {
    for (const [, name = ""] of text.matchAll(/(?:^|[;&|({`!]|\b(?:if|then|else|do|while)\b)[ \t]*([\w:.-]+)/gm)) {
      texts.add(defined.get(name) ?? code);
    }
  }
  return [...texts].slice(1);
}
