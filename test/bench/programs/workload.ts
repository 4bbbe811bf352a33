// Analyses one workload at one scale. Prints the peak memory of the first pass, and the best time of the later ones.
import { defaultOptions } from "../../../server/src/launch/options";
import { analyze } from "../../../server/src/project/analysis";
import { memoryHost } from "../../../server/src/project/memory-host";
import { ownFaults } from "../../../server/src/rules/own-faults";
import { workloads } from "../inputs";

const scale = Number(process.argv[3]);
const files = workloads[process.argv[2]](scale);
const host = memoryHost("/bench", {});

let passesMade = 0;

function pass(): number {
  // Guesses for unknown flags are remembered, which would favour the small scale, so each pass has new names.
  const prefix = `option${passesMade++}-`;
  const renamed = files.map(([name, text]) => [name, text.replaceAll("option-", prefix)]);
  const start = performance.now();
  for (const [name, text] of renamed) {
    const { launches, findings } = analyze({ path: `/bench/${name}`, text }, defaultOptions, host);
    const fault = findings.find(({ rule }) => rule in ownFaults);
    if (fault || launches.length === 0) throw new Error(`${name} was not read in full: ${fault?.message}`);
  }
  return performance.now() - start;
}

pass();
const memory = process.resourceUsage().maxRSS * 1024;
// Both scales do the same work in all, so that V8 has optimised as much for either.
const passes = Array.from({ length: 50 / scale }, pass);
const batches = Array.from({ length: 5 }, (_, index) => passes.slice((index * 10) / scale, ((index + 1) * 10) / scale));
const time = Math.min(...batches.map((batch) => batch.reduce((sum, each) => sum + each) / batch.length));
console.log(JSON.stringify({ time, memory }));
