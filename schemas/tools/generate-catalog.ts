// Rebuilds schemas/catalog from a folder of parser snapshots: DIR/server/*.json and DIR/router/*.json.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { serializeCatalog } from "../../server/src/catalog/serialize";
import { emptyCatalog, type Snapshot, withSnapshots } from "../../server/src/catalog/snapshot";
import { validateCatalog } from "../generated/catalog.js";

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error("Usage: npm run catalog -- DIR");
  process.exit(2);
}

for (const program of ["server", "router"] as const) {
  const snapshots = readdirSync(join(folder, program))
    .filter((name) => name.endsWith(".json"))
    .map((name): Snapshot => JSON.parse(readFileSync(join(folder, program, name), "utf8")));
  const text = serializeCatalog(withSnapshots(emptyCatalog(program), snapshots));
  // An action or a type that the binder does not know must stop here, not pass for something else.
  if (!validateCatalog(JSON.parse(text))) throw new Error(JSON.stringify(validateCatalog.errors, null, 2));
  writeFileSync(join(__dirname, "../catalog", `${program}.json`), text);
  console.log(`${program}: ${snapshots.length} releases`);
}
