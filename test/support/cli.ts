import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

export const cliPath = join(import.meta.dirname, "../../dist/cli.js");

/** A folder on disk that lasts for one test, and the built command run inside it. */
export function folderWith(files: Readonly<Record<string, string | Buffer>> = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "launchlint-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const path = (name = ".") => join(root, name);
  const write = (name: string, content: string | Buffer) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  const run = (args: string[], { input = undefined, cwd = ".", env = {} } = {}) => {
    const { status, stdout, stderr } = spawnSync(process.execPath, [cliPath, ...args], {
      cwd: path(cwd),
      env: { ...process.env, GITHUB_WORKSPACE: "", ...env },
      input,
      maxBuffer: 2 ** 28,
      timeout: 50_000,
    });
    return { status, stdout: stdout.toString(), stderr: stderr.toString(), bytes: stdout };
  };
  const findings = (args: string[] = [], options = {}) =>
    JSON.parse(run(["check", "--format", "json", ...args], options).stdout).findings;
  return { path, write, read: (name: string) => readFileSync(path(name), "utf8"), run, findings };
}

export const serve = "python3 -m sglang.launch_server --model-path acme/small";

/** An error at every release. */
export const broken = `${serve} --tp eight\n`;

/** A warning whose safe fix gives `tidy`. */
export const untidy = `${serve} --tp-size 2 --ep-size 2 --data-parallel-size 2\n`;
export const tidy = `${serve} --tp-size 2 --ep-size 2 --dp-size 2\n`;
