import { type LaunchContext, within } from "../../../launch/launch";
import type { Word } from "../../../launch/word";
import {
  entriesAt,
  entryOf,
  firstEntry,
  itemsAt,
  nodeAt,
  scalarAt,
  type YamlEntry,
  type YamlNode,
} from "../../../syntax/yaml/tree";
import { addLaunch, launchServer, type ReadContext } from "../../context";
import { added } from "../srt-slurm/commands";
import { argumentWords, flagWord, isOff, namesOf, placeOfNode, variableOf } from "../words";
import { type Engine, enginesOf } from "./model-engines";
import { cookbookRelease } from "./release";

const engineFlags = Object.entries({
  tp: "tp-size",
  dp: "dp-size",
  ep: "ep-size",
  enable_dp_attention: "enable-dp-attention",
});
const parserFlags = Object.entries({ tool_parser: "tool-call-parser", reasoning_parser: "reasoning-parser" });

function isDiffusion(owner: YamlNode): boolean {
  return [nodeAt(owner, "diffusion"), nodeAt(owner, "attributes", "diffusion"), scalarAt(owner, "model_type")].some(
    (node) => node && !isOff(node),
  );
}

/** The cookbook's model files, as written or as compiled. No page runs them, so their flags are only the intended ones. */
export function readModelFile(root: YamlNode, outer: LaunchContext, context: ReadContext): boolean {
  const families = itemsAt(root, "families");
  const isOurs = entryOf(root, "vendor") ?? entryOf(root, "company") ?? nodeAt(root, "defaults", "configurations");
  if (!isOurs || !families.some((family) => entryOf(family, "models"))) return false;
  const launchContext = within(outer, { release: cookbookRelease(context.file) });
  for (const family of families.filter((each) => !isDiffusion(each))) {
    for (const model of itemsAt(family, "models").filter((each) => !isDiffusion(each))) {
      for (const engine of enginesOf(root, family, model)) addEngine(engine, family, model, launchContext, context);
    }
  }
  return true;
}

function modelName(family: YamlNode, model: YamlNode): string {
  if (model.kind === "scalar") return model.text;
  const parts = [scalarAt(family, "name")?.text, scalarAt(model, "base_name")?.text];
  return scalarAt(model, "name")?.text ?? parts.filter(Boolean).join("-");
}

function addEngine(
  engine: Engine,
  family: YamlNode,
  model: YamlNode,
  launchContext: LaunchContext,
  context: ReadContext,
): void {
  const { configuration, hardware, role, field } = engine;
  const owners = [nodeAt(model, "attributes", "llm"), nodeAt(model, "llm"), model, nodeAt(family, "llm"), family];
  const words: Word[] = field("tp") ? [] : added("--tp-size", "8");
  const unsent: Word[] = [];
  const put = (entry: YamlEntry | undefined, flag: string): void => {
    if (entry && isOff(entry.value)) unsent.push(flagWord(entry, "fields", flag));
    else if (entry) words.push(...argumentWords(entry, "fields", flag));
  };
  for (const [key, flag] of engineFlags) put(field(key), flag);
  for (const [key, flag] of parserFlags) put(firstEntry(key, owners), flag);
  const name = nodeAt(configuration, "name");
  const optimization = nodeAt(configuration, "optimization") ?? nodeAt(configuration, "attributes", "optimization");
  addLaunch(context, {
    ...within(launchContext, {
      model: scalarAt(model, "model_path")?.text ?? modelName(family, model),
      env: entriesAt(field("env_vars")?.value).map(variableOf),
      names: [...namesOf("field", optimization), ...namesOf("title", name)],
      resources: { gpuType: hardware },
    }),
    ...launchServer,
    place: placeOfNode(name ?? configuration),
    extent: placeOfNode(configuration),
    words: [...words, ...engine.extraWords],
    unsent,
    role,
    variant: [modelName(family, model), hardware, scalarAt(name)?.text].filter(Boolean).join("/"),
    ownBlock: { entry: { ...engine.list, value: configuration, alias: undefined }, missing: [] },
    sharedList: { entry: engine.list, item: configuration },
    partial: "flags",
  });
}
