import { posix } from "node:path";
import { parseDockerfile } from "../../syntax/dockerfile/instructions";
import { unlessPastLimit } from "../../text/limits";
import { isInside } from "../../text/paths";
import type { FileSource } from "../../text/source";
import { buildStages, type Stage } from "../dockerfile/stage";

export function imagesOf(source: FileSource): Stage[] {
  return unlessPastLimit(() => buildStages(source, parseDockerfile(source.text).instructions).slice(1)) ?? [];
}

/** What a Dockerfile for SGLang takes from its build context, which can be told without most of its instructions. */
export function copiedBy(source: FileSource): string[] {
  if (!/sgl/i.test(source.text)) return [];
  const stages = unlessPastLimit(() => {
    const { instructions } = parseDockerfile(source.text);
    const copying = instructions.filter(({ keyword }) => keyword === "COPY" || keyword === "ADD");
    const texts = copying.map(({ start, end }) => source.text.slice(start, end));
    const needsValues = texts.some((text) => text.includes("$") && !/^\s*\w+ +--from=/.test(text));
    return buildStages(source, needsValues ? instructions.filter(({ keyword }) => keyword !== "RUN") : copying);
  });
  return [...new Set(stages?.flatMap(({ copied }) => copied))];
}

/** Whether a path of `COPY` takes in a file, when the build starts in `context`. A `*` stays within one name. */
export function copies(path: string, context: string, file: string): boolean {
  const [before = "", ...others] = posix.join(context, path).split("*");
  if (others.length === 0) return isInside(file, before);
  const rest = file.startsWith(before) ? file.slice(before.length) : undefined;
  const after = others.at(-1) ?? "";
  return rest !== undefined && (after === "" || (rest.endsWith(after) && !rest.slice(0, -after.length).includes("/")));
}
