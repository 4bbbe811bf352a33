import type { Variable } from "../../launch/launch";
import type { ReleaseEvidence } from "../../launch/release";
import { itemsAt, scalarAt, type YamlNode } from "../../syntax/yaml/tree";
import { asHint } from "../releases/image";

/** Whether putting something at a path of a container may replace SGLang's code. Tuning tables and templates do not. */
export function holdsSglang(path: string): boolean {
  if (/\.(?:json|jinja|ya?ml|sh|txt)$|\/(?:moe|quantization)\/(?:[^/]+\/){0,3}configs(?:\/|$)/.test(path)) return false;
  return /^\/sgl-workspace(?:\/sglang)?\/?$|sglang\/(?:python|srt)(?:\/|$)|-packages(?:\/sglang(?:\/|$)|\/?$)|^\$\{?\w*SGL/.test(
    path,
  );
}

/** Whether a Compose service or a Kubernetes container mounts something over SGLang's code. */
export function mountsSglang(container: YamlNode): boolean {
  const mounts = ["volumes", "configs", "volumeMounts"].flatMap((key) => itemsAt(container, key));
  return mounts.some((mount) => {
    if (mount.kind === "scalar")
      return mount.text
        .split(":")
        .slice(1)
        .some((part) => part.startsWith("/") && holdsSglang(part));
    return holdsSglang((scalarAt(mount, "target") ?? scalarAt(mount, "mountPath"))?.text ?? "");
  });
}

/** Whether Python finds another SGLang ahead of the image's. */
export function shadowsSglang({ name, value }: Variable): boolean {
  return name.text === "PYTHONPATH" && /sglang/i.test(value.text);
}

/** The release of an image whose SGLang may have been changed or replaced. */
export function asPatched(release: ReleaseEvidence | undefined, how = "may be changed"): ReleaseEvidence | undefined {
  return release?.kind === "exact" ? asHint(release, `${release.description}, which ${how}`) : release;
}
