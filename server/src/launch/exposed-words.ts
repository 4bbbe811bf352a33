import { contains } from "../text/place";
import { locate, originOf, textAt } from "../text/source";
import { type Binding, wordOfFault } from "./binding";
import type { Doubts } from "./doubts";
import type { Launch } from "./launch";
import type { Word } from "./word";

/**
 * The words that something unfollowed may change, or give another meaning: those that come from an expansion, and
 * those that lack a value or a flag where an expansion came to nothing. Some that `doubts` already has are left out.
 */
export function exposedWords(
  { words, extent, env = [], hasEmptyExpansion }: Launch,
  binding: Binding,
  doubts: Doubts,
): Word[] {
  const isExpanded = (word: Word): boolean => {
    const { site } = word;
    // The paths to a command share most of their words.
    if (site?.syntax !== "shell" || doubts.restsOnExpansion(word)) return false;
    // A string that no script holds, such as Compose's, is the command itself.
    const isStored = site.holder !== "command" && site.statement !== undefined;
    if (isStored || /[$`]/.test(textAt(site.at))) return true;
    // Another shell may have expanded it into this one's text.
    const place = locate(originOf(word));
    return place !== undefined && !contains(extent, place);
  };
  const exposed = [...words, ...env.map(({ value }) => value)].filter(isExpanded);
  if (!hasEmptyExpansion) return exposed;
  const gaps = binding.faults.filter(({ kind }) => kind === "missing-value" || kind === "stray");
  return [...exposed, ...gaps.flatMap((fault) => wordOfFault(fault) ?? [])];
}
