import type { Variable, Written } from "../launch/launch";
import { placeOfWord, type Word, wordOf } from "../launch/word";
import { type Origin, sliceText } from "../text/source";

/** An option of a program that is not ours: a wrapper or a benchmark. */
export interface OptionValue {
  readonly name: string;
  readonly value: Word;
  /** The one or two words that write it. */
  readonly words: readonly Word[];
}

function partOfWord(word: Word, start: number, end?: number): Word {
  return wordOf(sliceText(word, start, end).fragments, word.site);
}

/** Reads `--name=value`, or else `--name value`, at an index. */
export function optionAt(words: readonly Word[], index: number): OptionValue | undefined {
  const [word, next] = [words[index], words[index + 1]];
  if (!word?.text.startsWith("-")) return undefined;
  const equals = word.text.indexOf("=");
  if (equals > 0) return { name: word.text.slice(0, equals), value: partOfWord(word, equals + 1), words: [word] };
  return next && { name: word.text, value: next, words: [word, next] };
}

/** The last option that has one of some names. */
export function findOption(words: readonly Word[], names: RegExp): OptionValue | undefined {
  const index = words.findLastIndex(({ text }) => names.test(text.split("=", 1)[0] ?? ""));
  return optionAt(words, index);
}

/** Undefined unless it is certain. */
export function writtenNumber(word: Word, label: string, digits = word.text): Written<number> | undefined {
  const place = !word.doubt && /^\d+$/.test(digits) ? placeOfWord(word) : undefined;
  return place && { value: Number(digits), place, label };
}

/** A word `NAME=value`. `whole` are the words to delete if it is to go. */
export function variableIn(word: Word, whole: readonly Word[] = [word]): Variable | undefined {
  const length = /^[A-Za-z_]\w*(?==)/.exec(word.text)?.[0].length;
  if (!length) return undefined;
  return { name: partOfWord(word, 0, length), value: partOfWord(word, length + 1), assignment: originOfWords(whole) };
}

function originOfWords(words: readonly Word[]): Origin | undefined {
  const [first, last] = [words[0]?.site, words.at(-1)?.site];
  if (first?.syntax !== "shell" || last?.syntax !== "shell" || first.at.source !== last.at.source) return undefined;
  return first.at.start <= last.at.start ? { ...first.at, end: last.at.end } : undefined;
}
