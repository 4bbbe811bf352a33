import type { Launch, LaunchContext } from "../../../launch/launch";
import { entryOf, isNull, type YamlEntry, type YamlNode } from "../../../syntax/yaml/tree";
import { LimitExceeded } from "../../../text/limits";
import { addLaunch, type ReadContext } from "../../context";
import { launchOfFields } from "../../fields";
import { flagWord, observeShadowedKeys, placeOfEntry, placeOfNode } from "../words";
import { optionOfKey } from "./keys";
import { merged, type Setting } from "./settings";

/** The settings of one mapping, list or string. */
export interface Layer {
  readonly settings: readonly Setting[];
  /** The keys that lead to it from the launch, or from the defaults that hold it. */
  readonly path: readonly string[];
  /** Its key says that it is passed on as it is, and nothing in it says otherwise. */
  readonly isPassedOn?: boolean;
}

export interface TeamLaunch {
  readonly node: YamlNode;
  /** The entry of which it is the value or an item. A document has none. */
  readonly holder: YamlEntry | undefined;
  /** The weakest first. */
  readonly layers: readonly Layer[];
  readonly variant: string | undefined;
  readonly launchContext: LaunchContext;
  readonly guess?: string;
}

const counts = new WeakMap<ReadContext, number>();

/** Long defaults beside many launches are more than a file's size suggests. Throws `LimitExceeded`. */
export function countSettings(layers: readonly Layer[], context: ReadContext): void {
  const count = layers.reduce((sum, { settings }) => sum + settings.length, counts.get(context) ?? 0);
  if (count > 500_000) throw new LimitExceeded("The launches of this file have more than 500,000 flags");
  counts.set(context, count);
}

export function addTeamLaunch(launch: TeamLaunch, context: ReadContext): void {
  const { node, holder, layers, variant } = launch;
  const settings = merged(layers.map((layer) => layer.settings));
  const entries = settings.flatMap(({ entry }) => entry ?? []);
  const keyWord = (entry: YamlEntry) => flagWord(entry, "fields", optionOfKey(entry.key.text).slice(2));
  for (const map of new Set(entries.map(({ parent }) => parent))) observeShadowedKeys(map, keyWord, context);
  const entry = holder?.value === node ? holder : undefined;
  const [role] = /(?<![a-z])(?:prefill|decode)(?![a-z])/.exec(variant ?? "") ?? [];
  addLaunch(context, {
    ...launch.launchContext,
    ...launchOfFields([], "launcher"),
    place: placeOfNode(entry?.key ?? (node.kind === "map" ? node.written[0]?.key : undefined) ?? node),
    extent: entry ? placeOfEntry(entry) : placeOfNode(node),
    words: settings.flatMap(({ words }) => words),
    unsent: settings.flatMap(({ unsent = [] }) => unsent),
    role: role === "prefill" || role === "decode" ? role : undefined,
    variant,
    ownBlock: ownBlockOf(launch),
    guess: context.reading.syntaxErrors > 0 ? "the broken text is read as it was meant" : launch.guess,
  });
}

/** New keys go where the launch's other keys are, or under the keys that lead to them in its defaults. */
function ownBlockOf({ node, holder, layers }: TeamLaunch): Launch["ownBlock"] {
  const isItem = holder?.value !== node;
  const path = layers.findLast(({ settings }) => settings.some(({ entry }) => entry))?.path;
  if (!holder || !path || (isItem && (node.kind !== "map" || node.written.length === 0))) return undefined;
  let entry: YamlEntry = isItem ? { ...holder, value: node, alias: undefined } : holder;
  const missing = [...path];
  for (
    let inner = entryOf(node, missing[0] ?? "");
    inner && !entry.alias;
    inner = entryOf(inner.value, missing[0] ?? "")
  ) {
    // A block that is merged in is shared.
    if (inner.parent !== entry.value) return undefined;
    entry = inner;
    missing.shift();
  }
  const { value, alias } = entry;
  const isMapping = value.kind === "map" || isNull(value);
  return isMapping && !(alias && missing.length > 0) ? { entry, missing } : undefined;
}
