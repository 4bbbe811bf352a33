import { setFlagsFromString } from "node:v8";
import { startServer } from "./server";

// Each edit leaves only garbage, which by default V8 answers with a heap of twice the size.
// Electron may not allow flags to change once it runs, so the VS Code client passes its own.
if (!process.versions.electron) {
  setFlagsFromString("--semi-space-growth-factor=1 --optimize-for-size --heap-growing-percent=30");
}

startServer();
