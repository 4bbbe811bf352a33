import type { ReleaseEvidence } from "../../launch/release";
import { type Word, wordOf } from "../../launch/word";
import { splitWords } from "../../syntax/split-words";
import { fragmentsAt, mappedText, maskedText, originOf, type Source, verbatim } from "../../text/source";
import { releaseOfImage } from "./image";
import { releaseInstalledBy } from "./pip-install";

/** The words of each command of a set-up step from where a pattern matches. The step is searched, not followed. */
function commandsMatching(step: Source, program: RegExp): Word[][] {
  const code = maskedText(step).replace(/(?:^|\s)#.*/g, (comment) => " ".repeat(comment.length));
  const commands = code.matchAll(new RegExp(String.raw`${program.source}(?:\\\n|[^\n;&|])*`, "g"));
  return [...commands].map(({ 0: text, index }) => {
    const command = mappedText(fragmentsAt(originOf(step, index, index + text.length), verbatim));
    return splitWords(command, "joins").map(({ fragments }) => wordOf(fragments));
  });
}

/** The release that a set-up step installs with pip. */
export function installedRelease(step: Source): ReleaseEvidence | undefined {
  if (!step.text.includes("sglang")) return undefined;
  return commandsMatching(step, /\bpip3?\s+install\b/)
    .map(releaseInstalledBy)
    .findLast(Boolean);
}

/** The release in the SGLang image that a set-up step pulls or starts. */
export function pulledRelease(step: Source): ReleaseEvidence | undefined {
  const words = commandsMatching(step, /\b(?:docker|podman|nerdctl)\s+(?:run|pull)\b/).flat();
  const image = words.findLast(({ text }) => /(?:^|\/)lmsysorg\/sglang[\w-]*:/.test(text));
  return image && releaseOfImage(image);
}
