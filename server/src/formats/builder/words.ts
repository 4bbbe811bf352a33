import type { Variable } from "../../launch/launch";
import { type Word, wordOf } from "../../launch/word";
import type { Code } from "../../syntax/builder/code";
import { type Piece, type Table, type Text, textOf, type Value } from "../../syntax/builder/values";
import { splitWords } from "../../syntax/split-words";
import { type MappedText, originOf } from "../../text/source";
import { substitute, unknownAt } from "../../text/substitute";

/** Fields that `format`, `%` or a template engine has yet to fill in. */
const field = /\{\{ *[\w.]+ *\}\}|(?<!\$)\{[\w.]*(?:![rs]|:[\w.]+)?\}|%(?:\(\w+\))?[sd]\b|<[A-Za-z][\w./-]*>/g;

export function withUnknownFields(text: MappedText): MappedText {
  return text.text.search(field) < 0 ? text : substitute(text, field, (_, at) => [unknownAt(at, "words")]);
}

/** A shell would eat the quotes of JSON that has none around it, and a helper that splits at white space would not. */
export function withoutBareJson(text: Text): Text {
  if (!text.text.includes('{"') || text.text.includes("'")) return text;
  return textOf(substitute(text, /(?<=\s)\{"\S*\}(?!\S)/g, (_, at) => [unknownAt(at, "word")]).fragments);
}

export function wordsOfText(text: Text): Word[] {
  return splitWords(withUnknownFields(text), "joins").map(({ fragments }) => wordOf(fragments));
}

/** The words of a list's item: one, or two that the author meant and that lack a comma. */
export function wordsOfItem(item: Value, code: Code): Word[] {
  const { source } = code;
  if (item.kind === "scalar") return [wordOf([item.printed ?? { text: String(item.value), doubt: "word" }])];
  if (item.kind === "unknown") {
    const { fallback, at, isMany } = item;
    const assumed = fallback && !isMany ? wordsOfItem(fallback, code) : [];
    if (assumed.length > 0)
      return assumed.map(({ fragments }) =>
        wordOf(fragments.map((part) => ({ ...part, doubt: part.doubt ?? "assumed" }))),
      );
    const written = unknownAt(originOf(source, at.start, at.end), isMany ? "words" : "word");
    return [wordOf([{ ...written, text: written.text.slice(0, 200).replace(/\s+/g, " ") }])];
  }
  if (item.kind !== "text") return [wordOf([{ text: "…", doubt: "words" }])];
  const groups: Piece[][] = [[]];
  for (const piece of item.fragments) {
    if (piece.gap?.comma) groups.push([]);
    else if (!piece.gap) groups.at(-1)?.push(piece);
  }
  return groups.map((pieces) => {
    const { fragments } = withUnknownFields(wordOf(pieces));
    return wordOf(
      fragments.map((part) => (part.doubt === "words" && !item.isSplit ? { ...part, doubt: "word" } : part)),
    );
  });
}

export function variablesOf(env: Table | undefined, code: Code): Variable[] {
  return [...(env?.entries.values() ?? [])].flatMap(({ key, value }) => {
    const [word] = wordsOfItem(value, code);
    return word && key.fragments[0]?.origin ? [{ name: wordOf(key.fragments), value: word }] : [];
  });
}

/** Three plain words in a row, or punctuation after a flag, make a sentence. */
export function isProse(words: readonly Word[]): boolean {
  const start = words.findIndex(({ text }) => text.startsWith("--"));
  const shape = words.slice(Math.max(start, 0)).map(({ text }) => (/^[A-Za-z]+[,.:]?$/.test(text) ? "w" : "-"));
  return start < 0 || shape.join("").includes("www") || words.some(({ text }) => /^--[\w-]*[,.:)*`]$/.test(text));
}
