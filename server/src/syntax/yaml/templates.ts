import { type Fragment, fragmentsAt, mappedText, maskedText, originOf, type Source, verbatim } from "../../text/source";

export interface Masked {
  /** The source, in which template expressions are unknown text. */
  readonly source: Source;
  /** For the parser: of the same length, with plain letters or spaces for all that is unknown. */
  readonly text: string;
}

// `{{-` takes away the space after a backslash.
const expression = /(?:\\ (?=\{\{-))?\$?\{\{(?:(?!\{\{).){0,500}?\}\}|\{%(?:(?!\{%).){0,500}?%\}/g;

/** Makes the `{{ }}` of Helm, Jinja and workflows unknown, so that the YAML around them can be read. */
export function maskTemplates(original: Source): Masked {
  const plain = maskedText(original);
  if (!plain.includes("{{") && !plain.includes("{%")) return { source: original, text: plain };
  const fragments: Fragment[] = [];
  const masks: string[] = [];
  let done = 0;
  const add = (start: number, end: number, mask: string): void => {
    for (const fragment of fragmentsAt(originOf(original, done, start), verbatim)) fragments.push(fragment);
    const origin = originOf(original, start, end);
    if (start < end)
      fragments.push({ text: original.text.slice(start, end), origin, encode: verbatim, doubt: "words" });
    masks.push(plain.slice(done, start), mask);
    done = end;
  };
  let previous = "";
  for (const { 0: line, index } of plain.matchAll(/[^\r\n]+/g)) {
    const found = [...line.matchAll(expression)];
    if (found.length > 0 && line.replace(expression, "").trim() === "") {
      const item = unknownItem(line, previous);
      const { length } = item ?? line.trimStart();
      add(index + line.length - length, index + line.length, item ?? " ".repeat(length));
      continue;
    }
    for (const each of found) add(index + each.index, index + each.index + each[0].length, "x".repeat(each[0].length));
    if (!/^\s*(?:#|$)/.test(line)) previous = line.slice(0, 1000);
  }
  add(plain.length, plain.length, "");
  return { source: mappedText(fragments), text: masks.join("") };
}

/** Among the items of a list, a line of template may add or remove any: it becomes an unknown item. */
function unknownItem(line: string, previous: string): string | undefined {
  const dash = /: |:$/.test(previous) ? undefined : /^ *- /.exec(previous)?.[0];
  return dash && dash.length < line.length ? dash.padEnd(line.length, "x") : undefined;
}
