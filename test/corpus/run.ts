// Checks LaunchLint against a corpus of real recipes: npm run corpus -- DIR [RULE]
// DIR holds expected.jsonl (the argv of each launch) and silent.txt (files that must get nothing).
// With RULE, or a severity, the findings of that kind are listed too. A copy of DIR is also upgraded to the newest release.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { hasPreview, previewOf } from "../../server/src/features/preview";
import { DiskHost } from "../../server/src/host/disk-host";
import { toCorePath } from "../../server/src/host/paths";
import { defaultOptions } from "../../server/src/launch/options";
import type { Analysis } from "../../server/src/project/analysis";
import { Service } from "../../server/src/service";
import { LineIndex } from "../../server/src/text/lines";
import { upgradeMismatches } from "./upgrade";

interface Expected {
  file: string;
  variant: string | null;
  role: string;
  sglang: string | null;
  entry: string;
  argv: string[];
  argv_submitted?: string[];
}

const [given, listed] = process.argv.slice(2);
if (!given || !existsSync(join(given, "expected.jsonl"))) {
  console.error(
    "NO CORPUS WAS CHECKED. Usage: npm run corpus -- DIR [RULE], where DIR holds expected.jsonl and silent.txt.",
  );
  process.exit(2);
}
const folder = resolve(given);
const linesOf = (name: string) => readFileSync(join(folder, name), "utf8").split(/\r?\n/).filter(Boolean);
const expected: Expected[] = linesOf("expected.jsonl").map((line) => JSON.parse(line));
const silent = new Set(linesOf("silent.txt"));
const service = new Service(new DiskHost({ folders: () => [toCorePath(folder)] }), () => defaultOptions);

/** Real mistakes in the public recipes, each explained in docs/accuracy.md: how many errors a rule gives in a file. */
const knownErrors: Record<string, Record<string, number>> = {
  "dp-attention-tp-not-multiple-of-dp": {
    "sgl-cookbook/data/models/generated/v0.5.8/glm5.yaml": 1,
    "sgl-cookbook/data/models/generated/v0.5.8/kimi-k25.yaml": 4,
    "sgl-cookbook/data/models/generated/v0.5.10/kimi-k26.yaml": 4,
    "sgl-cookbook/data/models/src/v0.5.8/glm5.yaml": 1,
    "sgl-cookbook/data/models/src/v0.5.8/kimi-k25.yaml": 1,
    "sgl-cookbook/data/models/src/v0.5.10/kimi-k26.yaml": 1,
  },
  "gpu-count": { "srt-slurm/examples/example-override.yaml": 8 },
};

/** An error of any category that is not known, and a known one that is lost. */
function errorMismatches(file: string, { findings }: Analysis): string[] {
  const errors = findings.filter(({ severity }) => severity === "error");
  return [...new Set([...errors.map(({ rule }) => rule), ...Object.keys(knownErrors)])].flatMap((rule) => {
    const own = errors.filter((error) => error.rule === rule);
    const known = knownErrors[rule]?.[file] ?? 0;
    return own.length === known
      ? []
      : `${file}: ${own.length} errors of ${rule}, not ${known}. ${own[0]?.message ?? ""}`;
  });
}

function mismatchesOf(analysis: Analysis, lines: Expected[]): string[] {
  const servers = analysis.launches.filter((launch) => launch.program === "server" && hasPreview(launch));
  const problems = servers.length === lines.length ? [] : [`${servers.length} launches, not ${lines.length}`];
  for (const line of lines) {
    const fail = (what: string) => problems.push(`${line.variant ?? "-"} ${line.role}: ${what}`);
    const launch = servers.find(
      ({ written }) => written.role === line.role && (written.variant ?? null) === line.variant,
    );
    if (!launch) {
      fail("no such launch");
      continue;
    }
    const { argv, release, command } = previewOf(launch);
    const pinned = release.exact ? `v${release.version}` : null;
    const submitted = launch.words.slice(-(line.argv_submitted ?? []).length).map(({ text }) => text);
    if (!isDeepStrictEqual(argv, line.argv)) fail(`argv is ${argv.join(" ")}`);
    if (line.argv_submitted && !isDeepStrictEqual(submitted, line.argv_submitted))
      fail(`submits ${submitted.join(" ")}`);
    if (!command.includes(`-m ${line.entry} `)) fail(`does not start ${line.entry}`);
    if (pinned !== line.sglang) fail(`the exact release is ${pinned}, not ${line.sglang}`);
  }
  return problems;
}

const files = readdirSync(folder, { recursive: true, encoding: "utf8" })
  .map((name) => name.replaceAll("\\", "/"))
  .filter((name) => /\.ya?ml$/.test(name))
  .sort();
const problems = [...new Set([...expected.map(({ file }) => file), ...silent])]
  .filter((file) => !files.includes(file))
  .map((file) => `${file}: missing`);
if (expected.length === 0) problems.push("expected.jsonl lists no launch, so NO LAUNCH WAS COMPARED.");
const tally = new Map<string, { findings: number; files: Set<string> }>();

for (const file of files) {
  const text = readFileSync(join(folder, file), "utf8");
  const analysis = service.analyze({ path: toCorePath(join(folder, file)), text });
  const lines = expected.filter((line) => line.file === file);
  if (lines.length > 0) problems.push(...mismatchesOf(analysis, lines).map((problem) => `${file}: ${problem}`));
  problems.push(...errorMismatches(file, analysis));
  if (silent.has(file) && analysis.launches.length > 0) problems.push(`${file}: has a launch`);
  for (const { rule, severity, message, place } of analysis.findings) {
    const key = `${rule} ${severity}`;
    const count = tally.get(key) ?? { findings: 0, files: new Set() };
    tally.set(key, { findings: count.findings + 1, files: count.files.add(file) });
    if (silent.has(file) || rule === "internal-error") problems.push(`${file}: ${rule}: ${message}`);
    if (listed === rule || listed === severity) {
      console.log(`${file}:${new LineIndex(text).position(place.start).line}: ${rule}: ${message}`);
    }
  }
}

const row = (rule: string, severity: string, ...figures: (string | number)[]) =>
  console.log(rule.padEnd(48) + severity.padEnd(9) + figures.map((figure) => String(figure).padStart(9)).join(""));
row("rule", "severity", "findings", "files", "share");
for (const [key, count] of [...tally].sort(([, a], [, b]) => b.files.size - a.files.size)) {
  const [rule, severity] = key.split(" ");
  row(rule, severity, count.findings, count.files.size, `${((100 * count.files.size) / files.length).toFixed(1)}%`);
}
problems.push(...upgradeMismatches(folder, files));
for (const problem of problems) console.error(problem);
console.log(
  `${files.length} files, ${expected.length} expected launches, ${silent.size} silent files: ${problems.length} mismatches`,
);
process.exitCode = problems.length > 0 ? 1 : 0;
