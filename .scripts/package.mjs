// Packs the built extension, with the files that .vscodeignore lets through, as launchlint-VERSION.vsix.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { run } from "./run.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const { name, version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const mostBytes = 3_000_000;

export const vsix = join(root, `${name}-${version}.vsix`);

const vsce = join(root, "node_modules/@vscode/vsce/vsce");
// The Extensions view shows no relative link or picture, so the extension has a page of its own without them.
const options = ["--no-dependencies", "--allow-missing-repository", "--readme-path", "client/README.md"];
run(process.execPath, [vsce, "package", ...options, "--out", vsix], root);

const { size } = statSync(vsix);
console.log(`Built ${vsix} (${Math.round(size / 1000)} kB).`);
if (size > mostBytes) {
  console.error(`That is more than the ${mostBytes / 1000} kB that the extension may take.`);
  process.exit(1);
}
