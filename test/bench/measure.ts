import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { buildSync } from "esbuild";

export const root = join(__dirname, "../..");
export const cache = join(root, ".cache/bench");

/** What the benchmarks of one run share. */
export interface Bench {
  /** A temporary workspace folder. */
  readonly folder: string;
  /** Real recipes, or generated ones. */
  readonly corpus: string;
  readonly masterConfig: string;
  readonly scripts: readonly string[];
  /** A checkout of SGLang. */
  readonly sglang?: string;
  /** A built copy of another commit. */
  readonly otherBuild?: string;
  readonly withPeers: boolean;
}

export interface Row {
  readonly measure: string;
  readonly target?: string;
  readonly figure: string;
  /** Absent where there is no target, or no figure. */
  readonly holds?: boolean;
}

/** Node reads extra certificates at every start, which would add the same time to both sides of a ratio. */
export const { NODE_EXTRA_CA_CERTS: _, ...environment } = process.env;

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
}

export const median = (values: readonly number[]) => percentile(values, 0.5);
export const ms = (time: number) => `${time < 100 ? time.toPrecision(2) : Math.round(time).toLocaleString("en")} ms`;
export const mb = (bytes: number) => `${Math.round(bytes / 2 ** 20)} MB`;
export const times = (ratio: number) => `${ratio.toFixed(ratio < 10 ? 2 : 1)}×`;

export function ratioOf(ours: number, theirs: number, unit = ms): string {
  return `${times(ours / theirs)} (${unit(ours)}, ${unit(theirs)})`;
}

export function ratioRow(measure: string, most: number, ours: number, theirs: number, unit = ms): Row {
  return { measure, target: `≤ ${most}×`, figure: ratioOf(ours, theirs, unit), holds: ours <= most * theirs };
}

export function timeRow(measure: string, most: number, time: number): Row {
  return { measure, target: `≤ ${most} ms`, figure: ms(time), holds: time <= most };
}

/** The median of each measurement. They take turns, so that a change in the machine's load reaches all of them. */
export async function inTurns(rounds: number, measurements: (() => number | Promise<number>)[]): Promise<number[]> {
  const results = measurements.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, measurement] of measurements.entries()) results[index].push(await measurement());
  }
  return results.map(median);
}

/** Runs a whole process. Status 1 is how a linter says that it has findings. */
export function timed(program: string, args: readonly string[], variables = {}): { time: number; stdout: string } {
  const start = performance.now();
  const options = { cwd: root, env: { ...environment, ...variables }, encoding: "utf8", maxBuffer: 2 ** 30 } as const;
  const { status, stdout, stderr, error } = spawnSync(program, args, options);
  const time = performance.now() - start;
  if (status !== 0 && !(status === 1 && stdout)) throw new Error(`${program} ${args[0]} failed: ${error ?? stderr}`);
  return { time, stdout };
}

/** Bundles one of programs/ as the product is bundled, and gives the path of the result. */
export function bundled(name: string): string {
  const outfile = join(cache, `${name}.js`);
  const entryPoints = [join(__dirname, "programs", `${name}.ts`)];
  buildSync({ entryPoints, outfile, bundle: true, minify: true, platform: "node", mainFields: ["module", "main"] });
  return outfile;
}
