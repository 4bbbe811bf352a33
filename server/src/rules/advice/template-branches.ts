import { fileOf } from "../../fixes/edits";
import { placeOfWord, type Word } from "../../launch/word";
import type { Place } from "../../text/place";

const control = /\{[{%]-?\s*(?:(if|range|with|for)|(else|elif)|end\w*)\b/g;

/** Whether a template may render a word without a later place, or that place without the word. */
export function areInOtherBranches(word: Word, later: Place | undefined): boolean {
  const [source, place] = [fileOf(word), placeOfWord(word)];
  if (!source || place?.file !== source.file || later?.file !== source.file) return false;
  let depth = 0;
  for (const [, opens, divides] of source.text.slice(place.start, later.start).matchAll(control)) {
    if (opens) depth++;
    else if (depth === 0) return true;
    else if (!divides) depth--;
  }
  return depth > 0;
}
