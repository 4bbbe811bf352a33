// Rebuilds schemas/catalog from a folder of snapshots: DIR/server/*.json, DIR/router/*.json and DIR/env/*.json.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { emptyCatalog, type Snapshot, withSnapshots } from "../../server/src/catalog/snapshot";
import { noVariables, type VariableSnapshot, withVariableSnapshots } from "../../server/src/catalog/variable-snapshot";
import { shippedFolder, writeCatalogFiles } from "./catalog-files";
import { withMissedReads } from "./missed-reads";

function snapshotsIn<Kind>(folder: string): Kind[] {
  return readdirSync(folder)
    .filter((name) => name.endsWith(".json"))
    .map((name): Kind => JSON.parse(readFileSync(join(folder, name), "utf8")));
}

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error("Usage: npm run catalog -- DIR");
  process.exit(2);
}

const files = {
  server: withSnapshots(emptyCatalog("server"), snapshotsIn<Snapshot>(join(folder, "server"))),
  router: withSnapshots(emptyCatalog("router"), snapshotsIn<Snapshot>(join(folder, "router"))),
  variables: withVariableSnapshots(
    noVariables,
    snapshotsIn<VariableSnapshot>(join(folder, "env")).map(withMissedReads),
  ),
};
writeCatalogFiles(shippedFolder, files);
for (const [name, file] of Object.entries(files)) console.log(`${name}: ${file.releases.length} releases`);
