import { launcherWord } from "../../launch/word";
import type { State } from "../../syntax/shell/state";
import { type Command, type CommandArgument, originIn, type Script } from "../../syntax/shell/syntax";
import { pastedIn, withoutPasted } from "../../text/pasted";
import { originOf } from "../../text/source";
import { unwrap } from "../commands/wrappers";
import type { ReadContext } from "../context";
import { launchMarks } from "../nested";

function wordsOf({ name, args }: Command): readonly CommandArgument[] {
  return name ? [name, ...args] : args;
}

/** Whether the commands would start SGLang if they were one, and rid of escaped spaces and pasted characters. */
export function wouldLaunch(commands: readonly Command[]): boolean {
  const words = commands
    .flatMap(wordsOf)
    .map((word) => (word.type === "Word" ? word.value : word.text).trim())
    .flatMap((text) => (text.includes(" ") ? text : withoutPasted(text).split(" ")))
    .flatMap((text) => (text ? launcherWord(text, text.startsWith("$") ? "word" : undefined) : []));
  const { target } = unwrap(words);
  return target.kind === "launch" || (target.kind === "code" && launchMarks.test(target.text?.text ?? ""));
}

/** Notes what mangles a command before its entry point is reached. Such a command may give no launch at all. */
export function observeMangledPrograms({ invocations }: State, context: ReadContext): void {
  for (const { snapshot, command } of invocations) {
    if (/\\ |\P{ASCII}/u.test(snapshot.script.text.slice(command.pos, command.end)))
      observe(snapshot.script, command, context);
  }
}

function observe(script: Script, command: Command, { reading }: ReadContext): void {
  const words = wordsOf(command);
  const entryPoint = words.findIndex(({ text }) => /(?:^|\s)(?:sglang|dynamo)\b|launch_server/.test(text));
  const isOutsideQuotes = ({ text }: CommandArgument): boolean => !/["']/.test(text);
  const ahead = words.slice(0, entryPoint + 1).filter(isOutsideQuotes);
  const isEscaped = ({ text }: CommandArgument): boolean => /^\\ [^\s#]/.test(text);
  const pasted = ahead.filter(({ text }) =>
    pastedIn(text).some(({ kind, start }) =>
      kind === "dash" ? start === 0 : kind === "space" && text[start - 1] !== "\\",
    ),
  );
  if ((pasted.length === 0 && !ahead.some(isEscaped)) || !wouldLaunch([command])) return;
  for (const word of pasted) reading.observations.push({ kind: "pasted-program", word: originIn(script, word) });
  if (!ahead.some(isEscaped)) return;
  const escapes = words.filter(isEscaped).map(({ pos }) => originOf(script.source, pos, pos + 2));
  reading.observations.push({ kind: "escaped-program", whole: originIn(script, command), escapes });
}
