// On a checkout of SGLang, by CPU time, which other work on the machine changes little.
import { join } from "node:path";
import { type Bench, bundled, inTurns, median, type Row, ratioRow, root, timed } from "./measure";

export function page({ sglang }: Bench): Row[] {
  const measure = "An edit of `deepseek-v4.jsx`, to one of a script with the same launches";
  if (!sglang) return [{ measure, target: "≤ 3×", figure: "not measured without `--sglang`" }];
  const file = join(sglang, "docs/src/snippets/configs/deepseek-ai/deepseek-v4.jsx");
  const { launches, rounds } = JSON.parse(timed(process.execPath, [bundled("page-edits"), file]).stdout);
  const [own, script] = [0, 1].map((side) => median(rounds.map((round) => round[side])));
  return [ratioRow(`${measure} (${launches})`, 3, own, script)];
}

/** Bash's `times` ends with the user and system time of its children, with all their threads. */
function cpuTime(build: string, args: readonly string[]): number {
  const command = '"$@" > /dev/null; (( $? < 2 )) && times';
  const { stdout } = timed("bash", ["-c", command, "bash", process.execPath, join(build, "dist/cli.js"), ...args]);
  const times = [...stdout.matchAll(/(\d+)m(\d+)[.,](\d+)s/g)].slice(-2);
  return times.reduce((sum, [, minutes, seconds, ms]) => sum + (+minutes * 60 + +seconds) * 1000 + +ms, 0);
}

export async function checkout({ sglang, otherBuild }: Bench): Promise<Row[]> {
  const measure = "`check` on SGLang's `python/` and `docs/`, to the other build";
  if (!sglang || !otherBuild)
    return [{ measure, target: "≤ 1.5×", figure: "not measured without `--sglang` and `--other-build`" }];
  const args = ["check", join(sglang, "python"), join(sglang, "docs")];
  const [own, other] = await inTurns(3, [() => cpuTime(root, args), () => cpuTime(otherBuild, args)]);
  return [ratioRow(measure, 1.5, own, other)];
}
