import { compareVersions } from "../../catalog/versions";
import type { BoundLaunch } from "../../launch/bound-launch";

/** The last release whose tagged source was read. A refusal that records no later one is verified through it. */
export const lastTag = "0.5.18";

/** For what the source of October 2026 allows and 0.5.18 refuses: any release between may allow it. */
export const relaxed = "0.5.19";

/** Whether a launch may run on a release after the one at which a check was last seen. */
export function isPastVerified({ program, catalogs, release }: BoundLaunch, verified: string): boolean {
  // An imported build gets a caveat of its own.
  if (release.unseen) return false;
  // The router is judged as the last one in the catalog, here as for its flags.
  const possible =
    program === "router"
      ? [catalogs.router.nearest(release.version)]
      : [release.pastCatalog ?? release.version, ...release.alternatives];
  return possible.some((version) => compareVersions(version, verified) > 0);
}
