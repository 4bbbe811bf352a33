// `npm start [-- PATH…]`: packs the extension, then checks and previews the examples or the user's own files.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { vsix } from "./package.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const cli = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
const given = process.argv.slice(2);
const paths = given.length > 0 ? given : ["test/examples"];
// npm runs scripts in the project's folder, and tells in INIT_CWD where the user was.
const cwd = given.length > 0 ? (process.env.INIT_CWD ?? process.cwd()) : root;

function launchlint(command) {
  console.log(`\n$ launchlint ${command} ${paths.join(" ")}\n`);
  return spawnSync(process.execPath, [cli, command, ...paths], { cwd, stdio: "inherit" }).status ?? 2;
}

const quoted = (path) => (/^[\w./:\\-]+$/.test(path) ? path : `"${path}"`);

const checked = launchlint("check");
// What could not be read once need not be reported twice.
const previewed = checked === 2 ? 2 : launchlint("preview");
console.log(`
To install the extension in VS Code:
  code --install-extension ${quoted(vsix)}
To install the launchlint command:
  npm install --global ${quoted(root)}${given.length > 0 ? "" : "\nTo check your own files:\n  npm start -- PATH"}`);
process.exitCode = Math.max(checked, previewed);
