import { type LaunchContext, within } from "../../launch/launch";
import { type Word, wordOf } from "../../launch/word";
import { jsonDumps } from "../../syntax/yaml/python";
import { entriesAt, entryOf, itemsAt, scalarAt, type YamlEntry, type YamlNode } from "../../syntax/yaml/tree";
import { placeKey } from "../../text/place";
import { addLaunch, launchServer, type ReadContext } from "../context";
import { added, recipeFlag } from "./srt-slurm/commands";
import { argumentWords, flagWord, isOff, nodeFragments, observeShadowedKeys, placeOfNode } from "./words";

/** The file of Miles' `--sglang-config`: each group's `overrides` are fields of the server's arguments. */
export function readServerGroups(root: YamlNode, outer: LaunchContext, context: ReadContext): boolean {
  const models = itemsAt(root, "sglang").filter((model) => entryOf(model, "server_groups"));
  const keyWord = (entry: YamlEntry): Word => flagWord(entry, "fields", recipeFlag(entry));
  for (const model of models) {
    for (const group of itemsAt(model, "server_groups")) {
      const overrides = entryOf(group, "overrides");
      const type = scalarAt(group, "worker_type")?.text;
      if (overrides?.value.kind !== "map" || type === "placeholder") continue;
      observeShadowedKeys(overrides.value, keyWord, context);
      const role = type === "prefill" || type === "decode" ? type : "aggregated";
      const gpus = entryOf(group, "num_gpus_per_engine") ?? entryOf(model, "num_gpus_per_engine");
      const fields = entriesAt(overrides.value);
      addLaunch(context, {
        ...within(outer, { model: scalarAt(model, "model_path")?.text, group: placeKey(placeOfNode(model)) }),
        ...launchServer,
        place: placeOfNode(overrides.key),
        extent: placeOfNode(group),
        words: [
          ...(gpus && !isOff(gpus.value) ? argumentWords(gpus, "fields", "tp-size", "launcher") : []),
          ...(role === "aggregated" ? [] : added("--disaggregation-mode", role)),
          ...fields.filter(({ value }) => !isOff(value)).flatMap(fieldWords),
        ],
        unsent: fields.filter(({ value }) => isOff(value)).map(keyWord),
        role,
        ownBlock: { entry: overrides, missing: [] },
        partial: "flags",
      });
    }
  }
  return models.length > 0;
}

/** Values reach the server as they are, so one with structure is shown as the JSON that a flag would take. */
function fieldWords(entry: YamlEntry): Word[] {
  const { value } = entry;
  const words = argumentWords(entry, "fields", recipeFlag(entry));
  const isFlat =
    value.kind === "scalar" || (value.kind === "list" && value.items.every(({ kind }) => kind === "scalar"));
  if (value.kind === "list" && value.items.length === 0) return [];
  return isFlat ? words : [...words.slice(0, 1), wordOf(nodeFragments(value, jsonDumps), words[1]?.site)];
}
