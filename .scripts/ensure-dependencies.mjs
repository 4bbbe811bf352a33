// Installs the locked dependencies when any is missing or at another version. Needs no network otherwise.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = new URL("..", import.meta.url);

function readManifest(folder) {
  try {
    return JSON.parse(readFileSync(new URL(`${folder}package.json`, root), "utf8"));
  } catch {
    return undefined;
  }
}

const wanted = Object.entries(readManifest("").devDependencies);
if (wanted.some(([name, version]) => readManifest(`node_modules/${name}/`)?.version !== version)) {
  console.error("Installing dependencies…");
  const install = spawnSync("npm ci --include=dev --ignore-scripts", {
    cwd: fileURLToPath(root),
    stdio: ["ignore", 2, 2],
    shell: true,
  });
  if (install.status !== 0) process.exit(install.status ?? 1);
}
