import type { Resources, Setting } from "../launch/launch";
import { type Word, wordOf } from "../launch/word";
import { fragmentsAt, originOf, type Source } from "../text/source";
import { releaseOfImage } from "./image-release";
import { findOption, writtenNumber } from "./option-values";

/** What the options of `srun` or `sbatch` say about a launch. */
export function slurmSetting(options: readonly Word[]): Setting {
  const image = findOption(options, /^--container-image$/)?.value;
  return { release: image && releaseOfImage(image), resources: resourcesOf(options) };
}

/** The same, from a script's `#SBATCH` lines. */
export function batchSetting(source: Source): Setting {
  if (!source.text.includes("#SBATCH")) return {};
  const options = [...source.text.matchAll(/^#SBATCH([^#\n]*)/gm)].flatMap(({ 1: line = "", index }) =>
    [...line.matchAll(/\S+/g)].map((word) => {
      const start = index + "#SBATCH".length + word.index;
      return wordOf(fragmentsAt(originOf(source, start, start + word[0].length), undefined));
    }),
  );
  return slurmSetting(options);
}

/** Only what a node has is told. A job's total may be shared among launches, but no node has more than that. */
function resourcesOf(options: readonly Word[]): Resources | undefined {
  const option = [/^--gpus-per-node$/, /^--gres$/, /^(?:--gpus|-G)$/]
    .map((name) => findOption(options, name))
    .find(Boolean);
  const form =
    option?.name === "--gres" ? /(?:^|,)gpu:(?:([a-z][\w.-]*):)?(\d+)(?:,|$)/i : /^(?:([a-z][\w.-]*):)?(\d+)$/i;
  const [, gpuType, count] = form.exec(option?.value.text ?? "") ?? [];
  const gpusPerNode = option && count ? writtenNumber(option.value, option.name, count) : undefined;
  return gpusPerNode && (gpuType ? { gpusPerNode, gpuType } : { gpusPerNode });
}
