import { compareVersions } from "./versions";

/** NEXTN is left out: SGLang turns it into EAGLE first. */
export const speculativeAlgorithms = ["EAGLE", "EAGLE3", "STANDALONE", "NGRAM", "DFLASH", "DSPARK", "FROZEN_KV_MTP"];

/** For the releases whose parser takes any word and leaves the check to start-up: 0.5.12 and later. */
export function speculativeAlgorithmsAt(version: string): string[] {
  return speculativeAlgorithms.filter((name) => name !== "DSPARK" || compareVersions(version, "0.5.16") >= 0);
}
