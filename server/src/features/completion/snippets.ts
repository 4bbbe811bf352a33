import type { Format } from "../../formats/format";
import type { Suggestion } from "./suggestion";
import type { TypedWord } from "./typed-word";

/** In an empty file, and where a line holds only the start of a snippet's name. A recipe starts at the margin. */
export function snippetSuggestions(typed: TypedWord, format: Format, isEmptyFile: boolean): Suggestion[] {
  const isAlone = (format.isScript ? typed.before.trim() : typed.before) === "" && typed.after.trim() === "";
  if (!isAlone || !(isEmptyFile || typed.text.startsWith("sg"))) return [];
  return Object.entries(format.completion?.snippets ?? {})
    .filter(([, { prefix }]) => prefix.startsWith(typed.text))
    .map(([title, { prefix, description, body }]) => ({
      kind: "snippet",
      label: prefix,
      text: body.join("\n"),
      detail: title,
      documentation: () => description,
    }));
}
