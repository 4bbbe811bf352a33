import { normalizeVersion } from "../catalog/versions";
import type { ReleaseEvidence } from "../launch/release";
import type { Word } from "../launch/word";
import { visible } from "../text/prose";
import { isUnknown, locate, originOf } from "../text/source";

/** The release that a `pip install sglang==…` pins. */
export function releaseInstalledBy(words: readonly Word[]): ReleaseEvidence | undefined {
  const verb = words.findIndex(({ text }) => text === "install");
  if (verb < 1 || !words.slice(0, verb).some(({ text }) => /(?:^|\/)pip3?$/.test(text))) return undefined;
  for (const word of words.slice(verb + 1)) {
    const digits = /^sglang(?:\[[\w,-]*\])? ?== ?(\d[\w.]*)$/.exec(word.text)?.[1];
    const version = digits && !isUnknown(word) ? normalizeVersion(digits) : undefined;
    if (!digits || !version) continue;
    const pin = originOf(word, word.text.length - digits.length);
    const description = `pip install ${visible(word.text)}`;
    return { kind: word.doubt ? "hint" : "exact", version, description, place: locate(originOf(word)), pin };
  }
  return undefined;
}
