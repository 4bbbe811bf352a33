// Upgrades a corpus in memory, and gives each upgraded launch to the real parser of the target release.
// See docs/accuracy.md.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Command } from "commander";
import { hasPreview } from "../../server/src/features/preview";
import { DiskHost } from "../../server/src/host/disk-host";
import { toCorePath } from "../../server/src/host/paths";
import type { BoundLaunch } from "../../server/src/launch/bound-launch";
import { defaultOptions } from "../../server/src/launch/options";
import { Service } from "../../server/src/service";
import { isUnknown } from "../../server/src/text/source";

const command = new Command("npm run judge:parser --")
  .argument("<corpus>", "a folder of launch files, which is not changed")
  .argument("<checkout>", "SGLang's repository, at the tag to upgrade to")
  .option("--python <program>", "Python 3.10 or later", "python3")
  .parse();
const [folder, checkout] = command.args.map((path) => resolve(path));
const tools = join(__dirname, "../../schemas/tools");

function stop(message: string): never {
  console.error(message);
  process.exit(2);
}

const tag = spawnSync("git", ["-C", checkout, "describe", "--tags", "--exact-match", "--match", "v*"]);
if (tag.status !== 0) stop(`${checkout} is not a checkout of a release's tag.`);
const version = tag.stdout.toString().trim().slice(1);

/** What SGLang's parser gets, less the flags whose values only a run would tell, and those that Dynamo takes first. */
function argvOf({ words, binding, written }: BoundLaunch): string[] {
  const skipped = binding.uses.filter(({ option, values }) => option.owner !== "server" || values.some(isUnknown));
  const dropped = new Set(skipped.flatMap(({ word, values }) => [word, ...values]));
  const argv = words.filter((word) => !dropped.has(word) && !isUnknown(word)).map(({ text }) => text);
  const takesBareModel = written.entry === "serve" && argv.length > 0 && !argv[0].startsWith("-");
  return ["--model-path", ...(takesBareModel ? [] : ["model"]), ...argv];
}

/** The parser's complaint about each, or null. */
function parse(argvs: string[][]): (string | null)[] {
  const scratch = mkdtempSync(join(tmpdir(), "launchlint-parser-"));
  const [launches, verdicts] = [join(scratch, "launches.json"), join(scratch, "verdicts.json")];
  process.on("exit", () => rmSync(scratch, { recursive: true }));
  writeFileSync(launches, JSON.stringify(argvs));
  const words = ["-B", "-S", join(tools, "stub_imports.py"), checkout, join(tools, "probe.py"), launches, verdicts];
  const run = spawnSync(command.opts().python, words, { input: readFileSync(join(__dirname, "parse_launches.py")) });
  if (run.status !== 0) stop(`The parser could not be loaded: ${run.error?.message ?? run.stderr}`);
  return JSON.parse(readFileSync(verdicts, "utf8"));
}

const disk = new DiskHost({ folders: () => [toCorePath(folder)] });
const service = new Service(disk, () => defaultOptions);

/** Reads the texts that an upgrade would write, at its release. */
function serviceAfter(texts: ReadonlyMap<string, string>): Service {
  const host = Object.assign(Object.create(disk), { read: (path, root) => texts.get(path) ?? disk.read(path, root) });
  return new Service(host, () => ({ ...defaultOptions, forcedRelease: version }));
}

const servers = (launches: readonly BoundLaunch[]) =>
  launches.filter((launch) => launch.program === "server" && hasPreview(launch));

const before: string[][] = [];
const after: { file: string; argv: string[] }[] = [];
const files = { upgraded: 0, unchanged: 0, leftAlone: 0 };
for (const file of readdirSync(folder, { recursive: true, encoding: "utf8" }).sort()) {
  if (!/\.(?:ya?ml|sh|sbatch|slurm)$/.test(file)) continue;
  const document = { path: toCorePath(join(folder, file)), text: readFileSync(join(folder, file), "utf8") };
  const analysis = service.analyze(document);
  if (servers(analysis.launches).length === 0) continue;
  const { texts, obstacles, atTarget } = service.planUpgrade(analysis, { version, assumeUpgraded: true });
  const outcome = obstacles.length > 0 ? "leftAlone" : texts.size > 0 ? "upgraded" : "unchanged";
  files[outcome]++;
  if (outcome !== "upgraded") continue;
  const { launches } = serviceAfter(texts).analyze({ ...document, text: texts.get(document.path) ?? document.text });
  before.push(...servers(atTarget.launches).map(argvOf));
  after.push(...servers(launches).map((launch) => ({ file, argv: argvOf(launch) })));
}

const canary = ["--model-path", "model", "--tp-size", "eight"];
const [onCanary, ...verdicts] = parse([canary, ...after.map(({ argv }) => argv), ...before]);
if (!onCanary) stop(`The parser takes ${canary.join(" ")}, so it cannot judge.`);
const refusals = after.flatMap(({ file }, index) => (verdicts[index] ? [`${file}: ${verdicts[index]}`] : []));
for (const refusal of new Set(refusals)) console.error(refusal);
console.log(`${files.upgraded} files upgraded, ${files.unchanged} need no change, ${files.leftAlone} left alone.`);
console.log(
  `SGLang ${version} refuses ${refusals.length} of ${after.length} upgraded launches, ` +
    `and ${verdicts.slice(after.length).filter(Boolean).length} of the ${before.length} as they were.`,
);
if (after.length === 0) console.error("No launch was tried.");
process.exitCode = refusals.length > 0 || after.length === 0 || after.length !== before.length ? 1 : 0;
