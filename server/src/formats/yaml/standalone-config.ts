import { shipped } from "../../catalog/catalog";
import type { LaunchContext } from "../../launch/launch";
import type { YamlEntry, YamlMap, YamlNode } from "../../syntax/yaml/tree";
import { markerWord } from "../../text/marker";
import { nearest } from "../../text/similar";
import { addLaunch, launchServer, type ReadContext } from "../context";
import { mappingRenderer } from "./config-file";
import { engineKey, isKnownOption, namesSglang, optionOfKey, variantKey, variantsKey } from "./team/keys";
import { flagWord, isOff, placeOfNode } from "./words";

/** Keys of a `--config` file that other engines do not share. */
export const sglangOnlyKey =
  /^["']?(?:model-path|[tdep]p-size|attn-dp-size|mem-fraction-static|enable-dp-attention|context-length|chunked-prefill-size|max-running-requests|max-total-tokens|disable-radix-cache|speculative-algorithm|(?:schedule|cuda-graph|disaggregation|hicache|deepep|[dn]sa)-[a-z])/m;

/** A file for `--config`, opened by itself. Nothing marks one but its keys. */
export function readStandaloneConfig(root: YamlNode, launchContext: LaunchContext, context: ReadContext): boolean {
  if (root.kind !== "map" || !isConfigFile(root)) return false;
  const [first] = root.written;
  addLaunch(context, {
    ...launchContext,
    ...launchServer,
    place: placeOfNode(first?.key ?? root),
    extent: placeOfNode(root),
    words: [],
    config: mappingRenderer(root, undefined, context),
    unsent: root.entries.filter(({ value }) => isOff(value)).map((entry) => flagWord(entry, "config")),
    partial: "flags",
  });
  return true;
}

/** Some key is SGLang's alone, with its dashes, and most keys are flags. Other tools share names, with underscores. */
function isConfigFile({ entries }: YamlMap): boolean {
  if (entries.some(isOfRecipe)) return false;
  const keys = entries.map(({ key }) => key.text).filter((key) => key !== markerWord);
  const isFlag = (key: string): boolean =>
    /^(?:[td]p|model)$/.test(key) || shipped.server.releasesWith(`--${key.replaceAll("_", "-")}`).length > 0;
  const sglangOnly = keys.filter((key) => sglangOnlyKey.test(key) && isFlag(key));
  if (sglangOnly.length === 0) return false;
  const flags = keys.filter((key) => isFlag(key) || sglangOnlyKey.test(key) || isNearFlag(key)).length;
  return flags >= keys.length * (sglangOnly.length > 1 ? 1 / 2 : 2 / 3);
}

/** A key that arranges launches, which the loader would refuse. */
function isOfRecipe({ key, value }: YamlEntry): boolean {
  if (isKnownOption(optionOfKey(key.text))) return false;
  if (value.kind === "scalar") return engineKey.test(key.text) && namesSglang.test(value.text);
  return [variantsKey, variantKey].some((pattern) => pattern.test(key.text));
}

function isNearFlag(key: string): boolean {
  return key.includes("-") && nearest(`--${key}`, shipped.server.options()) !== undefined;
}
