import { spawnSync } from "node:child_process";

/** Runs a program quietly and returns what it printed. If it fails, so does this script, with all of its output. */
export function run(program, args, cwd, expectedStatus = 0) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, encoding: "utf8" });
  if (status === expectedStatus) return stdout;
  console.error(error?.message ?? stdout + stderr);
  console.error(`${[program, ...args].join(" ")} ended with status ${status}, not ${expectedStatus}.`);
  process.exit(1);
}
