import { markerWord } from "../../text/marker";
import type { Source } from "../../text/source";
import { substitute, unknownAt } from "../../text/substitute";
import type { Masked } from "./templates";

const token = /"(?:[^"\\\r\n]|\\.)*"?|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|[{}[\],:]|\s+|[^\s"{}[\],:/]+|\//g;
const literal = /^(?:"(?:[^"\\]|\\.)*"|true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?)$/;

/**
 * Makes JSON, with or without comments, into YAML at the same offsets. What JSON does not allow is counted, and is
 * unknown text. A comma at the end of a list counts too, so that no fix leaves one.
 */
export function jsonAsYaml(masked: Masked): { masked: Masked; errors: number } {
  const parts: string[] = [];
  const broken = new Set<number>();
  let errors = 0;
  let previous = "";
  /** The part that directly follows the last value. */
  let afterPrevious = 0;
  for (const { 0: text, index } of masked.text.matchAll(token)) {
    if (/^(?:\s|\/[/*])/.test(text)) {
      const isComment = text.startsWith("//") && /^\s?$/.test(masked.text.charAt(index - 1));
      parts.push(isComment ? `##${text.slice(2)}` : text.replace(/[^\r\n]/g, " "));
      continue;
    }
    const isMark = /^[{}[\],:]$/.test(text);
    const lacksComma = previous !== "" && !/^[{[,:]$/.test(previous) && !/^[}\],:]$/.test(text);
    if (lacksComma && afterPrevious < parts.length) parts[afterPrevious] = `,${parts[afterPrevious]?.slice(1)}`;
    if (lacksComma || (previous === "," && /^[}\]]$/.test(text))) errors++;
    const isBroken = !isMark && !literal.test(text) && !text.includes(markerWord);
    if (isBroken) broken.add(index);
    afterPrevious = parts.push(isBroken ? "x".repeat(text.length) : text);
    previous = text;
  }
  return {
    masked: { source: withUnknownAt(masked.source, broken), text: parts.join("") },
    errors: errors + broken.size,
  };
}

function withUnknownAt(source: Source, starts: ReadonlySet<number>): Source {
  if (starts.size === 0) return source;
  return substitute(source, token, ({ index }, at) => (starts.has(index) ? [unknownAt(at, "words")] : undefined));
}
