import type { Launch } from "../../server/src/launch/launch";
import { launcherWord } from "../../server/src/launch/word";
import { checkLaunches, launchOf } from "./launches";

/** Variables for a launch that no reader made. */
export function variablesOf(env: Readonly<Record<string, string>> = {}) {
  return Object.entries(env).map(([name, value]) => ({ name: launcherWord(name), value: launcherWord(value) }));
}

/** The launches of one side of a case in constraints.json: its own line first, then its peer's. */
export function launchesOfCase(row, side: "bad" | "good"): Launch[] {
  const isRouter = row.program === "router" || row.role === "router";
  const entry = row.program === "miles" ? "trainer" : isRouter ? "router" : "launch_server";
  const shared = { group: "case", resources: { gpuType: row.gpu ?? "H200" } };
  const own = launchOf(row[side], { ...shared, entry, env: variablesOf(row.env?.[side]) });
  return row.peer ? [own, launchOf(row.peer, shared)] : [own];
}

/** One server launch, from its flags as one string. */
export function serverOf(flags: string, { release = "0.5.18", env = {}, gpu = undefined, ...more } = {}) {
  const words = flags.split(" ");
  const hasModel = flags.includes("--model-path") || flags.includes("--hf-checkpoint");
  const argv = hasModel ? words : ["--model-path", "deepseek-ai/DeepSeek-R1", ...words];
  const written = launchOf(argv, { env: variablesOf(env), resources: { gpuType: gpu }, ...more });
  const { launches, findings } = checkLaunches([written], release);
  return { launch: launches[0], findings };
}
