// Runs code-server, which is VS Code's own workbench and extension host, and opens it in Chromium.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { chromium } from "playwright-core";

const prefix = process.env.LAUNCHLINT_CODE_SERVER ?? join(homedir(), ".cache", "launchlint", "code-server");
const entry = join(prefix, "share", "code-server", "out", "node", "entry.js");
const browser =
  process.env.LAUNCHLINT_CHROMIUM ??
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
    .find(existsSync);

/** The editor neither greets nor goes to the network. */
const quietSettings = {
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "workbench.enableExperiments": false,
  "json.schemaDownload.enable": false,
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "files.autoSave": "off",
};

/** Instructions for each part that is not installed. */
export function missingParts() {
  return [
    !existsSync(entry) &&
      `code-server: micromamba create -y -p ${prefix} -c conda-forge code-server\n` +
        "    (or set LAUNCHLINT_CODE_SERVER to the prefix that holds it)",
    !(browser && existsSync(browser)) &&
      "Chromium: apt-get install chromium\n    (or set LAUNCHLINT_CHROMIUM to its path)",
  ].filter(Boolean);
}

export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

export function writeSettings(userData, settings = {}) {
  writeFiles(userData, { "User/settings.json": JSON.stringify({ ...quietSettings, ...settings }) });
}

/** The editor keeps all of its state in `userData`. */
export async function openCodeServer({ userData, vsix, trusted = true, pageOptions = {} }) {
  // The wrapper script would split the arguments again.
  const node = join(prefix, "bin", "node");
  const common = [entry, "--user-data-dir", userData, "--extensions-dir", join(userData, "extensions")];
  common.push("--config", join(userData, "config.yaml"), "--disable-telemetry", "--disable-update-check");
  const env = { ...process.env, EXTENSIONS_GALLERY: "{}" };
  if (vsix)
    execFileSync(node, [...common, "--install-extension", vsix], { env, stdio: ["ignore", "ignore", "inherit"] });
  const options = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy"];
  if (trusted) options.push("--disable-workspace-trust");
  // In a process group of its own, so that its extension host ends with it.
  const server = spawn(node, [...common, ...options], { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(server, "exit");
  let running;
  const stop = () => {
    if (server.exitCode === null && server.signalCode === null) process.kill(-server.pid, "SIGKILL");
  };
  const close = async () => {
    await running?.close();
    stop();
    await exited;
  };
  process.once("exit", stop);
  try {
    const host = await addressOf(server, exited);
    running = await chromium.launch({ executablePath: browser });
    const page = await running.newPage({ permissions: ["clipboard-read", "clipboard-write"], ...pageOptions });
    page.setDefaultTimeout(120_000);
    const remote = (path) => `vscode-remote://${host}${encodeURI(path)}`;
    const open = (folder, payload) =>
      page.goto(`http://${host}/?${new URLSearchParams({ folder, payload: JSON.stringify(payload) })}`);
    return { page, remote, open, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function addressOf(server, exited) {
  return new Promise((resolve, reject) => {
    let output = "";
    server.stdout.on("data", (chunk) => {
      output += chunk;
      const address = /listening on http:\/\/(127\.0\.0\.1:\d+)/.exec(output);
      if (address) resolve(address[1]);
    });
    const fail = (what) => reject(new Error(`code-server ${what}:\n${output}`));
    exited.then(() => fail("ended"), reject);
    setTimeout(() => fail("did not start within 3 minutes"), 180_000).unref();
  });
}
