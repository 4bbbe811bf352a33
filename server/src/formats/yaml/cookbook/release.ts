import { normalizeVersion } from "../../../catalog/versions";
import type { ReleaseEvidence } from "../../../launch/release";
import type { YamlScalar } from "../../../syntax/yaml/tree";
import { placeOfNode } from "../words";

/** The release that a cookbook file was written for. Nothing holds its readers to it. */
export function cookbookRelease(file: string, stated?: YamlScalar): ReleaseEvidence | undefined {
  const written = stated && normalizeVersion(stated.text);
  if (written) return { kind: "hint", version: written, description: "the file's version", place: placeOfNode(stated) };
  const version = normalizeVersion(file.split("/").at(-2) ?? "");
  return version ? { kind: "hint", version, description: "the folder's name", orNewest: true } : undefined;
}
