import type { Role, Written } from "../../../launch/launch";
import { isNull, nodeAt, type YamlNode } from "../../../syntax/yaml/tree";
import { integerOf, writtenInteger } from "../words";

export const roles: readonly Role[] = ["prefill", "decode", "aggregated"];

const defaultGpusPerNode = 4;

function shortName(role: Role): string {
  return role === "aggregated" ? "agg" : role;
}

export function workersOf(recipe: YamlNode, role: Role): Written<number> | undefined {
  const key = `${shortName(role)}_workers`;
  return writtenInteger(nodeAt(recipe, "resources", key), key);
}

function gpusPerNode(recipe: YamlNode): number | undefined {
  const written = nodeAt(recipe, "resources", "gpus_per_node");
  return written ? integerOf(written) : defaultGpusPerNode;
}

/** The GPUs of one worker, at the number that sets them. Undefined for a role that starts no worker. */
export function gpusOf(recipe: YamlNode, role: Role): Written<number> | undefined {
  const name = shortName(role);
  const at = (key: string): YamlNode | undefined => {
    const node = nodeAt(recipe, "resources", key);
    return isNull(node) ? undefined : node;
  };
  const workers = workersOf(recipe, role)?.value;
  if (!workers && roles.some((other) => workersOf(recipe, other))) return undefined;
  const stated = at(`gpus_per_${name}`);
  if (stated) return writtenInteger(stated, `gpus_per_${name}`);
  const perNode = gpusPerNode(recipe);
  const nodes = writtenInteger(at(`${name}_nodes`), `${name}_nodes`);
  if (perNode === undefined || (at(`${name}_nodes`) && !nodes) || (at(`${name}_workers`) && !workers)) return undefined;
  if (nodes?.value && workers) {
    const label = `${name}_nodes × gpus_per_node ÷ ${name}_workers`;
    return { value: Math.floor((nodes.value * perNode) / workers), place: nodes.place, label };
  }
  if (role === "decode" && nodes?.value === 0 && workers) return gpusOf(recipe, "prefill");
  return writtenInteger(at("gpus_per_node"), "gpus_per_node");
}

/** How many nodes one worker spans. */
export function nodesOf(recipe: YamlNode, role: Role): number | undefined {
  const gpus = gpusOf(recipe, role)?.value;
  const perNode = gpusPerNode(recipe);
  return gpus && perNode ? Math.ceil(gpus / perNode) : undefined;
}

/** Whether a worker is known to take whole nodes. */
export function fillsNodes(recipe: YamlNode, role: Role): boolean {
  return (gpusOf(recipe, role)?.value ?? 0) >= (gpusPerNode(recipe) ?? Infinity);
}
