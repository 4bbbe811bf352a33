import { covers, type Expression } from "../../syntax/builder/code";
import type { Outline } from "../../syntax/builder/outline";
import { eachExpression } from "../../syntax/javascript/string-lists";
import type { Span } from "../../text/place";

function valueUnder({ kind, parts: [key, value] }: Expression, keys: RegExp): Expression | undefined {
  return kind === "pair" && key?.value?.kind === "text" && keys.test(key.value.text) ? value : undefined;
}

/** The keys that make the commands, and the constants that nothing else uses. */
export function ownedText(outline: Outline): Span[] {
  const { top, source } = outline.code;
  const owned: Span[] = [];
  eachExpression(outline, (node) => {
    if (valueUnder(node, /^(?:cells|overlayDims|dockerImages)$/)) owned.push(node);
  });
  for (const { parts } of top.body.toReversed()) {
    for (const part of parts) {
      const reads = part.name === "declare" ? outline.reads.get(part.parts[0]?.name ?? "") : undefined;
      const isExported = /\bexport\s+(?:\w+\s+)?$/.test(source.text.slice(Math.max(part.start - 30, 0), part.start));
      if (!isExported && reads?.every(({ node }) => owned.some((span) => covers(span, node)))) owned.push(part);
    }
  }
  return owned;
}

/** The flags that the page strips, or that its functions look for. */
export function soughtFlags(outline: Outline): Set<string> {
  const seeking: Span[] = [];
  eachExpression(outline, (node) => {
    const isSeeking = node.kind === "call" || node.name === "==" || valueUnder(node, /^stripPrefixes$/);
    if (isSeeking) seeking.push(node);
  });
  const sought = new Set<string>();
  eachExpression(outline, (node) => {
    const text = node.value?.kind === "text" ? node.value.text : "";
    if (/^--[\w-]+$/.test(text) && seeking.some((span) => covers(span, node))) sought.add(text);
  });
  return sought;
}
