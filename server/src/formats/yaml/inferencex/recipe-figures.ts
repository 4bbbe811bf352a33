import type { Role, Written } from "../../../launch/launch";
import { isTruthy } from "../../../syntax/yaml/python";
import { entriesAt, type YamlEntry, type YamlNode } from "../../../syntax/yaml/tree";
import { YamlFileCache } from "../other-files";
import { blockOf, recipeFlag, servedNameOf, usesDynamo } from "../srt-slurm/commands";
import { roles, workersOf } from "../srt-slurm/resources";
import { variantsOf } from "../srt-slurm/variants";
import { isUnknownNode, placeOfNode, writtenInteger } from "../words";

/** What a recipe states about a role, by the key that a master config's row has for it. */
type Figures = Readonly<Record<"num-worker" | "tp" | "ep" | "dp-attn", Written<number | boolean> | undefined>>;

interface VariantFigures {
  readonly name: string | undefined;
  /** The only name that Dynamo answers to, if the recipe states it. */
  readonly servedName: Written<string> | undefined;
  readonly roles: ReadonlyMap<Role, Figures>;
}

function figuresOf(recipe: YamlNode, role: Role): [Role, Figures][] {
  const block = blockOf(recipe, role)?.value;
  if (block?.kind !== "map") return [];
  const sorted = entriesAt(block).toSorted((a, b) => (a.key.text < b.key.text ? -1 : 1));
  const last = (pattern: RegExp): YamlEntry | undefined => sorted.findLast((entry) => pattern.test(recipeFlag(entry)));
  const size = (pattern: RegExp): Written<number> | undefined => {
    const entry = last(pattern);
    return entry && writtenInteger(entry.value, entry.key.text);
  };
  const attention = last(/^enable-dp-attention$/);
  const ranks = size(/^(?:dp|dp-size|data-parallel-size)$/);
  // With one rank SGLang turns DP attention off again, so either word for it is right.
  const isTold =
    attention && !isUnknownNode(attention.value) && (!isTruthy(attention.value) || (ranks?.value ?? 1) > 1);
  const groups = size(/^(?:attn-dp-size|attention-data-parallel-size)$/);
  const figures: Figures = {
    "num-worker": workersOf(recipe, role),
    tp: size(/^(?:tp|tp-size|tensor-parallel-size)$/),
    ep: size(/^(?:ep|ep-size|expert-parallel-size)$/),
    "dp-attn":
      groups && groups.value > 1
        ? { ...groups, value: true }
        : isTold
          ? { value: isTruthy(attention.value), place: placeOfNode(attention.value), label: attention.key.text }
          : undefined,
  };
  return [[role, figures]];
}

function writtenName(node: YamlNode | undefined): Written<string> | undefined {
  if (node?.kind !== "scalar" || isUnknownNode(node)) return undefined;
  return { value: node.text, place: placeOfNode(node), label: "served-model-name" };
}

export const recipeFigures = new YamlFileCache(
  (root): VariantFigures[] =>
    (root.kind === "map" ? variantsOf(root) : []).map(({ name, recipe }) => ({
      name,
      servedName: usesDynamo(recipe) ? writtenName(servedNameOf(recipe)) : undefined,
      roles: new Map(roles.flatMap((role) => figuresOf(recipe, role))),
    })),
  1000,
);
