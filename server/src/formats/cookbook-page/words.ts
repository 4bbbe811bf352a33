import type { Variable } from "../../launch/launch";
import { type Word, wordOf } from "../../launch/word";
import { field, primitive, type Text, type Value } from "../../syntax/builder/values";
import type { StringLists } from "../../syntax/javascript/string-lists";
import { splitWords } from "../../syntax/split-words";
import { type Fragment, type MappedText, maskedText, type Origin, sliceText } from "../../text/source";
import { substitute, unknownAt } from "../../text/substitute";
import { wordsOfItem } from "../builder/words";

const placeholder = /\{\{(\w+)\}\}|<[A-Za-z][\w./-]*>/g;
const expansion = /'[^']*'|\$\([^)]*\)|\$\{[^}]*\}|\$[\w@*]+|`[^`]*`/g;
/** Up to an open quote, an operator or a comment, after which the shell reads the command in another way. */
const plainWords = /^(?:[^"'\\;&|<>()#]|(?<=\S)#|\\.|'[^']*'|"(?:\\.|[^"\\])*")*/s;

/** Turns the strings of one cell into words, as the page fills them in and a shell then splits them. */
export class CellWords {
  constructor(
    private readonly lists: StringLists,
    private readonly placeholders: Value | undefined,
    private readonly model: Text | undefined,
  ) {}

  of(value: Value): Word[] {
    if (value.kind !== "text") {
      const many = value.kind === "unknown" ? { ...value, isMany: true } : value;
      return wordsOfItem(many, this.lists.outline.code);
    }
    const text = this.filled(value);
    const masked = maskedText(text);
    if (/["'\\;&|<>()#]/.test(masked) && plainWords.exec(masked.slice(0, 10_000))?.[0].length !== masked.length)
      return [wordOf(text.fragments.map((fragment) => ({ ...fragment, doubt: "words" })))];
    const words = new Map(splitWords(text, "joins").map((span) => [wordOf(span.fragments), span]));
    const item = { value, text, words };
    for (const word of words.keys()) this.lists.items.set(word, item);
    return [...words.keys()];
  }

  /** Undefined for a string that is more than assignments. */
  variables(value: Value): Variable[] | undefined {
    const variables: Variable[] = [];
    for (const word of this.of(value)) {
      const length = /^[A-Za-z_]\w*(?==)/.exec(word.text)?.[0].length;
      if (!length) return undefined;
      const name = wordOf(sliceText(word, 0, length).fragments);
      const item = this.lists.items.get(word);
      if (item?.words.size === 1) this.lists.items.set(name, item);
      variables.push({ name, value: wordOf(sliceText(word, length + 1).fragments) });
    }
    return variables;
  }

  private filled(text: Text): MappedText {
    const named = /[{<]/.test(text.text) ? substitute(text, placeholder, ([, key], at) => this.valueOf(key, at)) : text;
    if (!/[$`]/.test(named.text)) return named;
    return substitute(named, expansion, ([written], at) => (written[0] === "'" ? undefined : [unknownAt(at, "words")]));
  }

  /** The page's reader may change a default. Other commands use it too, so no fix may. */
  private valueOf(key: string | undefined, usedAt: Origin): Fragment[] {
    if (key === "MODEL_NAME" && this.model) return [{ text: this.model.text, origin: usedAt }];
    const text = String(primitive(field(field(this.placeholders, key ?? ""), "default")) ?? "");
    return [/^[\w./:@,=+-]+$/.test(text) ? { text, origin: usedAt, doubt: "assumed" } : unknownAt(usedAt, "word")];
  }
}
