import { join } from "node:path";
import { runCached } from "../host/cached-bundle";

// The bundle of start.ts.
const keepCompiledCode = runCached(join(__dirname, "language-server.js"));

/** Each edit leaves only garbage, which by default V8 answers with a heap of twice the size. */
async function keepHeapSmall(): Promise<void> {
  const { setFlagsFromString } = await import("node:v8");
  setFlagsFromString("--semi-space-growth-factor=1 --optimize-for-size --heap-growing-percent=30");
}

// Later, so that it costs the start nothing.
setTimeout(() => {
  // First, since V8 refuses code that was kept under other flags.
  keepCompiledCode();
  // Electron may not let flags change, so the VS Code client passes its own.
  if (!process.versions.electron) void keepHeapSmall();
}, 500).unref();
