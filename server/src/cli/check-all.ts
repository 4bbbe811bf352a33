import { reaches } from "../rules/finding";
import { comparePlaces, placeKey } from "../text/place";
import type { Input, Inputs } from "./inputs";
import type { Reported } from "./reports/reported";
import { shareOut } from "./threads/share-out";

export interface Checked {
  /** By file and position. */
  readonly findings: Reported[];
  readonly files: number;
  readonly launches: number;
}

/** Checks each input. What several of them find in a file that they share is reported once, at its worst. */
export async function checkAll(inputs: Inputs, found: readonly Input[]): Promise<Checked> {
  const results = await shareOut({ name: "check", argument: undefined }, inputs, found, "Checked");
  const included = new Set(results.flatMap(({ configFiles }) => configFiles));
  const worst = new Map<string, Reported>();
  for (const result of results) {
    // The launch that loads a `--config` file knows its release and its other flags; the file alone only guesses.
    const isGuess = result.isFragment && included.has(result.path);
    for (const finding of result.findings) {
      if (isGuess && finding.category !== "syntax" && finding.rule !== "unused-directive") continue;
      const key = `${finding.rule} ${placeKey(finding.place)}`;
      const earlier = worst.get(key);
      if (!earlier || !reaches(earlier.severity, finding.severity)) worst.set(key, finding);
    }
  }
  const findings = [...worst.values()].sort((a, b) => comparePlaces(a.place, b.place));
  return { findings, files: results.length, launches: results.reduce((sum, { launches }) => sum + launches, 0) };
}
