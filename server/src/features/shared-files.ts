import { placeOfWord } from "../launch/word";
import type { Finding } from "../rules/finding";
import type { Launches } from "./cursor";

// A `--config` file or a sourced script can be read alone, and for the launches that use it. Those know its release.

export interface Read extends Launches {
  readonly document: { readonly path: string };
  readonly files: ReadonlyMap<string, unknown>;
}

/** The other files in which the words of a file's launches are written. */
export function filesWithWordsOf({ document, launches, files }: Read): Set<string> {
  const found = new Set<string>();
  if (files.size === 1) return found;
  for (const { words, refusedKeys } of launches) {
    for (const word of [...words, ...refusedKeys]) {
      const file = word.text.startsWith("-") || word.site?.syntax === "pair" ? placeOfWord(word)?.file : undefined;
      if (file !== undefined && file !== document.path) found.add(file);
    }
  }
  return found;
}

/** Whether a finding was made on loose flags, so that a launch which uses them knows better. */
export function isOutOfContext({ launches }: Finding): boolean {
  return launches.length > 0 && launches.every(({ written }) => written.partial !== undefined);
}
