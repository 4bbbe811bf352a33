/** Text as one bash word that stands for exactly that text. */
export function shellQuote(text: string): string {
  if (/^[\w@%+=:,./-]+$/.test(text)) return text;
  // A terminal would act on raw control characters when the word is shown or pasted.
  if (/[\p{Cc}\p{Cf}\u2028\u2029]/u.test(text))
    return `$'${text.replace(/['\\\p{Cc}\p{Cf}\u2028\u2029]/gu, ansiEscape)}'`;
  return `'${text.replaceAll("'", "'\\''")}'`;
}

function ansiEscape(character: string): string {
  if (character === "'" || character === "\\") return `\\${character}`;
  if (character === "\n") return "\\n";
  return [...new TextEncoder().encode(character)].map((byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join("");
}
