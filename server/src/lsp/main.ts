import { join } from "node:path";
import { runCached } from "../host/cached-bundle";

// The bundle of start.ts.
const keepCompiledCode = runCached(join(__dirname, "language-server.js"));

// Late, so that it costs the start nothing, but before heap.ts changes V8's flags.
setTimeout(keepCompiledCode, 500).unref();
