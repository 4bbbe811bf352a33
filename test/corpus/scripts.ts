// Counts the launches found in public scripts and documents: npm run corpus:scripts -- CORPUS CHECKOUTS
// CORPUS holds scripts.tsv, and CHECKOUTS a checkout of each repository under its own name. The files are read, never run.
import { existsSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { DiskHost } from "../../server/src/host/disk-host";
import { toCorePath } from "../../server/src/host/paths";
import { defaultOptions } from "../../server/src/launch/options";
import { Service } from "../../server/src/service";
import { LineIndex } from "../../server/src/text/lines";
import { placeKey } from "../../server/src/text/place";

const leastShare = 0.98;

const [corpus, checkouts] = process.argv.slice(2);
if (!corpus || !checkouts || !existsSync(join(corpus, "scripts.tsv"))) {
  console.error("Usage: npm run corpus:scripts -- CORPUS CHECKOUTS, where CORPUS holds scripts.tsv.");
  process.exit(2);
}
const service = new Service(new DiskHost(), () => defaultOptions);
const rows = readFileSync(join(corpus, "scripts.tsv"), "utf8").split(/\r?\n/).slice(1).filter(Boolean);
const totals = { scripts: { found: 0, listed: 0 }, documents: { found: 0, listed: 0 } };
let errors = 0;

for (const [repository, , path, launches, diffusion] of rows.map((row) => row.split("\t"))) {
  const name = `${basename(repository)}/${path}`;
  const file = resolve(checkouts, name);
  if (!existsSync(file)) {
    console.error(`${file} does not exist.`);
    process.exit(2);
  }
  const analysis = service.analyze({ path: toCorePath(file), text: readFileSync(file, "utf8") });
  // The list counts places in the text, and no routers or trainers.
  const servers = analysis.launches.filter(({ program }) => program === "server");
  const found = new Set(servers.map(({ written }) => placeKey(written.place))).size;
  const listed = Number(launches) - Number(diffusion);
  const total = /\.mdx?$/.test(path) ? totals.documents : totals.scripts;
  total.found += Math.min(found, listed);
  total.listed += listed;
  if (found !== listed) console.log(`${name}: ${found} launches, and ${listed} listed`);
  for (const { rule, severity, message, place } of analysis.findings) {
    if (severity !== "error") continue;
    errors++;
    const { line } = new LineIndex(analysis.files.get(place.file).text).position(place.start);
    console.log(`${name}:${line}: ${rule}: ${message}`);
  }
}

for (const [kind, { found, listed }] of Object.entries(totals)) console.log(`${kind}: ${found} of ${listed} launches`);
console.log(`${rows.length} files, ${errors} errors`);
process.exitCode = Object.values(totals).every(({ found, listed }) => found >= leastShare * listed) ? 0 : 1;
