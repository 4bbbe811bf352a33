// npm run limits [-- PATTERN]: each case through the built command, within 1 GB and 10 s of CPU.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { inTemporaryFolder } from "../fuzz/judges";
import { limitCases } from "./cases";

const cli = join(import.meta.dirname, "../../dist/cli.js");
const wanted = new RegExp(process.argv[2] ?? "");
const mostMegabytes = 1024;
const refusalSeconds = 2;
const reportUsage = `process.on("exit", () => require("node:fs").writeSync(3, JSON.stringify(process.resourceUsage())));`;

let failures = 0;
for (const [name, { file, text, outcome, args = [] }] of Object.entries(limitCases)) {
  if (!wanted.test(name)) continue;
  const { stdout, stderr, output } = inTemporaryFolder((cwd) => {
    writeFileSync(join(cwd, file), text());
    writeFileSync(join(cwd, "usage.cjs"), reportUsage);
    const command = [
      process.execPath,
      `--max-old-space-size=${mostMegabytes}`,
      "-r",
      "./usage.cjs",
      cli,
      "check",
      ...args,
      file,
    ];
    const stdio = ["ignore", "pipe", "pipe", "pipe"] as const;
    return spawnSync("bash", ["--norc", "-c", 'ulimit -c 0 -t 10; exec "$@"', "-", ...command], {
      cwd,
      stdio: [...stdio],
      encoding: "utf8",
      maxBuffer: 2 ** 29,
    });
  });
  const usage = JSON.parse(output[3] || "{}");
  const [seconds, megabytes] = [(usage.userCPUTime + usage.systemCPUTime) / 1e6, usage.maxRSS / 1024];
  const fault = /\[internal-error\]: (.*)/.exec(stdout)?.[1];
  const refusal = /\[limit-exceeded\]: (.*), which/.exec(stdout)?.[1];
  const problem = [
    !output[3] && "stopped at the cap",
    fault,
    !outcome.test(stdout + stderr) && `unexpected: ${refusal ?? (stdout + stderr).slice(0, 100).trim()}`,
    megabytes > mostMegabytes && "too much memory",
    refusal && seconds > refusalSeconds && `slow to refuse: ${refusal}`,
  ].find(Boolean);
  if (problem) failures++;
  const figures = `${seconds.toFixed(1).padStart(5)} s ${megabytes.toFixed(0).padStart(5)} MB`;
  console.log(`${name.padEnd(38)}${figures}  ${problem ? `FAILED, ${problem}` : (refusal ?? "checked")}`);
}
process.exitCode = failures > 0 ? 1 : 0;
