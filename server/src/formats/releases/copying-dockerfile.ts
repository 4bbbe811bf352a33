import { posix } from "node:path";
import type { ReleaseEvidence } from "../../launch/release";
import { parseDockerfile } from "../../syntax/dockerfile/instructions";
import { LimitExceeded } from "../../text/limits";
import { isInside } from "../../text/paths";
import type { FileSource } from "../../text/source";
import { applyInstruction, copiedSources, emptyStage, type Stage, startStage } from "../dockerfile/stage";

/** A stage of a Dockerfile: what it takes from the build context, and the release that it ends up with. */
export interface Image {
  readonly copied: readonly string[];
  readonly release: ReleaseEvidence | undefined;
}

export function imagesOf(source: FileSource): Image[] {
  if (!/sgl/i.test(source.text)) return [];
  const globals = emptyStage();
  const stages: { stage: Stage; copied: string[] }[] = [];
  const named = new Map<string, Stage>();
  try {
    for (const instruction of parseDockerfile(source.text).instructions) {
      const last = stages.at(-1);
      if (instruction.keyword === "FROM") {
        const stage = startStage(source, instruction, globals, named);
        stages.push({ stage, copied: [] });
        if (stage.name) named.set(stage.name, stage);
      } else {
        last?.copied.push(...copiedSources(source, instruction, last.stage));
        applyInstruction(source, instruction, last?.stage ?? globals, globals);
      }
    }
  } catch (error) {
    // That is the Dockerfile's own finding.
    if (error instanceof LimitExceeded) return [];
    throw error;
  }
  return stages.map(({ stage, copied }) => ({ copied, release: stage.release }));
}

/** Whether a path of `COPY` takes in a file, when the build starts in `context`. A `*` stays within one name. */
export function copies(path: string, context: string, file: string): boolean {
  const [before = "", ...others] = posix.join(context, path).split("*");
  if (others.length === 0) return isInside(file, before);
  const rest = file.startsWith(before) ? file.slice(before.length) : undefined;
  const after = others.at(-1) ?? "";
  return rest !== undefined && (after === "" || (rest.endsWith(after) && !rest.slice(0, -after.length).includes("/")));
}
