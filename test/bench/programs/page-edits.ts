// Edits a cookbook page, and a script of the same launches, in turns. Prints the CPU time of an edit of each.
import { readFileSync } from "node:fs";
import { hasPreview, previewOf } from "../../../server/src/features/preview";
import { defaultOptions } from "../../../server/src/launch/options";
import { memoryHost } from "../../../server/src/project/memory-host";
import { Service } from "../../../server/src/service";
import { shellQuote } from "../../../server/src/text/shell-quote";

const service = new Service(memoryHost("/bench", {}), () => defaultOptions);
const page = { path: "/bench/page.jsx", text: readFileSync(process.argv[2], "utf8") };
const previews = service.analyze(page).launches.filter(hasPreview).map(previewOf);
const commands = previews.map(({ env, argv, release }) => {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${shellQuote(value)}`);
  return `# launchlint: sglang=${release.version}\n${[...variables, "sglang serve", ...argv.map(shellQuote)].join(" ")}\n`;
});
const script = { path: "/bench/serve.sh", text: `set -u\n${commands.join("").replaceAll(" --", " \\\n  --")}` };

function cpuTime({ path, text }: typeof page, round: number): number {
  const before = process.cpuUsage();
  const { launches } = service.analyze({ path, text: text.replace(/--tp(?:-size)? \d/, `$&${round}`) });
  const { user, system } = process.cpuUsage(before);
  if (launches.length === 0 || launches.length !== previews.length) throw new Error(`${path} lacks launches.`);
  return (user + system) / 1000;
}

const rounds = Array.from({ length: 40 }, (_, round) => [cpuTime(page, round), cpuTime(script, round)]);
console.log(JSON.stringify({ launches: previews.length, rounds: rounds.slice(10) }));
