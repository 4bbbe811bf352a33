// Compares our reading of Compose files with `docker-compose config`, which needs no engine.
// Usage: npm run judge:compose -- [COUNT [SEED]]. DOCKER_COMPOSE names the program if it is not on the PATH.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { defaultOptions } from "../../server/src/launch/options";
import { memoryHost } from "../../server/src/project/memory-host";
import { Service } from "../../server/src/service";
import { isUnknown } from "../../server/src/text/source";
import { generated, type Project, written } from "./compose-files";

const program = process.env.DOCKER_COMPOSE ?? "docker-compose";
const [count = 500, seed = 1] = process.argv.slice(2).map(Number);

interface Configured {
  readonly entrypoint?: string[] | null;
  readonly command?: string[] | null;
  readonly environment?: Record<string, string>;
}

/** The service, or Compose's complaint. */
function theirs(project: Project): Configured | string {
  const cwd = mkdtempSync(join(tmpdir(), "compose-judge-"));
  try {
    for (const [name, text] of Object.entries(project)) writeFileSync(join(cwd, name), text);
    const env = { PATH: process.env.PATH, HOME: cwd };
    const run = spawnSync(program, ["-p", "judge", "config", "--format", "json"], { cwd, env, encoding: "utf8" });
    // Its output is a Compose file again, with dollar signs doubled.
    return run.status === 0 ? JSON.parse(run.stdout.replaceAll("$$", () => "$")).services.s : run.stderr;
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

type Verdict = "same" | "doubted" | "refused by both" | "invalid" | { ours: unknown; theirs: unknown };

function judge(project: Project): Verdict {
  const service = new Service(memoryHost("/project", project), () => defaultOptions);
  const { launches, findings } = service.analyze({
    path: "/project/compose.yaml",
    text: project["compose.yaml"] ?? "",
  });
  const real = theirs(project);
  const refuses = findings.some(({ rule }) => rule === "unquoted-item");
  if (refuses !== (typeof real === "string" && real.includes("must be a string")))
    return { ours: { refuses }, theirs: real };
  if (typeof real === "string") return refuses ? "refused by both" : "invalid";
  const launch = launches.at(-1)?.written;
  if (!launch) return { ours: "no launch", theirs: real };
  const env = launch.env ?? [];
  if (launch.unfollowed || [...launch.words, ...env.map(({ value }) => value)].some(isUnknown)) return "doubted";
  const ours = {
    argv: [...launch.command, ...launch.words.map(({ text }) => text)],
    env: Object.fromEntries(env.map(({ name, value }) => [name.text, value.text])),
  };
  const wanted = { argv: [...(real.entrypoint ?? []), ...(real.command ?? [])], env: real.environment ?? {} };
  return isDeepStrictEqual(ours, wanted) ? "same" : { ours, theirs: wanted };
}

if (spawnSync(program, ["version"]).status !== 0) {
  console.error(
    `Nothing was compared: ${program} does not run. Install it (conda-forge has docker-compose), or set DOCKER_COMPOSE.`,
  );
  process.exit(2);
}
if (!Number.isInteger(count) || count < 0 || !Number.isInteger(seed)) {
  console.error("Usage: npm run judge:compose -- [COUNT [SEED]]");
  process.exit(2);
}
const tally = { same: 0, doubted: 0, "refused by both": 0, invalid: 0, different: 0 };
const projects = [...written, ...generated(count, seed)];
for (const project of projects) {
  const verdict = judge(project);
  tally[typeof verdict === "string" ? verdict : "different"]++;
  if (typeof verdict !== "string") console.log(JSON.stringify({ project, ...verdict }));
}
console.log(
  Object.entries(tally)
    .map(([name, number]) => `${number} ${name}`)
    .join(", "),
);
// Doubting everything must not pass.
const isThin = tally.same < projects.length / 4;
if (isThin) console.error("Fewer than a quarter of the files were read in full.");
process.exit(tally.different > 0 || isThin ? 1 : 0);
