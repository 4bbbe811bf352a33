import type { Analysis } from "../../project/analysis";
import type { Input, Inputs, Remark } from "../inputs";
import { checkOne } from "../reports/reported";
import { planIfRelevant } from "../upgrade/plan-one";

/** What a command does with each file. Arguments and results pass between threads, so they are plain data. */
const jobs = { check: checkOne, upgrade: planIfRelevant };

type Jobs = typeof jobs;
export type JobName = keyof Jobs;
export type ResultOf<Name extends JobName> = NonNullable<ReturnType<Jobs[Name]>>;

export interface Job<Name extends JobName = JobName> {
  readonly name: Name;
  readonly argument: Parameters<Jobs[Name]>[3];
}

export interface Outcome<Name extends JobName = JobName> {
  readonly index: number;
  /** Absent for a file that cannot be read, or of which there is nothing to say. */
  readonly result: ResultOf<Name> | undefined;
  /** They are held back, so that they come in the order of the files. */
  readonly remarks: readonly Remark[];
}

export function runJob<Name extends JobName>(
  job: Job<Name>,
  inputs: Inputs,
  input: Input,
  index: number,
): Outcome<Name> {
  const run = jobs[job.name] as (inputs: Inputs, input: Input, analysis: Analysis, argument: unknown) => ResultOf<Name>;
  const remarks: Remark[] = [];
  const analysis = inputs.analyze(input, (remark) => remarks.push(remark));
  return { index, result: analysis && run(inputs, input, analysis, job.argument), remarks };
}
