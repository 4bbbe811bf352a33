const dashes = String.raw`\u2010-\u2015\u2212\ufe58\ufe63\uff0d`;
const spaces = String.raw`\u00a0\u2000-\u200a\u202f\u205f\u3000`;
const invisibles = String.raw`\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff`;
const quotes = String.raw`\u2018-\u201f`;

export type PastedKind = "dash" | "space" | "invisible" | "quote";

/** Characters that word processors, chats and web pages put in the place of plain ones. */
export interface Pasted {
  readonly kind: PastedKind;
  readonly start: number;
  readonly end: number;
  /** What was meant. */
  readonly plain: string;
}

const anyPasted = new RegExp(`[${dashes}${spaces}${invisibles}${quotes}]`);
const runs = new RegExp(`(-*[${dashes}][-${dashes}]*)|([${spaces}]+)|([${invisibles}]+)|[${quotes}]`, "g");

export function hasPasted(text: string): boolean {
  return anyPasted.test(text);
}

/** The pasted characters of a word of a command. */
export function pastedIn(text: string): Pasted[] {
  if (!hasPasted(text)) return [];
  return [...text.matchAll(runs)].map(({ 0: found, 1: dash, 2: space, 3: invisible, index: start }): Pasted => {
    const end = start + found.length;
    if (space) return { kind: "space", start, end, plain: " ".repeat(space.length) };
    if (invisible) return { kind: "invisible", start, end, plain: "" };
    if (!dash) return { kind: "quote", start, end, plain: found < "\u201c" ? "'" : '"' };
    // One long dash stands for both of a flag's hyphens.
    const opensFlag = /^\s?$/.test(text.charAt(start - 1)) && /^[a-z][\w-]/i.test(text.slice(end, end + 2));
    return { kind: "dash", start, end, plain: opensFlag ? "--" : "-".repeat(Math.min(dash.length, 2)) };
  });
}

export function withoutPasted(text: string): string {
  return pastedIn(text).reduceRight(
    (rest, { start, end, plain }) => rest.slice(0, start) + plain + rest.slice(end),
    text,
  );
}

const names: Readonly<Record<string, string>> = {
  "\u2011": "a non-breaking hyphen",
  "\u2013": "an en dash",
  "\u2014": "an em dash",
  "\u2212": "a minus sign",
  "\u00a0": "a no-break space",
  "\u200b": "a zero-width space",
};

const kindNames: Readonly<Record<PastedKind, string>> = {
  dash: "a typographic dash",
  space: "a typographic space",
  invisible: "an invisible character",
  quote: "a curly quote",
};

/** `an en dash (U+2013)`. */
export function nameOfPasted(text: string, { kind, start, end }: Pasted): string {
  const character = anyPasted.exec(text.slice(start, end))?.[0] ?? "";
  const code = character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
  return `${names[character] ?? kindNames[kind]} (U+${code})`;
}
