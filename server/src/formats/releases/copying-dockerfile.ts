import { posix } from "node:path";
import { parseDockerfile } from "../../syntax/dockerfile/instructions";
import { unlessPastLimit } from "../../text/limits";
import { isInside } from "../../text/paths";
import type { FileSource } from "../../text/source";
import { buildStages, type Stage } from "../dockerfile/stage";

export function imagesOf(source: FileSource): Stage[] {
  if (!/sgl/i.test(source.text)) return [];
  return unlessPastLimit(() => buildStages(source, parseDockerfile(source.text).instructions).slice(1)) ?? [];
}

/** Whether a path of `COPY` takes in a file, when the build starts in `context`. A `*` stays within one name. */
export function copies(path: string, context: string, file: string): boolean {
  const [before = "", ...others] = posix.join(context, path).split("*");
  if (others.length === 0) return isInside(file, before);
  const rest = file.startsWith(before) ? file.slice(before.length) : undefined;
  const after = others.at(-1) ?? "";
  return rest !== undefined && (after === "" || (rest.endsWith(after) && !rest.slice(0, -after.length).includes("/")));
}
