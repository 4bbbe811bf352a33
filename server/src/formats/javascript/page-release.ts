import { normalizeVersion } from "../../catalog/versions";
import type { ReleaseEvidence } from "../../launch/release";
import { placeIn, type Source } from "../../text/source";

const statedVersion = /\blookupData\s*=\s*\{[^{}[\]]*?\bversion["']?\s*:\s*["']([^"'\n]+)["']/;

/** The release that a cookbook page's `lookupData` was written for. Nothing holds its readers to it. */
export function pageRelease(source: Source): ReleaseEvidence | undefined {
  const found = statedVersion.exec(source.text);
  const version = found?.[1] && normalizeVersion(found[1]);
  if (!found?.[1] || !version) return undefined;
  const end = found.index + found[0].length - 1;
  return {
    kind: "hint",
    version,
    description: "the page's version",
    place: placeIn(source, end - found[1].length, end),
  };
}
