import type { Catalogs } from "../catalog/catalog";
import type { Flag } from "../catalog/flag-set";
import { foreignFlag } from "../catalog/successors";
import { compareVersions } from "../catalog/versions";
import type { Parser } from "./entry-options";

/** A flag that takes as many values as one that this release lacks: itself at the nearest release, or its counterpart. */
export function flagElsewhere(spelling: string, parser: Parser, catalogs: Catalogs, version: string): Flag | undefined {
  const isPrefixed = parser.entry === "trainer";
  if (isPrefixed && !spelling.startsWith("--sglang-")) return undefined;
  const option = isPrefixed ? `--${spelling.slice("--sglang-".length)}` : spelling;
  const catalog = catalogs[parser.entry === "router" ? "router" : "server"];
  const releases = catalog.releasesWith(option);
  const nearest = releases.findLast((each) => compareVersions(each, version) <= 0) ?? releases[0];
  if (nearest) return catalog.declaring(option, nearest);
  const [counterpart] = foreignFlag(option)?.use ?? [];
  return counterpart ? parser.options.find(counterpart)?.flag : undefined;
}
