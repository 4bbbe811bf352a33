import type { MessagePort } from "node:worker_threads";
import { type Input, Inputs, type InputsState } from "../inputs";
import { type Tuning, tuneV8 } from "../v8-tuning";
import { Claims } from "./claims";
import { type Job, runJob } from "./jobs";

/** All that a further thread is given. */
export interface Assignment {
  readonly job: Job;
  readonly inputs: InputsState;
  readonly found: readonly Input[];
  readonly claims: SharedArrayBuffer;
  /** Counts the threads that have loaded their code. */
  readonly started: Int32Array;
  /** For the last of them to apply. */
  readonly tuning: Tuning;
  readonly thread: number;
  readonly threads: number;
}

export function runWorker(assignment: Assignment, port: MessagePort): void {
  const { job, found, started, thread, threads } = assignment;
  if (Atomics.add(started, 0, 1) + 1 === threads) tuneV8(assignment.tuning);
  const inputs = new Inputs(...assignment.inputs);
  for (const index of new Claims(assignment.claims).take(thread, threads)) {
    const input = found[index];
    if (input) port.postMessage(runJob(job, inputs, input, index));
  }
}
