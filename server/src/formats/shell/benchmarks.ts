import type { Workload, Written } from "../../launch/launch";
import type { Word } from "../../launch/word";
import { findOption, writtenNumber } from "../commands/option-values";

/** Shell functions that stand for a benchmark. InferenceX's takes the options of the program that it starts. */
export const benchmarkFunctions = /^run_benchmark_serving$/;

const programs = /(?:^|[./_])bench(?:mark)?[_.]serving(?:\.py)?$/;

/** The load that a benchmark command puts on a server. Undefined for any other command. */
export function workloadOf(words: readonly Word[]): Workload | undefined {
  if (!words.slice(0, 5).some(({ text }) => programs.test(text))) return undefined;
  const number = (names: RegExp): Written<number> | undefined => {
    const option = findOption(words, names);
    return option && writtenNumber(option.value, option.name);
  };
  // Other data sets bring their own lengths.
  const hasLengths =
    findOption(words, /^--dataset-name$/)?.value.text.startsWith("random") ?? !words[0]?.text.includes("python");
  return {
    concurrency: number(/^--max-concurrency$/),
    inputLength: hasLengths ? number(/^--(?:random-input(?:-len)?|input-len)$/) : undefined,
    outputLength: hasLengths ? number(/^--(?:random-output(?:-len)?|output-len)$/) : undefined,
  };
}

/** The highest concurrency, if all are known, and the longest request. */
export function heaviest(workloads: readonly Workload[]): Workload | undefined {
  const most = (measure: (workload: Workload) => number): Workload =>
    workloads.reduce((a, b) => (measure(b) > measure(a) ? b : a));
  if (workloads.length === 0) return undefined;
  const { concurrency } = most((each) => each.concurrency?.value ?? Infinity);
  const { inputLength, outputLength } = most(
    (each) => (each.inputLength?.value ?? 0) + (each.outputLength?.value ?? 0),
  );
  return { concurrency, inputLength, outputLength };
}
