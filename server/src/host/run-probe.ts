import { type ChildProcess, spawn } from "node:child_process";
import { probe } from "../../../schemas/generated/probe.js";
import type { Inspection } from "../catalog/inspection";
import { reasonOf } from "./text-file";

/** How to start a Python that reads its program from standard input: a program and its arguments, or a shell command. */
export type Interpreter = { readonly argv: readonly [string, ...string[]] } | { readonly shell: string };

/** The message is a sentence for the user. `log` is the end of what the process wrote. */
export class ProbeFailure extends Error {
  constructor(
    message: string,
    readonly log: readonly string[] = [],
  ) {
    super(message);
  }
}

interface Outcome {
  readonly output: string;
  readonly log: string;
  readonly status: number | NodeJS.Signals | null;
  /** Why we ended it, if we did. */
  readonly stopped?: string;
}

const mark = "launchlint-probe:";
const keptCharacters = 16_000_000;
const graceMilliseconds = 2000;
const interruptions = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const onWindows = process.platform === "win32";

/** Sends the probe to an interpreter and gives its answer. Throws `ProbeFailure`, once the process has ended. */
export async function runProbe(interpreter: Interpreter, timeoutSeconds: number): Promise<Inspection> {
  const { output, log, status, stopped } = await run(interpreter, timeoutSeconds);
  const tail = log
    .split(/\r?\n/)
    .filter((line) => line.trim() !== "")
    .slice(-12)
    .map((line) => line.slice(0, 400));
  if (stopped) throw new ProbeFailure(stopped, tail);
  const answer = answerIn(output);
  if (answer && "error" in answer) throw new ProbeFailure(answer.error, tail);
  if (answer) return answer;
  if (output.includes(mark)) throw new ProbeFailure("The probe's answer arrived damaged.", tail);
  throw new ProbeFailure(
    status === 0
      ? "The command ended without running the probe. It must hand standard input to Python, as `docker run -i` does."
      : `The command ended with ${typeof status === "number" ? "status" : "signal"} ${status} before the probe answered.`,
    tail,
  );
}

/** Banners, logs and a launcher's line prefixes may surround the answer. */
function answerIn(output: string): Inspection | { readonly error: string } | undefined {
  const line = output.split("\n").findLast((each) => each.includes(`${mark}{`)) ?? "";
  try {
    const answer = JSON.parse(line.slice(line.indexOf(mark) + mark.length));
    const isWhole = Array.isArray(answer.server?.flags) && answer.variables && Array.isArray(answer.gaps);
    return typeof answer.error === "string" || isWhole ? answer : undefined;
  } catch {
    return undefined;
  }
}

function run(interpreter: Interpreter, timeoutSeconds: number): Promise<Outcome> {
  // In a process group of its own, the command can be ended together with all that it started.
  const options = { detached: !onWindows, windowsHide: true };
  const child =
    "shell" in interpreter
      ? spawn(interpreter.shell, { ...options, shell: true })
      : spawn(interpreter.argv[0], interpreter.argv.slice(1), options);
  return new Promise((resolve, reject) => {
    let output = "";
    let log = "";
    let stopped: string | undefined;
    let lastResort: NodeJS.Timeout | undefined;
    const release = (): void => {
      end(child, "SIGKILL");
      // A process that has left the group may still hold the pipes.
      child.stdout.destroy();
      child.stderr.destroy();
    };
    const stop = (reason: string): void => {
      stopped ??= reason;
      end(child, "SIGTERM");
      lastResort ??= setTimeout(release, graceMilliseconds);
    };
    const interrupt = (): void => stop("The import was interrupted.");
    const late = `There was no answer within ${timeoutSeconds} s. To pull an image or wait in a queue, raise --timeout.`;
    const deadline = setTimeout(() => stop(late), Math.min(timeoutSeconds * 1000, 2 ** 31 - 1));
    const finish = (): void => {
      clearTimeout(deadline);
      clearTimeout(lastResort);
      for (const signal of interruptions) process.off(signal, interrupt);
    };
    for (const signal of interruptions) process.on(signal, interrupt);
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      output += text;
      if (output.length > 2 * keptCharacters) output = output.slice(-keptCharacters);
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      log = (log + text).slice(-20_000);
    });
    child.on("error", (error) => {
      finish();
      reject(new ProbeFailure(`Cannot run ${child.spawnfile}: ${reasonOf(error)}.`));
    });
    child.on("exit", () => {
      clearTimeout(deadline);
      lastResort ??= setTimeout(release, graceMilliseconds);
    });
    child.on("close", (code, signal) => {
      finish();
      if (stopped) end(child, "SIGKILL");
      resolve({ output, log, status: code ?? signal, stopped });
    });
    // A command that never reads its input closes the pipe, and its status then tells more than this error.
    child.stdin.on("error", () => {}).end(probe);
  });
}

function end({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  if (pid === undefined) return;
  try {
    if (onWindows) spawn("taskkill", ["/pid", String(pid), "/t", "/f"], { stdio: "ignore" }).on("error", () => {});
    else process.kill(-pid, signal);
  } catch {
    // It has ended already.
  }
}
