import type { BraceExpansionPart, LiteralPart, Node, Script, WordPart } from "./syntax";

/** An element of a range, or (without text) an expansion that is too large or too intricate to write out. */
interface GeneratedPart extends Node {
  readonly type: "Generated";
  readonly text: string | undefined;
}

export type Part = WordPart | GeneratedPart;

const mostGenerated = 20_000;

export function literalPart({ text }: Script, pos: number, end: number): LiteralPart {
  return { type: "Literal", pos, end, text: text.slice(pos, end), value: "" };
}

export function partsBetweenBraces(script: Script, part: BraceExpansionPart): readonly WordPart[] {
  return part.parts ?? [literalPart(script, part.pos + 1, part.end - 1)];
}

/** The words that `a{1,2}` and `{1..3}` stand for, before any other expansion. */
export function expandBraces(script: Script, parts: readonly Part[]): (readonly Part[])[] {
  if (!parts.some(({ type }) => type === "BraceExpansion")) return [parts];
  let words: Part[][] = [[]];
  for (const part of parts) {
    const options = part.type === "BraceExpansion" ? optionsOf(script, part) : [[part]];
    if (!options || words.length * options.length * parts.length > mostGenerated) {
      return [[{ type: "Generated", text: undefined, pos: parts[0]?.pos ?? 0, end: parts.at(-1)?.end ?? 0 }]];
    }
    words = words.flatMap((word) => options.map((option) => [...word, ...option]));
  }
  return words;
}

function optionsOf(script: Script, part: BraceExpansionPart): (readonly Part[])[] | undefined {
  const { pos, end, text } = part;
  const range = /^\{(?:(-?\d+)\.\.(-?\d+)|([a-z])\.\.([a-z]))(?:\.\.-?(\d+))?\}$/i.exec(text);
  if (range) {
    const [, from, to, firstLetter = "", lastLetter = "", step] = range;
    const [first, last] = from ? [Number(from), Number(to)] : [firstLetter.charCodeAt(0), lastLetter.charCodeAt(0)];
    const width = /[{.]0\d/.test(text) ? Math.max(from?.length ?? 0, to?.length ?? 0) : 0;
    return sequence(first, (Number(step) || 1) * (last < first ? -1 : 1), last)?.map((number) => {
      const element = from ? String(number).padStart(width, "0") : String.fromCharCode(number);
      return [{ type: "Generated", text: element, pos, end }];
    });
  }
  let option: Part[] = [];
  const options = [option];
  for (const inner of partsBetweenBraces(script, part)) {
    if (inner.type !== "Literal") option.push(inner);
    else if (/[{\\]/.test(inner.text)) return undefined;
    else {
      let start = inner.pos;
      for (const [index, stretch] of inner.text.split(",").entries()) {
        if (index > 0) {
          option = [];
          options.push(option);
        }
        if (stretch) option.push(literalPart(script, start, start + stretch.length));
        start += stretch.length + 1;
      }
    }
  }
  return options.length > 1 ? options.flatMap((each) => expandBraces(script, each)) : [[part]];
}

/** Undefined if it is too long. */
export function sequence(first: number, step: number, last: number): number[] | undefined {
  const length = Math.max(Math.floor((last - first) / step) + 1, 0);
  return length <= mostGenerated ? Array.from({ length }, (_, index) => first + index * step) : undefined;
}
