import { patternFlags, setV8Flags } from "../host/v8-flags";

/** `crowded` is a short run that has a thread on every core, and `busy` a longer one. */
export type Tuning = "usual" | "short" | "crowded" | "busy";

/**
 * Node 20 has no compiler between its baseline and TurboFan, and optimises hundreds of functions that never repay it.
 * It is made to wait for more bytecodes, and longest where compiling takes a core from the work. Later versions lack the flag.
 */
const interruptBudget: Readonly<Record<Tuning, number>> | undefined = process.versions.v8.startsWith("11.3.")
  ? { usual: 67_584, short: 400_000, crowded: 1_500_000, busy: 900_000 }
  : undefined;

/** What V8 does by default, for programs that run long, with the runs that are faster without it. */
const features: Readonly<Record<string, readonly Tuning[]>> = {
  // The work is spread over hundreds of small functions, which take longer to compile if they are inlined.
  "turbo-inlining": ["short", "crowded", "busy"],
  // What is made for a file dies with it, so nothing is to start in the old generation.
  "allocation-site-pretenuring": ["short", "crowded", "busy"],
  // These two have threads of their own, which would take a core from the work.
  turbofan: interruptBudget ? [] : ["crowded"],
  "parallel-scavenge": ["crowded", "busy"],
};

export function tuneV8(tuning: Tuning): void {
  // Whoever has started Node with flags of their own, such as `--jitless`, has chosen.
  if (/--(?:jitless|lite-mode|no-opt)/.test(`${process.execArgv} ${process.env.NODE_OPTIONS}`)) return;
  const flags = Object.entries(features).map(([name, offIn]) =>
    offIn.includes(tuning) ? `--no-${name}` : `--${name}`,
  );
  if (interruptBudget) flags.push(`--interrupt-budget=${interruptBudget[tuning]}`);
  flags.push(tuning === "usual" ? patternFlags.usual : patternFlags.compiledOnce);
  setV8Flags(flags.join(" "));
}
