import { type Word, wordOf } from "../../launch/word";
import { type Fragment, mappedText, maskedText, type Source, sliceText } from "../../text/source";
import { findOption } from "./option-values";

const anyWords: Fragment = { text: "$@", doubt: "words" };

/** Words that a shell will read again, as one line. */
export function asLine(words: readonly Word[]): Source {
  return mappedText(words.flatMap((word, index) => (index > 0 ? [{ text: " " }, ...word.fragments] : word.fragments)));
}

/** The script that a program hands to a shell, given the words after its name. */
export function relayedScript(program: string, words: readonly Word[]): Source | undefined {
  if (program === "sbatch") return findOption(words, /^--wrap$/)?.value;
  if (/^(?:su|runuser|flock|script)$/.test(program)) return findOption(words, /^(?:-l?c|--command)$/)?.value;
  if (!/^(?:tmux|pdsh|clush|pssh)$/.test(program)) return undefined;
  const keys = program === "tmux" ? words.findLastIndex(({ text }) => /^send(?:-keys)?$/.test(text)) : -1;
  if (keys >= 0) return typedText(words.slice(keys + 1));
  // A command in several words is run as it stands, like that of any other wrapper.
  const last = words.length - 1;
  const isScript =
    /\s/.test(words[last]?.text ?? "") && !words.slice(0, last).some(({ text }) => /^(?:-m|serve|-\w*c)$/.test(text));
  return isScript ? words[last] : undefined;
}

/** What `tmux send-keys` types, given the words after that. A line that is not entered may go on with any words. */
function typedText(words: readonly Word[]): Source {
  let at = 0;
  while (/^-[A-Za-z]/.test(words[at]?.text ?? "")) at += /^-[FHlMRX]*[tN]$/.test(words[at]?.text ?? "") ? 2 : 1;
  const end = words.findIndex(({ text }) => text === ";");
  const keys = words.slice(words[at]?.text === "--" ? at + 1 : at, end < 0 ? undefined : end);
  const typed = mappedText(
    keys.flatMap(({ text, fragments }): readonly Fragment[] => {
      if (/^(?:C-[mj]|Enter)$/i.test(text)) return [{ text: "\n" }];
      if (text === "Space") return [{ text: " " }];
      return /^C-.$/.test(text) ? [] : fragments;
    }),
  );
  if (/(?<!\\)\n$/.test(typed.text)) return sliceText(typed, 0, typed.text.length - 1);
  return mappedText([
    ...sliceText(typed, 0, typed.text.replace(/\\\n?$/, "").length).fragments,
    { text: " " },
    anyWords,
  ]);
}

/** The command of `xargs` or `parallel`, with what those fill in unknown. Without a `slot`, they add words at its end. */
export function withSlots(words: readonly Word[], slot: RegExp | undefined): Word[] {
  const end = words.findIndex(({ text }) => /^::::?\+?$/.test(text));
  const own = end < 0 ? words : words.slice(0, end);
  const filled = own.map((word) => (slot ? withUnknownSlots(word, slot) : word));
  return filled.some((word, index) => word !== own[index]) ? filled : [...own, wordOf([anyWords])];
}

function withUnknownSlots(word: Word, slot: RegExp): Word {
  const fragments: Fragment[] = [];
  let done = 0;
  for (const { 0: text, index } of maskedText(word).matchAll(slot)) {
    fragments.push(...sliceText(word, done, index).fragments);
    done = index + text.length;
    for (const part of sliceText(word, index, done).fragments) fragments.push({ ...part, doubt: "word" });
  }
  return done > 0 ? wordOf([...fragments, ...sliceText(word, done).fragments], word.site) : word;
}
