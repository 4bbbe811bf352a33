import type { Variable, Written } from "../../launch/launch";
import { placeOfWord, shellSite, type Word, wordOf } from "../../launch/word";
import { type Origin, sliceText } from "../../text/source";

/** An option of a program that is not ours: a wrapper or a benchmark. */
export interface OptionValue {
  readonly name: string;
  readonly value: Word;
  /** The one or two words that write it. */
  readonly words: readonly Word[];
}

export function partOfWord(word: Word, start: number, end?: number): Word {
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

/** An option with or without a value. */
export interface GivenOption extends Omit<OptionValue, "value"> {
  readonly value?: Word;
  /** The word before the value, for an option that takes two. */
  readonly key?: Word;
}

/** The options in the word at an index, as getopt reads them: `-itu0` is `-i`, `-t` and `-u 0`. */
export function optionsAt(
  words: readonly Word[],
  index: number,
  takesValue: (name: string, next: Word | undefined) => boolean,
): GivenOption[] {
  const [word, next] = [words[index], words[index + 1]];
  if (!word) return [];
  const { text } = word;
  const whole = (name: string): GivenOption =>
    next && takesValue(name, next) ? { name, value: next, words: [word, next] } : { name, words: [word] };
  if (!/^-[^-]./.test(text)) return [(text.includes("=") && optionAt(words, index)) || whole(text)];
  // The word cannot be deleted for the sake of one option, if it holds several.
  const options: GivenOption[] = [];
  for (let at = 1; at < text.length - 1; at++) {
    const name = `-${text[at]}`;
    const hasEquals = text[at + 1] === "=";
    if (hasEquals || takesValue(name, undefined))
      return [...options, { name, value: partOfWord(word, at + (hasEquals ? 2 : 1)), words: at > 1 ? [] : [word] }];
    options.push({ name, words: [] });
  }
  return [...options, { ...whole(`-${text.at(-1)}`), words: [] }];
}

/** How many words the options that start at an index take up. */
export function lengthOf(options: readonly GivenOption[], words: readonly Word[], index: number): number {
  const value = options.at(-1)?.value;
  return value && value === words[index + 1] ? 2 : 1;
}

/** The parts of a word between its separators. */
export function itemsOf(word: Word, separator: RegExp): Word[] {
  let start = 0;
  return word.text.split(separator).map(({ length }) => {
    start += length + 1;
    return partOfWord(word, start - length - 1, start - 1);
  });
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

/** A variable whose name and value are words of their own. */
export function variableOfPair(name: Word, value: Word, whole: readonly Word[]): Variable | undefined {
  return /^[A-Za-z_]\w*$/.test(name.text) ? { name, value, assignment: originOfWords(whole) } : undefined;
}

function originOfWords(words: readonly Word[]): Origin | undefined {
  const [first, last] = [shellSite(words[0])?.at, shellSite(words.at(-1))?.at];
  return first && first.source === last?.source && first.start <= last.start ? { ...first, end: last.end } : undefined;
}
