// The language server, as an editor sees it: whole processes, over standard input and output.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Client, connect, type Sample, type Server } from "./client";
import { mistakenRecipe, script, write } from "./inputs";
import {
  type Bench,
  bundled,
  inTurns,
  mb,
  median,
  ms,
  percentile,
  type Row,
  ratioOf,
  ratioRow,
  root,
  timeRow,
  times,
} from "./measure";
import { peerFor } from "./peers";

const ours: Server = { name: "LaunchLint", args: [join(root, "dist/server.js"), "--stdio"] };
const emptyServer = (): Server => ({ name: "The empty server", args: [bundled("empty-server"), "--stdio"] });

function samplesOf({ folder }: Bench): Sample[] {
  const sample = (name: string, file: string, languageId: string, text: string) => {
    return { name, path: write(join(folder, "open", file), text), languageId, text, edited: /watchdog-timeout:? / };
  };
  return [
    sample("recipe", "recipe.yaml", "yaml", mistakenRecipe),
    sample("script", "serve.sh", "shellscript", script(1)),
  ];
}

/** Calls `use` once the sample has its first diagnostics, or without a sample once the server is initialized. */
async function session<Result>(server: Server, sample: Sample | undefined, use: (client: Client) => Result) {
  const client = await connect(server, sample ? dirname(sample.path) : root);
  try {
    if (sample) {
      client.open(sample);
      await client.diagnosed();
    }
    return await use(client);
  } finally {
    await client.stop();
  }
}

function startTime(server: Server, sample?: Sample): Promise<number> {
  const start = performance.now();
  return session(server, sample, () => performance.now() - start);
}

async function repeat(count: number, action: () => Promise<void>, pause = 0): Promise<number[]> {
  const durations: number[] = [];
  while (durations.length < count) {
    if (pause) await sleep(pause);
    const start = performance.now();
    await action();
    durations.push(performance.now() - start);
  }
  return durations;
}

function edit(client: Client, leastDiagnostics = 1): Promise<void> {
  client.edit();
  return client.diagnosed(leastDiagnostics);
}

/** Between the keys of a very fast typist. */
const keyInterval = 30;

/** The server keeps its compiled code half a second after it starts, as it does in any editor. */
async function useOnce(sample: Sample): Promise<void> {
  await session(ours, sample, () => sleep(1000));
}

function forgetCompiledCode(): void {
  const dist = join(root, "dist");
  for (const name of readdirSync(dist)) if (name.endsWith(".cache")) rmSync(join(dist, name));
}

export async function start(bench: Bench): Promise<Row[]> {
  const empty = emptyServer();
  const rows: Row[] = [];
  for (const sample of samplesOf(bench)) {
    const measure = `Start to first diagnostics, ${sample.name}`;
    forgetCompiledCode();
    const [first, leastThen] = await inTurns(7, [
      () => startTime(ours, sample).finally(forgetCompiledCode),
      () => startTime(empty),
    ]);
    await useOnce(sample);
    const [own, least] = await inTurns(15, [() => startTime(ours, sample), () => startTime(empty)]);
    rows.push(ratioRow(`${measure}, to an empty server's start`, 2, own, least));
    rows.push({ measure: "The same at the first start after installing", figure: ratioOf(first, leastThen) });
    const peer = bench.withPeers && peerFor(sample.languageId);
    if (!peer) continue;
    const [again, theirs] = await inTurns(5, [() => startTime(ours, sample), () => startTime(peer, sample)]);
    const figure = `${times(theirs / again)} (${ms(again)}, ${ms(theirs)})`;
    rows.push({ measure: `${measure}, faster than ${peer.name}`, target: "≥ 4×", figure, holds: theirs >= 4 * again });
  }
  return rows;
}

export async function edits(bench: Bench): Promise<Row[]> {
  const rows: Row[] = [];
  for (const sample of samplesOf(bench)) {
    const slowEdit = (server: Server, count: number) =>
      session(server, sample, async (client) => percentile(await repeat(count, () => edit(client), keyInterval), 0.95));
    rows.push(timeRow(`Edit to diagnostics, ${sample.name}, 95th percentile`, 16, await slowEdit(ours, 200)));
    const peer = bench.withPeers && peerFor(sample.languageId);
    if (!peer) continue;
    const time = await slowEdit(peer, 40);
    const figure = `${ms(time)}; ${ms(time - (peer.debounce ?? 0))} without its debounce`;
    rows.push({ measure: `The same in ${peer.name}`, figure });
  }
  return rows;
}

export async function requests(bench: Bench): Promise<Row[]> {
  const rows: Row[] = [];
  for (const sample of samplesOf(bench)) {
    await session(ours, sample, async (client) => {
      // In the flag's name, after its first letter. An edit comes first, so that no answer can be a remembered one.
      const offset =
        sample.text.indexOf("atchdog-timeout") - sample.text.indexOf("1000", sample.text.search(sample.edited));
      for (const method of ["hover", "completion"]) {
        const durations: number[] = [];
        while (durations.length < 100) {
          await edit(client);
          durations.push(...(await repeat(1, () => client.ask(method, offset))));
        }
        rows.push(
          timeRow(`${method === "hover" ? "Hover" : "Completion"}, ${sample.name}, median`, 5, median(durations)),
        );
      }
    });
  }
  return rows;
}

export async function master({ masterConfig: path }: Bench): Promise<Row[]> {
  const text = readFileSync(path, "utf8");
  const name = `${(text.split("\n").length - 1).toLocaleString("en")}-line master config`;
  const client = await connect(ours, dirname(dirname(path)));
  try {
    const edited = /framework: dynamo-sglang\n(?: .*\n)*? +decode:\n.*\n +tp: (?=.*\n.*\n +dp-attn: true)/;
    client.open({ name, path, text, languageId: "yaml", edited });
    client.edit();
    await client.diagnosed(0);
    const time = percentile(await repeat(60, () => edit(client, 0), keyInterval), 0.95);
    const [burst, before] = [50, client.publications()];
    await repeat(burst, async () => client.edit(), 2);
    const [hover] = await repeat(1, () => client.ask("hover", -4));
    const analysed = client.publications() - before;
    return [
      timeRow(`Edit in a ${name}, 95th percentile`, 100, time),
      {
        measure: `${burst} edits of it, 2 ms apart, then a hover`,
        target: "stale work is dropped; hover answers",
        figure: `${analysed} analysed; hover in ${ms(hover)}`,
        holds: analysed <= burst / 2,
      },
    ];
  } finally {
    await client.stop();
  }
}

export async function memory(bench: Bench): Promise<Row[]> {
  const settled = (client: Client) => sleep(1000).then(client.memory);
  const least = await session(emptyServer(), undefined, settled);
  const rows: Row[] = [];
  for (const sample of samplesOf(bench)) {
    await useOnce(sample);
    await session(ours, sample, async (client) => {
      rows.push(
        ratioRow(`Memory with the ${sample.name} open, to the empty server`, 1.5, await settled(client), least, mb),
      );
      const readings: number[] = [];
      while (readings.length < 50) readings.push(await repeat(100, () => edit(client)).then(client.memory));
      const [early, late] = [median(readings.slice(10, 20)), median(readings.slice(40))];
      rows.push(ratioRow("Its memory over edits 4,000 to 5,000, to edits 1,000 to 2,000", 1.05, late, early, mb));
    });
    const peer = bench.withPeers && peerFor(sample.languageId);
    if (!peer) continue;
    const figure = mb(await session(peer, sample, settled));
    rows.push({ measure: `Memory of ${peer.name} with the ${sample.name} open`, figure });
  }
  return rows;
}
