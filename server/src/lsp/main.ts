import { startServer } from "./server";

startServer();

/** Each edit leaves only garbage, which by default V8 answers with a heap of twice the size. */
async function keepHeapSmall(): Promise<void> {
  const { setFlagsFromString } = await import("node:v8");
  setFlagsFromString("--semi-space-growth-factor=1 --optimize-for-size --heap-growing-percent=30");
}

// Later, so that it costs the start nothing. Electron may not let flags change, so the VS Code client passes its own.
if (!process.versions.electron) setTimeout(keepHeapSmall, 500).unref();
