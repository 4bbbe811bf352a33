import { normalizeVersion } from "../../../catalog/versions";
import type { LaunchContext } from "../../../launch/launch";
import type { ReleaseEvidence } from "../../../launch/release";
import { wordOf } from "../../../launch/word";
import { entriesAt, nodeAt, type YamlEntry, type YamlNode, type YamlScalar } from "../../../syntax/yaml/tree";
import { releaseOfScalar } from "../../releases/image";
import { valueFragments } from "../fields";
import { highestOf, namesOf, placeOfNode, variableOf } from "../words";
import { namesSglang } from "./keys";

const scenarioKey = /^(?:scenario|optimi[sz]ation|optimi[sz]e[-_]for|profile|preset|mode|target|objective|workload)$/;
const titleKey = /^(?:name|id|title|label)$/;
const modelKey = /^(?:model(?:[-_](?:name|id|path))?|hf[-_](?:model|repo))$/;
const imageKey = /^(?:(?:docker|container|sglang)[-_])?image$|^container$/;
const gpuKey = /^(?:gpu(?:[-_]type)?|hardware|accelerator)$/;
const envKey = /^(?:envs?|env[-_]vars|environment)$/;
const concurrencyKey = /^(?:max[-_])?concurrency$|^concurrencies$/;
const otherKey = /^(?:description|notes?|comment|engine|extends|inherits|sglang[-_]version)$/;

/** Whether a key says something about the launch, and is not one of its flags. */
export function isFact({ key }: YamlEntry): boolean {
  return [scenarioKey, titleKey, imageKey, gpuKey, envKey, concurrencyKey, otherKey].some((each) =>
    each.test(key.text),
  );
}

function valueAt(node: YamlNode | undefined, key: RegExp): YamlNode | undefined {
  return entriesAt(node).find((entry) => key.test(entry.key.text))?.value;
}

function textAt(node: YamlNode | undefined, key: RegExp): YamlScalar | undefined {
  const value = valueAt(node, key);
  const isText = value?.kind === "scalar" && value.type === "str" && !wordOf(valueFragments(value)).doubt;
  return isText ? value : undefined;
}

export function statesScenario(node: YamlNode): boolean {
  return (valueAt(node, scenarioKey) ?? valueAt(node, concurrencyKey)) !== undefined;
}

export function titleOf(node: YamlNode): string | undefined {
  return (textAt(node, titleKey) ?? textAt(node, scenarioKey))?.text;
}

/** What the keys of a mapping say about the launches in it. `key` is the one that it stands under. */
export function factsOf(node: YamlNode, key?: string): LaunchContext {
  const scenarios = entriesAt(node).flatMap(({ key, value }) => (scenarioKey.test(key.text) ? value : []));
  const load = [node, valueAt(node, /^(?:bench(?:mark)?|workload|load|client)$/)];
  const concurrency = load.map((each) => highestOf(valueAt(each, concurrencyKey), "concurrency")).find(Boolean);
  const gpuType = textAt(node, gpuKey)?.text;
  return {
    names: [
      ...namesOf("field", ...scenarios),
      ...namesOf("title", valueAt(node, titleKey)),
      ...(key ? [{ kind: "title", text: key } as const] : []),
    ],
    model: (textAt(node, modelKey) ?? textAt(nodeAt(node, "model"), /^(?:path|name|id)$/))?.text,
    release: releaseOf(node),
    env: entriesAt(valueAt(node, envKey))
      .filter(({ value }) => value.kind === "scalar" && value.type !== "null")
      .map((entry) => {
        const { name, value } = variableOf(entry);
        return { name, value: wordOf(valueFragments(entry.value), value.site) };
      }),
    workload: concurrency && { concurrency },
    resources: gpuType ? { gpuType } : undefined,
  };
}

function releaseOf(node: YamlNode): ReleaseEvidence | undefined {
  const image = textAt(node, imageKey);
  if (image && namesSglang.test(image.text)) return releaseOfScalar(image);
  const stated = textAt(node, /^sglang[-_]version$/);
  const version = stated && normalizeVersion(stated.text);
  return version ? { kind: "hint", version, description: "the file's version", place: placeOfNode(stated) } : undefined;
}
