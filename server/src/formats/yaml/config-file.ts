import { destOf, type Flag, type FlagSet, isSwitch } from "../../catalog/flag-set";
import type { ConfigWords, Launch } from "../../launch/launch";
import { type Word, wordOf } from "../../launch/word";
import { parseYaml } from "../../syntax/yaml/parse";
import { jsonDumps, pythonRepr } from "../../syntax/yaml/python";
import { isNull, type YamlEntry, type YamlMap } from "../../syntax/yaml/tree";
import { memoized } from "../../text/cached";
import type { Source } from "../../text/source";
import type { ReadContext } from "../context";
import { flagWord, nodeFragments, nodeWord, observeNull, observeShadowedKeys } from "./words";

/** Renders a `--config` file as each release's loader does. Undefined if the file is not one mapping. */
export function configRenderer(source: Source, context: ReadContext): Launch["config"] {
  const { documents, errors, repeatedKeys } = parseYaml(source);
  const [root, ...others] = documents;
  context.reading.syntaxErrors += errors;
  context.reading.repeatedKeys += repeatedKeys;
  if (errors > 0 || others.length > 0) return undefined;
  if (!root) return () => ({ words: [], refusedKeys: [] });
  return root.kind === "map" ? mappingRenderer(root, "config", context) : undefined;
}

export function mappingRenderer(
  map: YamlMap,
  addedBy: Word["addedBy"],
  context: ReadContext,
): (flags: FlagSet) => ConfigWords {
  const keyWord = (entry: YamlEntry): Word => flagWord(entry, "config", undefined, addedBy);
  observeShadowedKeys(map, keyWord, context);
  for (const entry of map.entries)
    observeNull(keyWord(entry), nodeWord(entry, entry.value, "config", addedBy), context);
  return (flags) => {
    const words: Word[] = [];
    const refusedKeys: Word[] = [];
    // Before the loader existed, `--config` itself is the fault.
    if (!flags.traits.config && addedBy) return { words, refusedKeys };
    for (const entry of map.entries) {
      const key = keyWord(entry);
      if (isRefusedKey(entry.key.text, flags)) refusedKeys.push(key);
      const values = valueWords(entry, flags, addedBy);
      if (values) words.push(key, ...values);
    }
    return { words, refusedKeys };
  };
}

const destinationsOf = memoized(({ flags, traits }: FlagSet): Record<"switches" | "refused", ReadonlySet<string>> => {
  const lenient = traits.config?.lenient;
  const isPlain = ({ action }: Flag): boolean => action === "store" || action === "store_true";
  const shared = new Set(lenient ? flags.filter(isPlain).map(({ dest }) => dest) : []);
  const custom = flags.filter((flag) => !isPlain(flag) && !shared.has(flag.dest));
  const keysOf = ({ dest, options }: Flag): string[] => [dest, ...(lenient ? options.map(destOf) : [])];
  return {
    switches: new Set(flags.filter(({ action }) => action === "store_true").flatMap(keysOf)),
    refused: new Set(traits.config?.dropsEveryFalse === false ? custom.map(({ dest }) => dest) : []),
  };
});

/** The loader stops at a key that names the destination of any option with a custom action. */
export function isRefusedKey(key: string, flags: FlagSet): boolean {
  return destinationsOf(flags).refused.has(key.replaceAll("-", "_"));
}

/** Undefined where the key is left out altogether. */
function valueWords(entry: YamlEntry, flags: FlagSet, addedBy: Word["addedBy"]): Word[] | undefined {
  const { key, value } = entry;
  const loader = flags.traits.config;
  const site = { syntax: "pair", entry, node: value, keys: "config" } as const;
  if (value.kind === "list") {
    return value.items.length > 0 ? value.items.map((item) => nodeWord(entry, item, "config", addedBy)) : undefined;
  }
  if (loader?.lenient && isNull(value)) return undefined;
  if (value.kind === "map" || value.type !== "bool") {
    return [wordOf(nodeFragments(value, loader?.mappingAsJson ? jsonDumps : pythonRepr), site, addedBy)];
  }
  // argparse never gets the value of a refused key, so it must find no second fault there.
  const refused = isRefusedKey(key.text, flags) ? flags.find(`--${key.text}`) : undefined;
  const isBare = refused ? isSwitch(refused) : destinationsOf(flags).switches.has(destOf(key.text));
  if (loader?.dropsEveryFalse !== false || isBare) {
    return value.text === "True" ? [] : undefined;
  }
  return [wordOf([{ text: value.text.toLowerCase(), origin: value }], site, addedBy)];
}
