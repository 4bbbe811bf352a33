import { parentPort, workerData } from "node:worker_threads";
import { CommanderError } from "commander";
import { createProgram, withDashedFiles } from "./program";
import { ExitStatus, UsageError } from "./status";
import { complain, watchStreams } from "./terminal";
import { runWorker } from "./threads/helper";
import { tuneV8 } from "./v8-tuning";

function statusAfter(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? ExitStatus.clean : ExitStatus.trouble;
  const message = error instanceof Error ? error.message : String(error);
  complain(error instanceof UsageError ? message : `${message}. This is a bug in LaunchLint.`);
  return ExitStatus.trouble;
}

function runProgram(): void {
  tuneV8("short");
  process.on("exit", () => tuneV8("usual"));
  watchStreams();
  // The process is left to end by itself: `process.exit` would cut off output that a pipe has not yet taken.
  createProgram()
    .parseAsync(withDashedFiles(process.argv))
    .catch((error: unknown) => {
      process.exitCode = statusAfter(error);
    });
}

if (parentPort) runWorker(workerData, parentPort);
else runProgram();
