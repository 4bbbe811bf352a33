import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const root = fileURLToPath(new URL("../..", import.meta.url));
const hosts = ["shellscript", "yaml"].flatMap((name) => ["-g", `node_modules/tm-grammars/grammars/${name}.json`]);

// The tool finds our grammars, and where they are injected, in package.json.
test.each(["launch.sh.txt", "launch.yaml.txt", "preview.txt"])("%s has the scopes that it marks", (name) => {
  const tool = ["node_modules/vscode-tmgrammar-test/dist/unit.js", ...hosts, `test/grammar/${name}`];
  const { status, stdout, stderr } = spawnSync(process.execPath, tool, { cwd: root, encoding: "utf8" });
  expect(status, stdout + stderr).toBe(0);
  expect(stdout).toContain(name);
});
