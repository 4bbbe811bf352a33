const opening = /^[ \t]*(\w+)(?:: [^=\n]+)? *(?:\+?= *[[(]|\.(?:append|extend)\()/gm;

/** Whether Python text is in a list of flags, apart from any entry point, that more than one statement takes. */
export function isInSharedList(text: string, offset: number): boolean {
  const statement = [...text.slice(0, offset).matchAll(opening)].at(-1);
  if (!statement) return false;
  const before = text.slice(statement.index, offset);
  if (before.split(/[[(]/).length <= before.split(/[\])]/).length) return false;
  const [, name] = statement;
  if (new RegExp(String.raw`\b${name} *\+?= *[[(][^\]]*sglang`).test(text)) return false;
  const use = new RegExp(String.raw`^(?![ \t]*(?:#|print\(|log|${name}\b)).*(?<![\w."'-])${name}\b`, "gm");
  return (text.match(use)?.length ?? 0) > 1;
}
