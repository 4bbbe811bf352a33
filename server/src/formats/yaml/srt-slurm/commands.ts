import { posix } from "node:path";
import type { Role } from "../../../launch/launch";
import { launcherWord, type Word, wordOf } from "../../../launch/word";
import { isTruthy, jsonDumps } from "../../../syntax/yaml/python";
import {
  entriesAt,
  entryOf,
  nodeAt,
  scalarAt,
  type YamlEntry,
  type YamlMap,
  type YamlNode,
} from "../../../syntax/yaml/tree";
import { argumentWords, flagWord, isOff, isUnknownNode, nodeFragments, nodeWord } from "../words";
import { nodesOf, roles, workersOf } from "./resources";

interface BlockWords {
  readonly words: Word[];
  readonly unsent: Word[];
}

const discarded = /^(?:model[-_]path|served-model-name|served_model_name|nccl[-_]port)$/;

export function blockOf(recipe: YamlNode | undefined, role: Role): YamlEntry | undefined {
  return entryOf(nodeAt(recipe, "backend", "sglang_config"), role);
}

export function usesDynamo(recipe: YamlMap): boolean {
  return scalarAt(recipe, "frontend", "type")?.text !== "sglang";
}

export function recipeFlag({ key }: YamlEntry): string {
  return key.text.replaceAll("_", "-");
}

/** A role's keys as flags. Those of `restored` are passed although the recipe deletes them, so they are the launcher's. */
export function blockWords(block: YamlNode, keys: "recipe" | "fields", restored?: ReadonlySet<string>): BlockWords {
  const words: Word[] = [];
  const unsent: Word[] = [];
  for (const entry of entriesAt(block).toSorted((a, b) => (a.key.text < b.key.text ? -1 : 1))) {
    const { key, value } = entry;
    if (isOff(value) || discarded.test(key.text)) unsent.push(flagWord(entry, keys, recipeFlag(entry)));
    else words.push(...argumentWords(entry, keys, recipeFlag(entry), restored?.has(key.text) ? "launcher" : undefined));
  }
  return { words, unsent };
}

/** Words of a launcher. Those with `<…>` stand for what is only known once the job runs. */
export function added(...texts: string[]): Word[] {
  return texts.map((text) => launcherWord(text, /<[a-z-]+>/.test(text) ? "word" : undefined));
}

/** What srtctl puts before a role's own flags. */
export function workerPreamble(recipe: YamlMap, role: Role): Word[] {
  const path = scalarAt(recipe, "model", "path");
  const model = path && !isUnknownNode(path) ? path.text : "<model>";
  const words = [
    ...added("--model-path", model.startsWith("hf:") ? model.slice(3) : "/model", "--served-model-name"),
    ...valueOr(servedNameOf(recipe), posix.basename(model.replace(/^hf:/, ""))),
    ...added("--host", "0.0.0.0", "--port", "<port>", "--nccl-port", "<nccl-port>"),
  ];
  if (role !== "aggregated") words.push(...added("--disaggregation-mode", role));
  if (role === "prefill") words.push(...added("--disaggregation-bootstrap-port", "<bootstrap-port>"));
  const nodes = nodesOf(recipe, role) ?? 1;
  if (nodes > 1) words.push(...added("--dist-init-addr", "<leader>", "--nnodes", `${nodes}`, "--node-rank", "<rank>"));
  const dumps = nodeAt(recipe, "enable_config_dump");
  if (usesDynamo(recipe) && (!dumps || isTruthy(dumps))) words.push(...added("--dump-config-to", "<config-dump>"));
  words.push(...kvEvents(nodeAt(recipe, "backend", "kv_events_config"), role));
  if (usesDynamo(recipe))
    words.push(...added("--request-plane"), ...valueOr(scalarAt(recipe, "dynamo", "request_plane"), "tcp"));
  return words;
}

function valueOr(node: YamlNode | undefined, fallback: string): Word[] {
  return node ? [wordOf(nodeFragments(node), undefined, "launcher")] : added(fallback);
}

export function servedNameOf(recipe: YamlMap): YamlNode | undefined {
  const blocks = (["prefill", "aggregated", "decode"] as const).map((role) => blockOf(recipe, role)?.value);
  return blocks
    .flatMap((block) => [nodeAt(block, "served-model-name"), nodeAt(block, "served_model_name")])
    .find(isTruthy);
}

function kvEvents(config: YamlNode | undefined, role: Role): Word[] {
  const own = config?.kind === "map" ? nodeAt(config, role) : role === "aggregated" ? undefined : config;
  if (!own || (own.kind !== "map" && !isTruthy(own))) return [];
  const fields = new Map(Object.entries({ publisher: '"zmq"', topic: '"kv-events"' }));
  for (const { key, value } of entriesAt(own)) fields.set(key.text, jsonDumps(value));
  fields.set("endpoint", '"tcp://*:<kv-events-port>"');
  return added("--kv-events-config", `{${[...fields].map(([key, json]) => `"${key}": ${json}`).join(", ")}}`);
}

/** The router's command: the workers, then `frontend.args` in their own order and spelling. */
export function routerWords(recipe: YamlMap): BlockWords {
  const isKnown = roles.some((role) => workersOf(recipe, role));
  const runs = (role: Role): boolean => Boolean(isKnown ? workersOf(recipe, role)?.value : blockOf(recipe, role));
  const words = [
    ...(runs("prefill") || runs("decode")
      ? added("--pd-disaggregation", "--prefill", "<prefill-url>", "<bootstrap-port>", "--decode", "<decode-url>")
      : added("--worker-urls", "<worker-url>")),
    ...added("--host", "0.0.0.0", "--port", "<port>"),
  ];
  const unsent: Word[] = [];
  for (const entry of entriesAt(recipe, "frontend", "args")) {
    const { value } = entry;
    if (isOff(value)) unsent.push(flagWord(entry, "plain"));
    else if (value.kind === "list") words.push(flagWord(entry, "plain"), nodeWord(entry, value, "plain"));
    else words.push(...argumentWords(entry, "plain"));
  }
  return { words, unsent };
}
