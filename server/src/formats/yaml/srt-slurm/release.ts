import { posix } from "node:path";
import type { ReleaseEvidence } from "../../../launch/release";
import { scalarAt, type YamlNode } from "../../../syntax/yaml/tree";
import { childOf, foldersAbove } from "../../../text/paths";
import { asPatched } from "../../containers/patched-image";
import type { ReadContext } from "../../context";
import { asHint, releaseOfScalar } from "../../releases/image";
import { releaseOfRecipe } from "../inferencex/linked-release";
import { yamlRoots } from "../other-files";
import type { Variant } from "./variants";

/** The cluster's own `srtslurm.yaml`, where the workspace has one. */
export function clusterConfig({ file, workspace }: ReadContext): YamlNode | undefined {
  // srtctl looks in its working directory, which is most often the project's root or the recipe's folder.
  for (const folder of new Set([...foldersAbove(file).slice(0, 3), workspace.root])) {
    const source = workspace.read(childOf(folder, "srtslurm.yaml"));
    if (source) return yamlRoots.of(source);
  }
  return undefined;
}

export function releaseOfVariant(
  variant: Variant,
  cluster: YamlNode | undefined,
  context: ReadContext,
): ReleaseEvidence | undefined {
  const evidence = imageEvidence(variant, cluster, context);
  const script = scalarAt(variant.recipe, "setup_script");
  return script ? asPatched(evidence, `${posix.basename(script.text)} may change`) : evidence;
}

function imageEvidence(
  { recipe, name }: Variant,
  cluster: YamlNode | undefined,
  context: ReadContext,
): ReleaseEvidence | undefined {
  const container = scalarAt(recipe, "model", "container");
  const own = releaseOfScalar(container);
  const tells = (evidence: ReleaseEvidence | undefined): evidence is ReleaseEvidence =>
    evidence !== undefined && evidence.kind !== "unknown";
  const aliased = releaseOfScalar(container && scalarAt(cluster, "containers", container.text));
  // Moving the alias would move every recipe of the cluster.
  if (tells(aliased)) return { ...aliased, description: `${aliased.description} in srtslurm.yaml`, pin: undefined };
  const isImage = container !== undefined && /[:+]/.test(container.text);
  if (isImage && tells(own)) return own;
  const linked = isImage ? undefined : releaseOfRecipe(name, context);
  if (tells(linked)) return linked;
  for (const path of [
    ["container", "image"],
    ["frameworks", "sglang"],
  ]) {
    const stated = releaseOfScalar(scalarAt(recipe, "identity", ...path));
    if (tells(stated))
      return { ...asHint(stated, `identity.${path.join(".")} ${stated.image}`), image: own?.image, pin: undefined };
  }
  return own;
}
