import { normalizeVersion } from "../../catalog/versions";
import type { ReleaseEvidence } from "../../launch/release";
import type { Word } from "../../launch/word";
import { visible } from "../../text/prose";
import { isUnknown, locate, originOf } from "../../text/source";

/** The release that a `pip install sglang==…` pins. */
export function releaseInstalledBy(words: readonly Word[]): ReleaseEvidence | undefined {
  const verb = words.findIndex(({ text }) => text === "install");
  if (verb < 1 || !words.slice(0, verb).some(({ text }) => /(?:^|\/)pip3?$/.test(text))) return undefined;
  return releasePinnedIn(words.slice(verb + 1), "pip install");
}

/** The release in `uv run --with sglang==…` or `uvx --from sglang==…`. */
export function releaseRunWith(options: readonly Word[]): ReleaseEvidence | undefined {
  if (!options.some(({ text }) => /(?:^|\/)uvx?$/.test(text))) return undefined;
  return releasePinnedIn(options, "the requirement");
}

function releasePinnedIn(words: readonly Word[], installer: string): ReleaseEvidence | undefined {
  for (const word of words) {
    const digits = /^(?:--(?:with|from)=)?sglang(?:\[[\w,-]*\])? ?== ?(\d[\w.]*)$/.exec(word.text)?.[1];
    const version = digits && !isUnknown(word) ? normalizeVersion(digits) : undefined;
    if (!digits || !version) continue;
    const pin = originOf(word, word.text.length - digits.length);
    const description = `${installer} ${visible(word.text)}`;
    return { kind: word.doubt ? "hint" : "exact", version, description, place: locate(originOf(word)), pin };
  }
  return undefined;
}
