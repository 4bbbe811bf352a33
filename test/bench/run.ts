// Measures LaunchLint and its peers in one run, and prints the table of docs/performance.md.
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { availableParallelism, cpus, loadavg, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { Argument, program } from "commander";
import { checkout, page } from "./checkout";
import { check, scripts, upgrade, vsix } from "./commands";
import { rules, scaling, unrelated } from "./core";
import { edits, master, memory, requests, start } from "./editor";
import { masterConfig, write, writeCorpus, writeScripts } from "./inputs";
import { type Bench, type Row, root } from "./measure";

const benchmarks: Record<string, (bench: Bench) => Row[] | Promise<Row[]>> = {
  ...{ start, edits, requests, master, memory },
  ...{ check, upgrade, scripts, rules, scaling, unrelated, vsix },
  ...{ page, checkout },
};

interface Options {
  corpus?: string;
  scripts?: string;
  sglang?: string;
  otherBuild?: string;
  peers: boolean;
}

function existing(path: string): string {
  return existsSync(path) ? realpathSync(path) : program.error(`${path} does not exist.`);
}

/** The shell scripts with a launch that the corpus lists, in checkouts that are named after their repositories. */
function listedScripts(corpus: string, checkouts: string): string[] {
  const lines = readFileSync(existing(join(corpus, "scripts.tsv")), "utf8").split(/\r?\n/);
  return lines
    .map((line) => line.split("\t"))
    .filter(([, , path, launches]) => path?.endsWith(".sh") && Number(launches) > 0)
    .map(([repository, , path]) => existing(join(checkouts, basename(repository), path)));
}

function prepare(folder: string, options: Options): { bench: Bench; inputs: string } {
  const beside = join(root, "../shared/corpus");
  const given = options.corpus ?? (existsSync(beside) ? beside : "generated");
  const corpus = given === "generated" ? writeCorpus(join(folder, "corpus")) : existing(given);
  const realMaster = join(corpus, "InferenceX/configs/nvidia-master.yaml");
  const bench = {
    folder,
    corpus,
    masterConfig: existsSync(realMaster) ? realMaster : write(join(folder, "configs/master.yaml"), masterConfig()),
    scripts: options.scripts ? listedScripts(corpus, options.scripts) : writeScripts(join(folder, "scripts")),
    sglang: options.sglang && existing(options.sglang),
    otherBuild: options.otherBuild && existing(options.otherBuild),
    withPeers: options.peers,
  };
  const kind = (isReal: unknown) => (isReal ? "real" : "generated");
  return { bench, inputs: `${kind(given !== "generated")} corpus, ${kind(options.scripts)} scripts` };
}

async function run(names: string[], options: Options): Promise<void> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "launchlint-bench-")));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  const { bench, inputs } = prepare(folder, options);
  const machine = `${cpus()[0]?.model.trim()}, ${availableParallelism()} cores, ${process.platform}`;
  console.log(`${machine}, Node ${process.versions.node}; load ${loadavg()[0].toFixed(1)} at the start; ${inputs}.\n`);
  console.log("| Measure | Target | Figure | Result |\n| --- | --- | --- | --- |");
  for (const name of names.length > 0 ? names : Object.keys(benchmarks)) {
    for (const { measure, target = "", figure, holds } of await benchmarks[name](bench)) {
      console.log(
        `| ${measure} | ${target} | ${figure} | ${holds === undefined ? "" : holds ? "holds" : "**misses**"} |`,
      );
    }
  }
}

program
  .name("npm run bench --")
  .addArgument(new Argument("[name...]", "the benchmarks to run (default: all)").choices(Object.keys(benchmarks)))
  .option("--corpus <dir>", 'a folder of recipes, or "generated" (default: ../shared/corpus if it exists)')
  .option("--scripts <dir>", "a folder with checkouts of the repositories in the corpus's scripts.tsv")
  .option("--sglang <dir>", "a checkout of SGLang, for `page` and `checkout`")
  .option("--other-build <dir>", "a built copy of another commit of LaunchLint, for `checkout`")
  .option("--no-peers", "install and run no other tool")
  .action(run)
  .parseAsync()
  .catch((error) => program.error(error.message));
