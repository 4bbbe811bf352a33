import { type Word, wordOf } from "../launch/word";
import { mappedText, type Source } from "../text/source";
import { findOption } from "./option-values";

/** Words that a shell will read again, as one line. */
export function asLine(words: readonly Word[]): Source {
  return mappedText(words.flatMap((word, index) => (index > 0 ? [{ text: " " }, ...word.fragments] : word.fragments)));
}

/** The script that a program hands to a shell, given the words after its name. */
export function relayedScript(program: string, words: readonly Word[]): Source | undefined {
  if (program === "sbatch") return findOption(words, /^--wrap$/)?.value;
  if (/^(?:su|runuser|flock|script)$/.test(program)) return findOption(words, /^(?:-l?c|--command)$/)?.value;
  if (!/^(?:tmux|pdsh|clush|pssh)$/.test(program)) return undefined;
  // A command in several words is run as it stands, like that of any other wrapper.
  const last = words.findLastIndex(({ text }) => !/^(?:C-m|Enter|ENTER)$/.test(text));
  const isScript =
    /\s/.test(words[last]?.text ?? "") && !words.slice(0, last).some(({ text }) => /^(?:-m|serve|-\w*c)$/.test(text));
  return isScript ? words[last] : undefined;
}

/** The words after `xargs` or `parallel`, with what those fill in unknown. */
export function withSlots(words: readonly Word[]): Word[] {
  const end = words.findIndex(({ text }) => /^::::?\+?$/.test(text));
  const own = end < 0 ? words : words.slice(0, end);
  const at = own.findIndex(({ text }) => text.startsWith("-I"));
  const named = at < 0 ? undefined : own[at]?.text.slice(2) || own[at + 1]?.text;
  const hasSlot = ({ text }: Word): boolean => (named ? text.includes(named) : /\{[\d#%./]*\}/.test(text));
  if (!own.some(hasSlot)) return [...own, wordOf([{ text: "$@", doubt: "words" }])];
  return own.map((word) =>
    hasSlot(word) && !/\s/.test(word.text)
      ? wordOf(
          word.fragments.map((fragment) => ({ ...fragment, doubt: fragment.doubt ?? "word" })),
          word.site,
        )
      : word,
  );
}
