import recipes from "../../../../syntaxes/snippets/recipes.json";
import shell from "../../../../syntaxes/snippets/shell.json";
import type { Language } from "../../formats/context";
import type { Suggestion } from "./suggestion";
import type { TypedWord } from "./typed-word";

type Snippets = Readonly<Record<string, { prefix: string; description: string; body: string[] }>>;

/** The same files that VS Code reads by itself, for the editors that get their snippets from a server. */
const byLanguage: Partial<Record<Language, Snippets>> = { shell, yaml: recipes };

/** In an empty file, and where a line holds only the start of a snippet's name. A recipe starts at the margin. */
export function snippetSuggestions(typed: TypedWord, language: Language, isEmptyFile: boolean): Suggestion[] {
  const isAlone = (language === "shell" ? typed.before.trim() : typed.before) === "" && typed.after.trim() === "";
  if (!isAlone || !(isEmptyFile || typed.text.startsWith("sg"))) return [];
  return Object.entries(byLanguage[language] ?? {})
    .filter(([, { prefix }]) => prefix.startsWith(typed.text))
    .map(([title, { prefix, description, body }]) => ({
      kind: "snippet",
      label: prefix,
      text: body.join("\n"),
      detail: title,
      documentation: () => description,
    }));
}
