#!/usr/bin/env node
// Takes the arguments that @vscode/test-electron gives desktop VS Code, and runs the suite in code-server.
import { parseArgs } from "node:util";
import { openCodeServer } from "./code-server.mjs";

const chatter = /^(?:Ignoring fetching|Creati(?:ng a socket|on of workbench)|Resolv\w+ connection token)/;

const { values, positionals } = parseArgs({ strict: false, allowPositionals: true });
const { page, remote, open, close } = await openCodeServer({ userData: values["user-data-dir"] });
try {
  let finish;
  const finished = new Promise((resolve) => {
    finish = resolve;
  });
  const fail = (reason) => {
    console.error(reason);
    finish(1);
  };
  await page.exposeFunction("codeAutomationExit", finish);
  await page.exposeFunction("codeAutomationLog", (_level, parts) => chatter.test(parts[0]) || console.log(...parts));
  page.on("crash", () => fail("Chromium crashed."));
  setTimeout(() => fail("The suite did not finish within 15 minutes."), 15 * 60_000).unref();
  const paths = ["extensionDevelopmentPath", "extensionTestsPath"];
  await open(
    positionals[0],
    paths.map((name) => [name, remote(values[name])]),
  );
  process.exitCode = await finished;
} finally {
  await close();
}
