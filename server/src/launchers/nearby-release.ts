import { normalizeVersion } from "../catalog/versions";
import type { ReleaseEvidence } from "../launch/release";
import { fragmentsAt, locate, mappedText, maskedText, originOf, type Source, verbatim } from "../text/source";
import { releaseOfImage } from "./image-release";

/** The last match's first group, outside comments. */
function lastMatch(source: Source, pattern: RegExp): Source | undefined {
  const code = maskedText(source).replace(/(?:^|\s)#.*/g, (comment) => " ".repeat(comment.length));
  const span = [...code.matchAll(pattern)].at(-1)?.indices?.[1];
  return span && mappedText(fragmentsAt(originOf(source, ...span), verbatim));
}

/** The release that the commands of a set-up step install with pip. Any other install of SGLang makes it unknown. */
export function installedRelease(commands: Source): ReleaseEvidence | undefined {
  const install =
    /\bpip3?\s+install\b(?:[^\n;&|\\]|\\\s){0,400}?[\s"'](sglang(?:\[[^\]]*\])?(?:[=<>~!][^\s"';]*)?)(?![\w./-])/dg;
  const requirement = lastMatch(commands, install);
  if (!requirement) return undefined;
  const { text } = requirement;
  const digits = /==([^=]+)$/.exec(text)?.[1];
  const version = digits && normalizeVersion(digits);
  const common = { description: `pip install ${text}`, place: locate(originOf(requirement)) };
  if (!digits || !version) return { ...common, kind: "unknown" };
  return { ...common, kind: "exact", version, pin: originOf(requirement, text.length - digits.length) };
}

/** The release in the SGLang image that the commands of a set-up step pull or start. */
export function pulledRelease(commands: Source): ReleaseEvidence | undefined {
  if (!/\b(?:docker|podman|nerdctl|apptainer|singularity|enroot)\s/.test(commands.text)) return undefined;
  const image = lastMatch(commands, /(lmsysorg\/sglang[\w-]*:[\w.@:-]+)(?![\w.@:$<{-])/dg);
  return image && releaseOfImage(image);
}
