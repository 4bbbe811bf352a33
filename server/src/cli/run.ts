import { setFlagsFromString } from "node:v8";
import { CommanderError } from "commander";
import { createProgram } from "./program";
import { ExitStatus, UsageError } from "./status";
import { complain, watchStreams } from "./terminal";

function statusAfter(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? ExitStatus.clean : ExitStatus.trouble;
  const message = error instanceof Error ? error.message : String(error);
  complain(error instanceof UsageError ? message : `${message}. This is a bug in LaunchLint.`);
  return ExitStatus.trouble;
}

// A run is short and its work is spread over hundreds of small rules, so inlining costs more to compile than it saves.
if (!process.versions.electron) setFlagsFromString("--no-turbo-inlining");
watchStreams();
// The process is left to end by itself: `process.exit` would cut off output that a pipe has not yet taken.
createProgram()
  .parseAsync()
  .catch((error: unknown) => {
    process.exitCode = statusAfter(error);
  });
