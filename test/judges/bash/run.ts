// npm run judge:bash -- [fixes] [errors] [--scripts N] [--seed S] [--show N] [--cli FILE]
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import fc from "fast-check";
import { faultyProjects, judgeErrors } from "./errors";
import { fixableProjects, judgeFixes } from "./fixes";

const properties = {
  fixes: { projects: fixableProjects, judge: judgeFixes },
  errors: { projects: faultyProjects, judge: judgeErrors },
};
const batchSize = 500;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    scripts: { type: "string", default: "2000" },
    seed: { type: "string", default: "1" },
    show: { type: "string", default: "3" },
    cli: { type: "string", default: "dist/cli.js" },
  },
});

for (const name of positionals.length > 0 ? positionals : Object.keys(properties)) {
  if (!(name in properties)) throw new Error(`The properties are ${Object.keys(properties).join(" and ")}.`);
  const { projects, judge } = properties[name];
  const all = fc.sample(projects, { seed: Number(values.seed), numRuns: Number(values.scripts) });
  const failures: string[] = [];
  const totals: Record<string, number> = {};
  for (let start = 0; start < all.length; start += batchSize) {
    const verdict = judge(all.slice(start, start + batchSize), resolve(values.cli));
    failures.push(...verdict.failures);
    for (const [what, count] of Object.entries<number>(verdict.counts)) totals[what] = (totals[what] ?? 0) + count;
  }
  const shortest = failures.toSorted((a, b) => a.length - b.length).slice(0, Number(values.show));
  for (const failure of shortest) console.log(`${failure}\n`);
  const counts = Object.entries(totals).map(([what, count]) => `${count} ${what}`);
  console.log(`${name}: ${counts.join(", ")}; ${failures.length} failures`);
  if (failures.length > 0 || all.length === 0) process.exitCode = 1;
}
