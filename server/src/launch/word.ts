import type { ShellSite } from "../syntax/shell/value";
import type { YamlEntry, YamlList, YamlNode } from "../syntax/yaml/tree";
import type { Place } from "../text/place";
import { type Doubt, type Fragment, locate, type MappedText, type Origin, originOf } from "../text/source";

/** One element of argv. Unknown parts keep the text that was written for them. */
export interface Word extends MappedText {
  /** The greatest doubt among its fragments. */
  readonly doubt?: Doubt;
  /** How it is written, which tells a fix how to rewrite it. Absent if no file holds it. */
  readonly site?: Site;
  /** Set on words that are not the launch's own: a launcher's additions, or the keys of a `--config` file. */
  readonly addedBy?: "launcher" | "config";
  /** It stands for a field of `ServerArgs`, which has no abbreviations and no long spellings of the parallel sizes. */
  readonly isField?: boolean;
  /** For a keyword: the text whose deletion takes it out, with its value. */
  readonly removal?: Origin;
}

export type Site = ShellSite | PairSite | ItemSite;

export type { ShellSite };

/** A YAML key that becomes a flag or a variable, or the value of that key. */
export interface PairSite {
  readonly syntax: "pair";
  readonly entry: YamlEntry;
  /** The node that gave this word: the key, the value, or an element of it (a list's item, or a zip's). */
  readonly node: YamlNode;
  /**
   * `config` passes a key as written through the loader of `--config`, and `plain` does so without it. `recipe` reads
   * `_` as `-`, and `fields` are names that a launcher translates.
   */
  readonly keys: "config" | "plain" | "recipe" | "fields";
}

/** An item of a YAML or JSON list that holds a word an item. */
export interface ItemSite {
  readonly syntax: "item";
  readonly list: YamlList;
  readonly node: YamlNode;
}

const doubtOrder: readonly (Doubt | undefined)[] = [undefined, "assumed", "word", "words"];

export function wordOf(fragments: readonly Fragment[], site?: Site, addedBy?: Word["addedBy"]): Word {
  let doubt: Doubt | undefined;
  let text = "";
  for (const fragment of fragments) {
    text += fragment.text;
    if (fragment.doubt && doubtOrder.indexOf(fragment.doubt) > doubtOrder.indexOf(doubt)) doubt = fragment.doubt;
  }
  if (!doubt && startsWithSlot(text)) {
    return { text, fragments: fragments.map((each) => ({ ...each, doubt: "word" })), doubt: "word", site, addedBy };
  }
  return { text, fragments, doubt, site, addedBy };
}

const slot = /^(?:__[A-Z][A-Z\d_]{0,60}__(?!=)|@@?[A-Z]\w{0,60}@|%%?[A-Z]\w{1,60}%|(?:[A-Z\d_]{1,60}_)?PLACEHOLDER)/;

/** `__PORT__`, `@PORT@`: what `sed` or an installer fills in. It is plain text to every syntax, so it is told by the word. */
function startsWithSlot(text: string): boolean {
  const first = text.charCodeAt(0);
  // `%`, or `@` to `_`: most words are spared the pattern.
  return (first === 37 || (first >= 64 && first <= 95)) && slot.test(text);
}

/** A word that a launcher makes up. `origin` is the text that it is derived from, if any. */
export function launcherWord(text: string, doubt?: Doubt, origin?: Origin): Word {
  return wordOf([{ text, doubt, origin }], undefined, "launcher");
}

/** Where a word, or its first `length` characters, is defined. */
export function placeOfWord(word: Word, length = word.text.length): Place | undefined {
  const defined = word.text.trim() === "" ? undefined : locate(originOf(word, 0, length));
  if (defined || !word.site) return defined ?? locate(originOf(word));
  return locate(word.site.syntax === "shell" ? word.site.at : word.site.node);
}

export function shellSite(word: Word | undefined): ShellSite | undefined {
  return word?.site?.syntax === "shell" ? word.site : undefined;
}

export function pairSite(word: Word | undefined): PairSite | undefined {
  return word?.site?.syntax === "pair" ? word.site : undefined;
}

export function itemSite(word: Word | undefined): ItemSite | undefined {
  return word?.site?.syntax === "item" ? word.site : undefined;
}

export function keySiteOf({ site }: Word): PairSite | undefined {
  return site?.syntax === "pair" && site.node === site.entry.key ? site : undefined;
}
