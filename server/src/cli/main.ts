#!/usr/bin/env node
// The server and the commands are separate bundles, since compiling one takes most of its start-up.
if (process.argv.slice(2).join(" ") === "lsp --stdio") void import("../lsp/main");
else void import("./run");
