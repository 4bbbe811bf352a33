import type { Word } from "../../launch/word";
import { type Fragment, type Origin, sliceText, verbatim } from "../../text/source";

/** One character of a word, in the text that some reader took it from. */
export interface Layer {
  readonly at: Origin;
  readonly quoting: "none" | "double" | "other";
}

/** How the text around a fragment is quoted shows in how new text must be written there. */
function quotingOf({ encode }: Fragment): Layer["quoting"] {
  if (encode?.("a;") !== "a;" && encode?.("a;") !== undefined) return "none";
  return encode?.('"') === '\\"' ? "double" : "other";
}

/** Each reading that a character has been through, the last one first. Variables only pass text on, and are left out. */
export function layersOf(word: Word, index: number): Layer[] {
  const layers: Layer[] = [];
  let [fragment] = sliceText(word, index, index + 1).fragments;
  while (fragment?.origin) {
    const { source, start, end } = fragment.origin;
    if (fragment.encode !== verbatim) layers.push({ at: fragment.origin, quoting: quotingOf(fragment) });
    fragment = "file" in source ? undefined : sliceText(source, start, end).fragments[0];
  }
  return layers;
}
