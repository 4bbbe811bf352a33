import picomatch from "picomatch/posix";
import type { LocalCatalog } from "../launch/options";
import { memoized } from "../text/cached";
import { matchesGlobs } from "./globs";

/** An entry of `catalogs` in `.launchlint.yaml`, with its file loaded. */
export interface CatalogMapping {
  readonly catalog: LocalCatalog;
  readonly images?: readonly string[];
  readonly files?: readonly string[];
}

/** The first entry that names the image or the file. One that names neither covers every launch. */
export function catalogFor(
  mappings: readonly CatalogMapping[],
  folder: string,
  path: string,
  image: string | undefined,
): LocalCatalog | undefined {
  return mappings.find(({ images, files }) => {
    if (!images && !files) return true;
    return matchesGlobs(path, folder, files ?? []) || (image !== undefined && images && imageMatcher(images)(image));
  })?.catalog;
}

/** In an image's name `*` matches `/` too. */
const imageMatcher = memoized((globs: readonly string[]) =>
  picomatch([...globs], { bash: true, dot: true, nonegate: true }),
);
