import { distance } from "fastest-levenshtein";

/** Edit distance, in which swapping two neighbours is one slip. */
export function slips(a: string, b: string): number {
  const edits = distance(a, b);
  if (edits !== 2 || a.length !== b.length) return edits;
  const at = [...a].findIndex((character, index) => character !== b[index]);
  return a[at] === b[at + 1] && a[at + 1] === b[at] && a.slice(at + 2) === b.slice(at + 2) ? 1 : edits;
}

/** The candidate that a name was most likely meant to be, if any is close enough. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  const plain = (text: string): string => text.toLowerCase().replaceAll("_", "-");
  const wanted = plain(name);
  const letters = wanted.replace(/^-+/, "").length;
  let best: string | undefined;
  let fewest = (letters <= 4 ? 1 : letters <= 16 ? 2 : 3) + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - name.length) >= fewest) continue;
    const count = slips(wanted, plain(candidate));
    if (count < fewest) [best, fewest] = [candidate, count];
  }
  return best;
}
