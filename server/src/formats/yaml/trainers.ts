import { within } from "../../launch/launch";
import { entriesAt, entryOf, nodeAt, type YamlEntry, type YamlNode } from "../../syntax/yaml/tree";
import { addLaunch } from "../context";
import type { Field } from "../fields";
import { arealLaunches } from "../trainers/areal";
import { verlLaunches } from "../trainers/verl";
import { fieldOfEntry } from "./fields";
import type { Recogniser } from "./index";
import { placeOfEntry, placeOfNode } from "./words";

const arealKeys = ["experiment_name", "trial_name", "allocation_mode", "gconfig"];

/** The configuration of verl or of AReaL. All else in it is the trainer's own. */
export const readTrainerConfig: Recogniser = (root, outer, context) => {
  const isVerl =
    ["actor_rollout_ref", "reward_model"].some((key) => nodeAt(root, key, "rollout")) ||
    nodeAt(root, "rollout", "engine_kwargs", "sglang") !== undefined;
  const isAreal =
    nodeAt(root, "sglang")?.kind === "map" &&
    arealKeys.some((key) => entryOf(root, key)) &&
    ["actor", "rollout", "allocation_mode"].some((key) => entryOf(root, key));
  if (!isVerl && !isAreal) return false;
  const configuration = new Map<string, Field>();
  const entries = new Map<Field["name"], YamlEntry>();
  const visit = (node: YamlNode, prefix: string): void => {
    for (const entry of entriesAt(node)) {
      const path = prefix + entry.key.text;
      if (!/^(?:sglang|actor|rollout|allocation_mode|reward)/.test(path)) continue;
      const isPassed = /(?:^|\.engine_kwargs\.)sglang\.$/.test(prefix);
      const isGroup = entry.value.kind === "map" && !isPassed;
      const field = fieldOfEntry(isGroup ? { ...entry, value: entry.key } : entry, isPassed ? "fields" : undefined);
      configuration.set(path, field);
      entries.set(field.name, entry);
      if (isGroup) visit(entry.value, `${path}.`);
    }
  };
  visit(root, "");
  for (const { key, model, ...launch } of (isVerl ? verlLaunches : arealLaunches)(configuration)) {
    const entry = entries.get(key.name);
    if (!entry) continue;
    const extent = isVerl ? placeOfNode(entry.parent) : placeOfEntry(entry);
    addLaunch(context, { ...within(outer, { model }), ...launch, place: placeOfNode(entry.key), extent });
  }
  return true;
};
