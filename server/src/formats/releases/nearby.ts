import type { ReleaseEvidence } from "../../launch/release";
import { placeOfWord, type Word, wordOf } from "../../launch/word";
import { splitWords } from "../../syntax/split-words";
import { visible } from "../../text/prose";
import { excerpt, maskedText, type Source } from "../../text/source";
import type { Dependency } from "./dependency-files";
import { releaseOfImage } from "./image";
import { releaseInstalledBy } from "./pip-install";
import { requirementIn } from "./requirement";

const pipInstall = /\bpip3?\s+install\b/;
const comments = /(?<!\S)#.*|<!--[\s\S]*?(?:-->|$)|\{\/\*[\s\S]*?(?:\*\/|$)/g;

/** The words of each command of a set-up step from where a pattern matches. The step is searched, not followed. */
function commandsMatching(step: Source, program: RegExp): Word[][] {
  // A comment ends its command.
  const code = maskedText(step).replace(comments, (comment) => "\n".repeat(comment.length));
  if (!program.test(code)) return [];
  const commands = code.matchAll(new RegExp(String.raw`${program.source}(?:\\\n|[^\n;&|])*`, "g"));
  return [...commands].map(({ 0: text, index }) => {
    const command = excerpt(step, index, index + text.length);
    return splitWords(command, "joins").map(({ fragments }) => wordOf(fragments));
  });
}

/** The release that a set-up step installs with pip. */
export function installedRelease(step: Source): ReleaseEvidence | undefined {
  if (!step.text.includes("sglang")) return undefined;
  return commandsMatching(step, pipInstall).map(releaseInstalledBy).findLast(Boolean);
}

/** The ranges that a file asks pip for. A pin is left to the file's reader, which knows what it applies to. */
export function rangesInstalledIn(file: Source): Dependency[] {
  if (!/sglang(?:\[[\w, -]*\])? ?[<>~]/.test(file.text)) return [];
  return commandsMatching(file, pipInstall)
    .flat()
    .flatMap((word) => {
      const requirement = /[<>~]/.test(word.text) ? requirementIn(word.text) : undefined;
      const place = requirement && placeOfWord(word);
      return requirement && place ? [{ ...requirement, text: visible(word.text), place }] : [];
    });
}

/** The release in the SGLang image that a set-up step pulls or starts. */
export function pulledRelease(step: Source): ReleaseEvidence | undefined {
  const words = commandsMatching(step, /\b(?:docker|podman|nerdctl)\s+(?:run|pull)\b/).flat();
  const image = words.findLast(({ text }) => /(?:^|\/)lmsysorg\/sglang[\w-]*:/.test(text));
  return image && releaseOfImage(image);
}
