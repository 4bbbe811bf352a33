// Installs the locked dependencies when any is missing or at another version. Needs no network otherwise.
import { spawnSync } from "node:child_process";
import { lstatSync, readFileSync } from "node:fs";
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
  if (lstatSync(new URL("node_modules", root), { throwIfNoEntry: false })?.isSymbolicLink()) {
    console.error("Dependencies are missing, and node_modules is a link. Run `npm ci` where it leads, or remove it.");
    process.exit(1);
  }
  console.error("Installing dependencies…");
  // Under `npm install --global`, this would inherit that mode and its prefix.
  const install = spawnSync("npm ci --include=dev --ignore-scripts --no-audit --no-fund --no-global --prefix .", {
    cwd: fileURLToPath(root),
    stdio: ["ignore", 2, 2],
    shell: true,
  });
  if (install.status !== 0) process.exit(install.status ?? 1);
}
