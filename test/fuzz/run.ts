// npm run fuzz -- [--cases N] [--seed S] [--case INDEX] [--jobs J] [DIR…]
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { describeFailures, fuzz, kindOf, type Outcome } from "./fuzz";
import { loadSeeds } from "./seeds";

const batchSize = 2000;

function work(): void {
  const { seeds, seed, first, end, job, jobs } = workerData;
  for (let start = first + job * batchSize; start < end; start += jobs * batchSize) {
    parentPort.postMessage(fuzz(seeds, seed, start, Math.min(start + batchSize, end)));
  }
}

async function main(): Promise<void> {
  const text = { type: "string" } as const;
  const options = { cases: text, seed: text, case: text, jobs: text };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const number = (name: keyof typeof options, otherwise: number) => {
    if (values[name] !== undefined && !/^\d+$/.test(values[name])) throw new Error(`--${name} takes a whole number.`);
    return Number(values[name] ?? otherwise);
  };
  const [seed, first, jobs] = [number("seed", 1), number("case", 0), number("jobs", availableParallelism()) || 1];
  const end = first + number("cases", values.case ? 1 : 10_000);
  const seeds = loadSeeds("test", positionals);
  console.log(
    `Seed ${seed}: ${seeds.own.length} examples, ${seeds.words.length} launches, ${seeds.real.length} real files`,
  );
  const total: Outcome = { failures: [], counts: {} };
  const add = ({ failures, counts }: Outcome) => {
    const known = new Set(total.failures.map(kindOf));
    for (const description of describeFailures(failures.filter((each) => !known.has(kindOf(each)))))
      console.log(description);
    total.failures.push(...failures);
    for (const [what, count] of Object.entries(counts)) total.counts[what] = (total.counts[what] ?? 0) + count;
    console.error(`${total.counts.cases} cases, ${total.failures.length} failures, ${Math.round(process.uptime())} s`);
  };
  const start = (job: number) =>
    new Promise((resolve, reject) => {
      const worker = new Worker(process.argv[1], { workerData: { seeds, seed, first, end, job, jobs } });
      worker.on("message", add).on("error", reject).on("exit", resolve);
    });
  await Promise.all(Array.from({ length: jobs }, (_, job) => start(job)));
  for (const failure of total.failures) console.log(`--case ${failure.index}: ${kindOf(failure)}`);
  for (const [what, count] of Object.entries(total.counts).sort()) console.log(`${String(count).padStart(8)} ${what}`);
  const { user, system } = process.cpuUsage();
  console.log(
    `${total.failures.length} failures, after ${Math.round((user + system) / 1e6)} s of CPU besides the judges`,
  );
  process.exitCode = total.failures.length > 0 ? 1 : 0;
}

if (isMainThread) main();
else work();
