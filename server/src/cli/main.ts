#!/usr/bin/env node
import { join } from "node:path";
import { isMainThread } from "node:worker_threads";
import { runCached } from "../host/cached-bundle";

// The server and the commands are separate bundles, since compiling one takes most of its start-up.
if (process.argv.slice(2).join(" ") === "lsp --stdio") void import("../lsp/main");
else {
  // The bundle of run.ts.
  const keepCompiledCode = runCached(join(__dirname, "commands.js"));
  if (isMainThread) process.on("exit", keepCompiledCode);
}
