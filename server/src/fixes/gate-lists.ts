import { type Argument, wordsOf } from "../launch/binding";
import type { BoundLaunch } from "../launch/bound-launch";
import { placeOfWord, type Word } from "../launch/word";
import { contains, placeKey } from "../text/place";
import { type Edits, together } from "./edits";
import { addItems, itemSite } from "./item-writer";
import { addShellArgument, shellSite } from "./shell-writer";

/** For a recipe's shared list or string of flags: copies them to the end of the own flags of each launch that keeps them. */
export function copyToOwnLists(gated: readonly Argument[], keepers: readonly BoundLaunch[]): Edits {
  const keyOf = (word: Word): string | undefined => {
    const place = placeOfWord(word);
    return place && placeKey(place);
  };
  const isListed = ({ word }: Argument): boolean =>
    !!itemSite(word) || (!!shellSite(word) && !shellSite(word)?.statement);
  if (!gated.every(isListed) || gated.flatMap(wordsOf).some(({ doubt }) => doubt)) return undefined;
  return together(
    keepers.map(({ binding, words, written }) => {
      const has = new Set(words.map(keyOf));
      const [flag, ...rest] = gated
        .filter(({ word }) => has.has(keyOf(word)))
        .flatMap(wordsOf)
        .map(({ text }) => text);
      if (flag === undefined) return [];
      const last = binding.uses.findLast((use) => {
        const place = placeOfWord(use.word);
        return place && contains(written.extent, place) && isListed(use);
      });
      const after = last && { ...last, inline: false, values: last.inline ? [] : last.values };
      return after && (itemSite(after.word) ? addItems : addShellArgument)(after, [flag, ...rest]);
    }),
  );
}
