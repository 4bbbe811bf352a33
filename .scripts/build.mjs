// Bundles the extension, the language server and the command line into dist/.
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import "./generate.mjs";
import { noticesOf } from "./notices.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));

/** V8 reads JSON text several times faster than the same data as an object literal. */
const jsonAsText = {
  name: "json-as-text",
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]schemas[\\/].*\.json$/ }, ({ path }) => {
      const text = JSON.stringify(JSON.parse(readFileSync(path, "utf8")));
      // Descriptions are loaded with `require`, on first use.
      const target = /[\\/]descriptions[\\/][^\\/]*$/.test(path) ? "module.exports =" : "export default";
      return { contents: `${target} /* @__PURE__ */ JSON.parse(${JSON.stringify(text)});`, loader: "js" };
    });
  },
};

const entryPoints = {
  extension: "client/src/extension.ts",
  server: "server/src/lsp/main.ts",
  cli: "server/src/cli/main.ts",
};

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints,
  outdir: "dist",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  external: ["vscode"],
  plugins: [jsonAsText],
  logLevel: "warning",
  metafile: true,
});

writeFileSync(`${root}THIRD-PARTY-NOTICES.txt`, noticesOf(metafile, root));
