import { distance } from "fastest-levenshtein";

/** Edit distance, in which swapping two neighbours counts as one. */
export function editDistance(a: string, b: string): number {
  const edits = distance(a, b);
  if (edits !== 2 || a.length !== b.length) return edits;
  const at = [...a].findIndex((character, index) => character !== b[index]);
  return a[at] === b[at + 1] && a[at + 1] === b[at] && a.slice(at + 2) === b.slice(at + 2) ? 1 : edits;
}

/** Words that look alike or share a place in a name, and mean different things. */
const lookalikes: readonly (readonly string[])[] = [
  "enable disable",
  "enabled disabled",
  "on off no",
  "min max",
  "low high",
  "lower upper",
  "in out",
  "input output",
  "inner outer",
  "inter intra",
  "import export",
  "include exclude",
  "first last fast",
  "prefill decode encode prefix",
  "encoder decoder",
  "sync async",
  "tp dp ep pp cp sp dcp",
  "cpu gpu npu xpu tpu hpu",
  "mla mha",
  "kb mb gb ms",
  "float16 bfloat16",
  "mxfp4 nvfp4 fp4",
  "mxfp8 fp8",
  "fcfs lcfs",
  "fifo lifo filo",
  "lru mru lfu",
].map((line) => line.split(" "));

const negatingPrefix = /^(?:no|non|not|un|dis|de)$/;

export function wordsOf(name: string): string[] {
  return name.toLowerCase().match(/[^-_.\s]+/g) ?? [];
}

/** Whether one word is a typo of another. `isWord` tells those that have a meaning of their own. */
function isTypoOf(typed: string, meant: string, isWord: (word: string) => boolean): boolean {
  if (typed === meant) return true;
  const count = editDistance(typed, meant);
  const [short, long] = typed.length < meant.length ? [typed, meant] : [meant, typed];
  if (count > (long.length <= 4 ? 1 : long.length <= 8 ? 2 : 3)) return false;
  if (long.endsWith(short) && negatingPrefix.test(long.slice(0, -short.length))) return false;
  const rivals = lookalikes.filter((words) => words.includes(meant)).flat();
  // A word that is cut short is the one that it starts: `prefil` is not `prefix`.
  const isAsNear = (rival: string): boolean =>
    editDistance(typed, rival) <= (meant.startsWith(typed) && !rival.startsWith(typed) ? count - 1 : count);
  if (rivals.some((rival) => rival !== meant && isAsNear(rival))) return false;
  return (count === 1 && long.length > 3) || long === `${short}s` || !isWord(typed);
}

/** Whether two names differ in spelling alone: no word is added, dropped or exchanged, and no number changes. */
function isRespelling(typed: string, meant: string, isWord: (word: string) => boolean): boolean {
  const [mine, theirs] = [wordsOf(typed), wordsOf(meant)];
  if (mine.join("") === theirs.join("")) return true;
  const [myDigits, theirDigits] = [typed.replace(/\D/g, ""), meant.replace(/\D/g, "")];
  const isDigitForLetter = theirDigits === "" && typed.length === meant.length;
  if (myDigits !== theirDigits && !isDigitForLetter && !meant.startsWith(typed)) return false;
  if (mine.length !== theirs.length) return editDistance(mine.join("-"), theirs.join("-")) === 1;
  return mine.every((word, index) => isTypoOf(word, theirs[index] ?? "", isWord));
}

function partsOf(text: string, count: number): string[] {
  const edge = (index: number): number => Math.ceil((text.length * index) / count);
  return Array.from({ length: count }, (_, index) => text.slice(edge(index), edge(index + 1)));
}

/** The candidate that a name is a misspelling of. None if that would change its meaning, or if two meanings fit. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  const plain = (text: string): string => text.toLowerCase().replaceAll("_", "-");
  const all = [...candidates];
  let vocabulary: ReadonlySet<string> | undefined;
  const isWord = (word: string): boolean => {
    vocabulary ??= new Set(all.flatMap(wordsOf));
    return vocabulary.has(word);
  };
  const wanted = plain(name);
  const letters = wanted.replace(/^-+/, "").length;
  let best: string[] = [];
  let fewest = letters <= 4 ? 1 : letters <= 16 ? 2 : 3;
  // An edit spoils one part at most, and a swap two, so a near name still has one of them.
  const parts = partsOf(wanted, Math.max(fewest, 2) + 1);
  for (const candidate of all) {
    if (Math.abs(candidate.length - name.length) > fewest) continue;
    const spelling = plain(candidate);
    if (!parts.some((part) => spelling.includes(part))) continue;
    const count = editDistance(wanted, spelling);
    if (count > fewest || !isRespelling(name, candidate, isWord)) continue;
    best = count < fewest ? [candidate] : [...best, candidate];
    fewest = count;
  }
  const [first, ...others] = best;
  return first !== undefined && others.every((other) => isRespelling(other, first, isWord)) ? first : undefined;
}
