import { directivesIn } from "../launch/directive";
import { type LaunchContext, type Variable, within } from "../launch/launch";
import type { BrokenCommand, LineBreak } from "../launch/shell-observations";
import { type Word, wordOf } from "../launch/word";
import { faultIn } from "../syntax/shell/continuations";
import { placeholdersIn, withLineFeeds, withUnknown } from "../syntax/shell/prepare";
import { parseUnit, type Setting, unitWords } from "../syntax/systemd/unit";
import { lineStart } from "../text/lines";
import {
  type Encoder,
  type Fragment,
  locate,
  type MappedText,
  mappedText,
  maskedText,
  type Origin,
  originOf,
  type Source,
  sliceText,
} from "../text/source";
import { nestedAt, readOnly, substitute, unknownAt } from "../text/substitute";
import { launchCommand } from "./commands/command";
import { precedesScript, readCommand } from "./containers/container";
import type { FormatReader, ReadContext } from "./context";
import { type Format, hashComments } from "./format";
import { launchMarks } from "./nested";
import { readBroken } from "./shell/breaks";

interface Unit {
  readonly source: Source;
  readonly text: string;
  readonly variables: ReadonlyMap<string, Variable>;
}

const readUnit: FormatReader = (written, outer, context) => {
  const plain = withLineFeeds(written);
  // `@bindir@` is filled in by a build.
  const built = [...plain.text.matchAll(/@\w+@/g)].map(({ 0: name, index }) => ({
    start: index,
    end: index + name.length,
  }));
  const filled = withUnknown(plain, built);
  const source = withUnknown(filled, placeholdersIn(maskedText(filled), false));
  const text = maskedText(source);
  const { settings, comments } = parseUnit(text);
  const firstCode = text.search(/^[ \t]*[^#;\s]/m);
  let next = 0;
  for (const { start, end } of comments) {
    while ((settings[next]?.end ?? end) < start) next++;
    const setting = settings[next];
    const comment = { origin: originOf(source, start, end), subject: setting && { ...setting, source } };
    context.reading.directives.push(...directivesIn({ ...comment, leading: start < firstCode }));
  }
  const unreadEnv = settings.some(({ key }) => key === "EnvironmentFile");
  const unit = { source, text, variables: environmentOf(source, text, settings, unreadEnv) };
  // Flags in a variable count as words of the command alone, unless a shell expands them.
  const env = [...unit.variables.values()].filter(({ value }) => !value.text.startsWith("--") || / -l?c /.test(text));
  const launchContext = within(outer, { env, unreadEnv, elsewhere: true });
  const starts = inForce(settings, "ExecStart");
  readBroken(cutCommands(unit, settings), context, () => {
    for (const setting of starts) readStart(setting, unit, launchContext, context);
  });
};

/** An empty value takes back all those before it. */
function inForce(settings: readonly Setting[], wanted: string): Setting[] {
  const all = settings.filter(({ key }) => key === wanted);
  return all.slice(all.findLastIndex(({ value }) => value.start === value.end) + 1);
}

/** `isDefault`: an `EnvironmentFile` beats them. */
function environmentOf(
  source: Source,
  text: string,
  settings: readonly Setting[],
  isDefault: boolean,
): Unit["variables"] {
  const variables = new Map<string, Variable>();
  for (const setting of inForce(settings, "Environment")) {
    for (const { fragments } of unitWords(source, setting.value, text)) {
      const pair = expanded(fragments, /%./g, () => undefined);
      const name = /^\w+(?==)/.exec(pair.text)?.[0];
      if (!name) continue;
      const value = sliceText(pair, name.length + 1).fragments;
      variables.set(name, {
        name: wordOf(sliceText(pair, 0, name.length).fragments),
        value: wordOf(isDefault ? value.map((part) => ({ ...part, doubt: part.doubt ?? "assumed" })) : value),
      });
    }
  }
  return variables;
}

const encode: Encoder = (text) => text.replace(/[%$]/g, "$&$&");

function expanded(
  fragments: readonly Fragment[],
  pattern: RegExp,
  lookUp: (name: string) => MappedText | undefined,
  doubt: "word" | "words" = "word",
): MappedText {
  const text = mappedText(fragments);
  if (!/[%$]/.test(text.text)) return text;
  return substitute(
    text,
    pattern,
    ([written, name], at) => {
      if (written === "%%" || written === "$$") return [{ text: written.charAt(0), origin: at, encode }];
      if (/^%\W/.test(written)) return undefined;
      const value = name === undefined ? undefined : lookUp(name);
      return value?.text ? nestedAt(value, readOnly(at)) : [unknownAt(at, name === undefined ? "word" : doubt)];
    },
    encode,
  );
}

function readStart({ start, end, value }: Setting, unit: Unit, outer: LaunchContext, context: ReadContext): void {
  const { source, text, variables } = unit;
  const prefix = /^[-@:+!]*/.exec(text.slice(value.start, value.end))?.[0] ?? "";
  const expands = !prefix.includes(":");
  const lookUp = (name: string): Word | undefined => variables.get(name)?.value;
  const commands: Word[][] = [[]];
  for (const found of unitWords(source, { start: value.start + prefix.length, end }, text)) {
    const at = originOf(source, found.start, found.end);
    const words = commands.at(-1) ?? [];
    const whole = mappedText(found.fragments);
    const isScript = precedesScript(words.at(-1));
    const name = expands ? /^\$([^{$].*)$/s.exec(whole.text)?.[1] : undefined;
    const split = name === undefined ? undefined : lookUp(name);
    if (text.slice(at.start, at.end) === ";") commands.push([]);
    else if (split?.text && !(split.doubt && split.doubt !== "assumed")) words.push(...wordsOfValue(split, at));
    else if (name !== undefined)
      words.push(wordOf([unknownAt(at, "words")], { syntax: "shell", at, holder: "command" }));
    else {
      const pattern = expands ? /%.|\$\$|\$\{([^}]{0,200})\}/g : /%./g;
      const { fragments } = expanded(found.fragments, pattern, lookUp, isScript ? "words" : "word");
      words.push(wordOf(fragments, { syntax: "shell", at, holder: "command" }));
    }
  }
  const extent = originOf(source, start, end);
  for (const [index, words] of commands.entries()) {
    // With `@`, the second word only names the process.
    const argv = index === 0 && prefix.includes("@") ? words.toSpliced(1, 1) : words;
    readCommand(extent, context, () => launchCommand(argv, outer, context, locate(extent)));
  }
}

/** `$NAME` as a word of its own is split, with regard to quotes. */
function wordsOfValue(value: Word, use: Origin): Word[] {
  const used = mappedText(nestedAt(value, readOnly(use)));
  return unitWords(used, originOf(used)).map(({ start, end, fragments }) =>
    wordOf(fragments, { syntax: "shell", at: originOf(value, start, end), holder: "string" }),
  );
}

/** systemd skips a line of flags that the line before it does not continue to, and starts the server without them. */
function cutCommands({ source, text }: Unit, settings: readonly Setting[]): BrokenCommand[] {
  return settings.flatMap((head, index): BrokenCommand[] => {
    if (head.key !== "ExecStart") return [];
    const breaks: LineBreak[] = [];
    let last = head;
    for (let next = settings[index + 1]; next && text.startsWith("--", next.start); ) {
      const from = lineStart(text, last.end);
      const line = text.slice(from, last.end);
      const code = line
        .slice(0, line.search(/[\s\\]#|$/))
        .trimEnd()
        .replace(/\\$/, "")
        .trimEnd();
      const word = { pos: from + code.lastIndexOf(" ") + 1, end: from + code.length };
      const found = code && faultIn([line.slice(code.length)], word.end, word);
      if (!found) break;
      const gap = originOf(source, word.end, next.start);
      breaks.push({ cause: found.cause, fault: { source, ...found.fault }, gap, remainder: "unrunnable" });
      last = next;
      next = settings[index + 1 + breaks.length];
    }
    const whole = originOf(source, head.start, last.end);
    const meantToLaunch = launchMarks.test(text.slice(head.start, last.end));
    return breaks.length > 0 ? [{ kind: "broken-command", whole, breaks, meantToLaunch }] : [];
  });
}

export const systemd: Format<"systemd"> = {
  id: "systemd",
  title: "a systemd unit",
  read: readUnit,
  files: /\.service(?:\.(?:in|j2|tmpl|template|example)|\.d\/[^/]+\.conf)?$/i,
  editorIds: ["systemd"],
  editorExtensions: ["service"],
  fenceTags: /^(?:systemd|service|unit|ini)$/,
  fenceContent: /^(?:\[Service\]|ExecStart=)/m,
  guessOrder: 6,
  comments: hashComments,
  completion: { forms: ["word"] },
};
