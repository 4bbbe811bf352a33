import { normalizeVersion } from "../../catalog/versions";
import type { ReleaseEvidence } from "../../launch/release";
import { scalarText } from "../../syntax/yaml/scalar-text";
import type { YamlScalar } from "../../syntax/yaml/tree";
import { visible } from "../../text/prose";
import { locate, mappedText, maskedText, originOf, type Source } from "../../text/source";

/** `lmsysorg/sglang:TAG` at any registry, or an enroot file of it such as `lmsysorg+sglang+TAG.sqsh`. */
const official = /(?:^|[/#+])lmsysorg[/+_]sglang(-rocm)?[:+_]/;
const number = String.raw`\d+\.\d+\.\d+(?:\.?(?:rc|post)\d+)?`;
const leadingVersion = new RegExp(`^v?(${number})(?=$|[-_@+]|\\.sqsh)`);
/** SGLang's numbers start with 0, unlike those of the images that bundle it. */
const looseVersion = new RegExp(`(?:^v?|(?:sglang|sgl-dev)[-_:+]?v?)(?=0\\.)(${number})(?=$|[-_@+]|\\.sqsh)`);
/** The parts of a tag that choose a platform. Any other part marks a build of some branch. */
const platform =
  /^(?:cu\d+|rocm\d+|mi\d+x?|g?[bh]\d00|runtime|amd64|arm64|aarch64|x86|64|srt|xeon|cann[\d.]+|a3|910b)?$/;

/** What the name of an image, or an alias of one, says about the release in it. */
export function releaseOfImage(image: Source): ReleaseEvidence {
  const text = maskedText(image);
  const name = text.replace(/@.*$/s, "");
  const [, year, month, day] = /(?<![\da-f])(20\d\d)-?(0[1-9]|1[0-2])-?([0-3]\d)(?![\da-f])/.exec(name) ?? [];
  const date = year && `${year}-${month}-${day}`;
  const repository = official.exec(name);
  // A name with no owner is an alias, which most often stands for an official image.
  const isCustom = !repository && name.includes("/") && !name.endsWith(".sqsh");
  const place = locate(originOf(image));
  const common = { description: `image ${visible(image.text)}`, place, image: image.text, isCustom };
  const tagStart = repository ? repository.index + repository[0].length : name.lastIndexOf("/") + 1;
  const tag = name.slice(tagStart);
  // NVIDIA's images have numbers of their own.
  const found =
    !repository && /^nvcr\.io|ai-dynamo/.test(name) ? null : (repository ? leadingVersion : looseVersion).exec(tag);
  const digits = found?.[1];
  const version = digits && normalizeVersion(digits);
  if (!found || !digits || !version) {
    const isNightly = date && (repository || !name.includes("/")) && /nightly|dev/.test(tag);
    return isNightly ? { ...common, kind: "nightly", date } : { ...common, kind: "unknown" };
  }
  const end = found.index + found[0].length;
  const suffixes = tag
    .slice(end)
    .replace(/\.sqsh$/, "")
    .split(/[-_]/);
  const isAssumed = "fragments" in image && image.fragments.some(({ doubt }) => doubt === "assumed");
  const isRelease = repository && !repository[1] && suffixes.every((suffix) => platform.test(suffix));
  const isMovable = isRelease && name === text && repository[0].endsWith(":") && !tag.endsWith(".sqsh");
  const pin = isMovable ? originOf(image, tagStart + end - digits.length, tagStart + end) : undefined;
  return { ...common, kind: isRelease && !isAssumed ? "exact" : "hint", version, date, pin };
}

export function releaseOfScalar(image: YamlScalar | undefined): ReleaseEvidence | undefined {
  if (!image) return undefined;
  const written = scalarText(image);
  // A sweep fills in its values.
  const isFilled = image.type === "str" && written.text !== image.text;
  return releaseOfImage(isFilled ? mappedText([{ text: image.text, origin: image }]) : written);
}

/** Evidence that suggests a release and does not prove it. */
export function asHint(evidence: ReleaseEvidence, description: string): ReleaseEvidence {
  return { ...evidence, kind: evidence.kind === "exact" ? "hint" : evidence.kind, description };
}
