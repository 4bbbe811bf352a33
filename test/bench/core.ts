// The core, measured inside a process, where start-up hides nothing.
import { Session } from "node:inspector/promises";
import { defaultOptions } from "../../server/src/launch/options";
import { analyze } from "../../server/src/project/analysis";
import { memoryHost } from "../../server/src/project/memory-host";
import { allRules } from "../../server/src/rules/registry";
import { type Bench, bundled, inTurns, mb, median, type Row, ratioRow, timed, timeRow } from "./measure";

const outputOf = (...args: string[]) => JSON.parse(timed(process.execPath, args).stdout);

export async function rules({ corpus }: Bench): Promise<Row[]> {
  const program = bundled("rules");
  const perLaunch = ({ time, launches }) => time / launches;
  const [time] = await inTurns(3, [() => perLaunch(outputOf(program, corpus))]);
  return [timeRow(`All ${allRules.length} rules, for a launch of the corpus`, 1, time)];
}

export function scaling(): Row[] {
  const program = bundled("workload");
  return ["files", "launches", "flags"].flatMap((name) => {
    // The scales take turns, so that a change in the machine's load reaches both.
    const rounds = [1, 2, 3].map(() => ["1", "10"].map((scale) => outputOf(program, name, scale)));
    const medianOf = (figure: string, scale: number) => median(rounds.map((round) => round[scale][figure]));
    return [
      ratioRow(`10× the ${name}: time`, 12, medianOf("time", 1), medianOf("time", 0)),
      ratioRow(`10× the ${name}: peak memory`, 10, medianOf("memory", 1), medianOf("memory", 0), mb),
    ];
  });
}

const unrelatedFiles = {
  "deploy.sh": "#!/bin/bash\nfor port in 80 443; do\n  python3 -m http.server --bind localhost $port\ndone\n",
  "compose.yaml": "services:\n  web:\n    image: acme/web\n    command: serve --port 80\n",
  "README.md": "# Web\n\n```sh\npython3 -m http.server\n```\n",
  Dockerfile: "FROM acme/web\nCMD serve --port 80\n",
  "main.py": 'import subprocess\nsubprocess.run(["serve", "--port", "80"])\n',
};

/** V8 counts the calls. The same files with a directive show that the count would notice a parse. */
export async function unrelated(): Promise<Row[]> {
  const inspector = new Session();
  inspector.connect();
  await inspector.post("Profiler.enable");
  await inspector.post("Profiler.startPreciseCoverage", { callCount: true });
  const parsedWith = async (suffix: string) => {
    let parsed = 0;
    for (const [name, text] of Object.entries(unrelatedFiles)) {
      analyze({ path: `/bench/${name}`, text: text + suffix }, defaultOptions, memoryHost("/bench", {}));
      const { result } = await inspector.post("Profiler.takePreciseCoverage");
      const parsers = result.filter(({ url }) => /\/syntax\/|node_modules\/(?:yaml|unbash|@lezer)\//.test(url));
      if (parsers.some(({ functions }) => functions.some(({ ranges }) => ranges[0].count > 0))) parsed++;
    }
    return parsed;
  };
  const [plain, marked] = [await parsedWith(""), await parsedWith("# launchlint: sglang=0.5.14\n")];
  await inspector.post("Profiler.stopPreciseCoverage");
  inspector.disconnect();
  const all = Object.keys(unrelatedFiles).length;
  const figure = `${plain} of ${all} (${marked} once they name SGLang)`;
  return [{ measure: "Unrelated files that are parsed", target: "none", figure, holds: plain === 0 && marked === all }];
}
