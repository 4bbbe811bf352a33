import type { PairSite } from "../launch/word";
import type { YamlEntry } from "../syntax/yaml/tree";

/** A scalar that PyYAML reads as this very string. */
export function yamlString(text: string): string {
  const isPlain =
    /^(?:[A-Za-z_/]|--\w)[\w./@+=-]*$/.test(text) && !/^(?:y|n|yes|no|on|off|true|false|null)$/i.test(text);
  return isPlain ? text : doubleQuoted(text);
}

/** YAML takes JSON's strings, but not the line breaks and controls that JSON leaves raw. */
export function doubleQuoted(text: string): string {
  return JSON.stringify(text).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A scalar that comes out of PyYAML and Python's `str` as this word. */
function yamlWord(text: string): string {
  const isNumber = /^(?:0|-?[1-9]\d{0,14}|-?(?:0|[1-9]\d{0,5})\.(?:0|(?!0000)\d{0,7}[1-9]))$/.test(text);
  return isNumber ? text : yamlString(text);
}

/** The value of a key whose flag gets these words. */
export function yamlValue(values: readonly string[]): string {
  const [only] = values;
  if (only === undefined) return "true";
  return values.length === 1 ? yamlWord(only) : `[${values.map(yamlWord).join(", ")}]`;
}

/** A flag as a key, with underscores where the launcher wants them or the file's habit is such. */
export function yamlKey(flag: string, { keys, entry }: Pick<PairSite, "keys" | "entry">): string {
  const key = flag.replace(/^--/, "");
  const others = entry.parent.entries.map((each) => each.key.text);
  const habit = /[-_]/.test(entry.key.text) ? [entry.key.text] : others;
  const underscores = habit.some((text) => text.includes("_")) && !habit.some((text) => text.includes("-"));
  if (keys === "fields" && others.some((text) => /^[a-z]+[A-Z]/.test(text)))
    return key.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
  const dashes = keys !== "config" && entry.key.text.startsWith("--") ? "--" : "";
  return dashes + (keys === "fields" || (keys === "recipe" && underscores) ? key.replaceAll("-", "_") : key);
}

/** It may be JSON, and what JSON takes, YAML takes too. */
export function isJson({ key, parent }: YamlEntry): boolean {
  return parent.flow && key.style === "double";
}

/** A line of our own YAML, with the quotes that JSON needs if it goes beside such an entry. */
export function writtenLike(entry: YamlEntry, text: string): string {
  if (!isJson(entry)) return text;
  return text.replace(/"(?:[^"\\]|\\.)*"|[^\s,:[\]{}"]+/g, (word) =>
    /^(?:"|(?:true|false|null|-?\d[\d.eE+-]*)$)/.test(word) ? word : doubleQuoted(word),
  );
}
