import { posix } from "node:path";
import { isUnknown, type MappedText, mappedText } from "../../text/source";
import { interpolate, type LookUp } from "../containers/interpolate";
import type { ReadContext } from "../context";

/** Values that must not turn up in a preview or a report. */
const secret = /(?:^|_)(?:(?:API)?KEY|TOKEN|SECRET|PASS(?:WORD|WD)?|CREDENTIALS?|AUTH)(?:_|$)/i;

const statement =
  /^[ \t\uFEFF]*(?:export[ \t]+)?([\w.[\]-]+)[ \t]*[=:][ \t]*(?:"((?:[^"\\]|\\[\s\S])*)"|'((?:[^'\\]|\\[\s\S])*)'|(.*))/gm;

const escapes: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", $: "$$", '"': '"', "\\": "\\" };

/** The values of the `.env` beside a Compose file. The caller's own variables beat them, so they are assumed. */
export function dotenvOf({ file, workspace }: ReadContext): LookUp {
  let values: ReadonlyMap<string, MappedText | null> | undefined;
  return (name) => {
    values ??= valuesIn(workspace.read(posix.join(posix.dirname(file), ".env"))?.text ?? "");
    return values.get(name);
  };
}

function valuesIn(text: string): Map<string, MappedText | null> {
  const values = new Map<string, MappedText | null>();
  const expanded = (written: string): string | undefined => {
    const value = interpolate(mappedText([{ text: written }]), { lookUp: (name) => values.get(name), doubt: "word" });
    return value.fragments.some(isUnknown) ? undefined : value.text;
  };
  const given = ([written, , double, single, bare = ""]: RegExpExecArray): string | undefined => {
    // Control characters and quotes that never close are not followed.
    if (written.length > 10_000 || /\\[0abfv]/.test(double ?? "") || /^["']/.test(bare)) return undefined;
    if (single !== undefined) return single.replace(/\\[\s\S]/g, (pair) => (pair === "\\'" ? "'" : pair));
    if (double === undefined) return expanded(bare.split(" #", 1).join("").trimEnd());
    return expanded(double.replace(/\\([\s\S])/g, (pair, letter: string) => escapes[letter] ?? pair));
  };
  for (const match of text.matchAll(statement)) {
    const [, name = ""] = match;
    const value = secret.test(name) ? undefined : given(match);
    values.set(name, value === undefined ? null : mappedText([{ text: value, doubt: "assumed" }]));
  }
  return values;
}
