import { isDeepStrictEqual } from "node:util";
import { createContext, Script } from "node:vm";
import { partsOf, refusedAmong } from "./judges";
import { caseOf } from "./mutate";
import { type Paste, pasted, pasteOf } from "./paste";
import { checkProperties } from "./properties";
import { Random } from "./random";
import type { Input, Seeds } from "./seeds";

export interface Failure {
  index: number;
  property: string;
  /** Equal for failures that are likely of one kind. */
  detail: string;
  input?: Input;
  after?: string;
}

export interface Outcome {
  failures: Failure[];
  counts: Record<string, number>;
}

type Rewrite = Omit<Failure, "property">;

const call = new Script("action()");
const caller = createContext();

/** A loop that never ends becomes a failure of its case, instead of stopping the run. */
function orTimeOut(action: () => void): void {
  call.runInContext(Object.assign(caller, { action }), { timeout: 30_000 });
}

/** Runs the cases from `first` up to `end`. Every tenth also pastes a preview. */
export function fuzz(seeds: Seeds, seed: number, first: number, end: number): Outcome {
  const failures: Failure[] = [];
  const counts: Record<string, number> = {};
  const count = (what: string) => {
    counts[what] = (counts[what] ?? 0) + 1;
  };
  const rewrites: Rewrite[] = [];
  const pastes: (Paste & { index: number })[] = [];
  for (let index = first; index < end; index++) {
    const random = new Random(seed, index);
    let input: Input | undefined = caseOf(seeds, random);
    count("cases");
    try {
      orTimeOut(() =>
        checkProperties(input, random, {
          fail: (property, detail, after) => failures.push({ index, property, detail, input, after }),
          rewrote: (detail, after) => rewrites.push({ index, detail, input, after }),
          count,
        }),
      );
      input = undefined;
      if (index % 10 === 0) pastes.push({ index, ...pasteOf(random) });
    } catch (error) {
      failures.push({
        index,
        property: "nothing throws",
        detail: error.message.slice(0, 30),
        input,
        after: error.stack,
      });
    }
  }
  const outputs = pasted(pastes);
  for (const [at, { index, input, command, expected }] of pastes.entries()) {
    count("previews pasted");
    if (isDeepStrictEqual(outputs[at], expected)) continue;
    const after = `${command}\npassed ${JSON.stringify(outputs[at])}\nnot ${JSON.stringify(expected)}`;
    failures.push({ index, property: "a preview survives bash", detail: input.file, input, after });
  }
  counts["rewritten files judged"] = rewrites.length;
  return { failures: [...failures, ...brokenAmong(rewrites)], counts };
}

/** An input is judged only if its result is refused, which halves the work. */
export function brokenAmong(rewrites: readonly Rewrite[]): Failure[] {
  const results = rewrites.map((rewrite) => ({ rewrite, parts: partsOf(rewrite.input.file, rewrite.after) }));
  const isRefused = refusedAmong(results.flatMap(({ parts }) => parts));
  const suspects = results.flatMap(({ rewrite, parts }) => {
    const judge = parts.find(isRefused)?.[0];
    if (!judge) return [];
    return [{ rewrite, judge, before: partsOf(rewrite.input.file, rewrite.input.text) }];
  });
  const wasRefused = refusedAmong(suspects.flatMap(({ before }) => before));
  return suspects
    .filter(({ before }) => before.length > 0 && !before.some(wasRefused))
    .map(({ rewrite, judge }) => ({ ...rewrite, property: `no fix breaks ${judge}` }));
}

export function kindOf({ property, detail }: Failure): string {
  return `${property}: ${detail}`;
}

/** The shortest failure of each kind, for a person. */
export function describeFailures(failures: readonly Failure[]): string[] {
  const kinds = new Map<string, Failure[]>();
  for (const failure of failures) {
    const kind = kindOf(failure);
    kinds.set(kind, [...(kinds.get(kind) ?? []), failure]);
  }
  return [...kinds].map(([kind, all]) => {
    const { index, input, after } = all.reduce((a, b) => (a.input?.text.length <= b.input?.text.length ? a : b));
    const given = input ? `${input.file} at ${input.release ?? "no release"}\n${input.text.slice(0, 4000)}` : "";
    return `=== ${kind} (--case ${index}) ${given}\n--- gave\n${after ?? ""}`;
  });
}
