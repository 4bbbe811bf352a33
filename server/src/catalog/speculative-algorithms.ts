import { compareVersions } from "./versions";

/** NEXTN is left out: SGLang turns it into EAGLE first. */
export const speculativeAlgorithms = [
  "EAGLE",
  "EAGLE3",
  "STANDALONE",
  "NGRAM",
  "DFLASH",
  "DSPARK",
  "FROZEN_KV_MTP",
  "UNO",
];

const firstReleases: Readonly<Record<string, string>> = { DSPARK: "0.5.16", UNO: "0.5.20" };

/** For the releases whose parser takes any word and leaves the check to start-up: 0.5.12 and later. */
export function speculativeAlgorithmsAt(version: string): string[] {
  return speculativeAlgorithms.filter((name) => compareVersions(version, firstReleases[name] ?? version) >= 0);
}
