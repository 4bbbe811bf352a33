import { wordsOf } from "../launch/binding";
import type { BoundLaunch } from "../launch/bound-launch";
import type { EffectiveValue, Layout } from "../launch/effective";
import type { Program, Role } from "../launch/launch";
import { hasTrainerPrefix } from "../launch/trainer";
import type { Word } from "../launch/word";
import type { Place } from "../text/place";
import { shellQuote } from "../text/shell-quote";
import { isUnknown } from "../text/source";

/** One launch as a command. Plain data, so that it can cross the protocol. */
export interface Preview {
  readonly place: Place;
  readonly program: Program;
  readonly role: Role | null;
  readonly variant: string | null;
  /** The branches that lead to it. */
  readonly conditions: readonly string[];
  readonly release: { readonly version: string; readonly exact: boolean; readonly evidence: string };
  readonly env: Readonly<Record<string, string>>;
  readonly launcherArgv: readonly string[];
  /** The file's own words after the entry point, with unknown parts as written. */
  readonly argv: readonly string[];
  /** The words of `argv` and `launcherArgv` that are not known in full. */
  readonly unknown: readonly string[];
  /** For bash: a variable or a flag a line. */
  readonly command: string;
  /** The same, for views that mark its parts. */
  readonly lines: readonly PreviewLine[];
  readonly effective: readonly EffectiveValue[];
  /** Which rank runs where, if the sizes are known and fit together. */
  readonly layout: Layout | null;
}

export interface PreviewLine {
  readonly kind: "variable" | "program" | "own" | "launcher";
  /** Each is quoted for bash. A variable is the one word `NAME=value`. */
  readonly words: readonly { readonly text: string; readonly unknown: boolean }[];
}

export function hasPreview(launch: BoundLaunch): boolean {
  const { partial } = launch.written;
  return partial !== "names" && partial !== "facts" && !launch.binding.asksForHelp;
}

export function previewOf(launch: BoundLaunch): Preview {
  const { written, release } = launch;
  const words = launch.program === "trainer" ? prefixedWords(launch) : commandLine(launch);
  const isLaunchers = (word: Word): boolean => word.addedBy === "launcher";
  const variables = launch.variables();
  const lines = linesOf(launch);
  return {
    place: written.place,
    program: launch.program,
    role: launch.role ?? null,
    variant: written.variant ?? null,
    conditions: written.conditions?.map(({ label }) => label) ?? [],
    release: { version: release.version, exact: release.exact, evidence: release.evidence },
    env: Object.fromEntries(variables.map(({ name, value }) => [name.text, value.text])),
    launcherArgv: words.filter(isLaunchers).map(({ text }) => text),
    argv: words.filter((word) => !isLaunchers(word)).map(({ text }) => text),
    unknown: words.filter(isUnknown).map(({ text }) => text),
    command: commandOf(lines),
    lines,
    effective: launch.effective.all(),
    layout: launch.effective.layout() ?? null,
  };
}

/** `shown` may put other words in the place of values, for a screen. */
export function linesOf(launch: BoundLaunch, shown: (word: Word) => Word = (word) => word): PreviewLine[] {
  const { written } = launch;
  return [
    ...launch.variables().flatMap(({ name, value }): PreviewLine[] => {
      if (!/^[A-Za-z_]\w*$/.test(name.text)) return [];
      return [
        { kind: "variable", words: [{ text: `${name.text}=${forBash(shown(value))}`, unknown: isUnknown(value) }] },
      ];
    }),
    { kind: "program", words: written.command.map((text) => ({ text: shellQuote(text), unknown: false })) },
    ...argumentLines(commandLine(launch).map(shown)),
  ];
}

/** Without the keys of a `--config` file that the command names. A file opened by itself shows them. */
function commandLine({ words }: BoundLaunch): Word[] {
  return words.filter(({ addedBy }) => addedBy !== "config");
}

export function commandOf(lines: readonly PreviewLine[], layout: "lines" | "one-line" = "lines"): string {
  const texts = lines.map(({ kind, words }) => {
    const indentation = layout === "lines" && (kind === "own" || kind === "launcher") ? "  " : "";
    return indentation + words.map(({ text }) => text).join(" ");
  });
  return texts.join(layout === "lines" ? " \\\n" : " ");
}

function prefixedWords({ binding, written }: BoundLaunch): Word[] {
  const all = [
    ...binding.uses,
    ...binding.foreign,
    ...binding.faults.flatMap((fault) => ("argument" in fault ? [fault.argument] : [])),
  ];
  const ours = new Set(all.filter(({ spelling }) => hasTrainerPrefix(spelling)).flatMap(wordsOf));
  return written.words.filter((word) => ours.has(word));
}

function argumentLines(words: readonly Word[]): PreviewLine[] {
  const lines: { kind: "own" | "launcher"; words: PreviewLine["words"][number][] }[] = [];
  let previous: Word | undefined;
  for (const word of words) {
    const shown = { text: forBash(word), unknown: isUnknown(word) };
    const followsFlag = previous?.text.startsWith("--") && !previous.text.includes("=");
    const line = word.text.startsWith("--") || (word.doubt === "words" && !followsFlag) ? undefined : lines.at(-1);
    if (line) line.words.push(shown);
    else lines.push({ kind: word.addedBy === "launcher" ? "launcher" : "own", words: [shown] });
    previous = word;
  }
  return lines;
}

/** An unknown variable stays a reference, for the user's shell to fill in. Any other unknown text is quoted, so it runs nothing. */
function forBash(word: Word): string {
  if (!isUnknown(word)) return shellQuote(word.text);
  return word.fragments
    .filter(({ text }) => text !== "")
    .map(({ text, doubt }, index, all) => {
      if (!isUnknown({ doubt }) || !/^\$(?:[A-Za-z_]\w*|[0-9@*]|\{(?:\w+(?:\[[@*]\])?|[@*])\})$/.test(text)) {
        return shellQuote(text);
      }
      if (doubt === "word" || /@/.test(text)) return `"${text}"`;
      return index + 1 < all.length && /^\$\w/.test(text) ? `\${${text.slice(1)}}` : text;
    })
    .join("");
}
