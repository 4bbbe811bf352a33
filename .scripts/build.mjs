// Bundles the extension, the language server and the command line into dist/.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import "./generate.mjs";
import { noticesOf } from "./notices.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));

const compactJson = (path) => JSON.stringify(JSON.parse(readFileSync(path, "utf8")));

/** V8 reads JSON text several times faster than the same data as an object literal. */
const jsonAsText = {
  name: "json-as-text",
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]schemas[\\/].*\.json$/ }, ({ path }) => ({
      contents: `export default /* @__PURE__ */ JSON.parse(${JSON.stringify(compactJson(path))});`,
      loader: "js",
    }));
  },
};

/** Start-up time grows with a bundle's size, so descriptions, variables, the JavaScript parser and other entry points stay in files of their own. */
const loadedOnUse = {
  name: "loaded-on-use",
  setup(bundler) {
    bundler.onResolve({ filter: /^@lezer\/javascript$/ }, ({ kind }) =>
      kind === "require-call" ? { path: "./javascript-parser.js", external: true } : undefined,
    );
    bundler.onResolve({ filter: /^\./ }, ({ path, resolveDir, kind }) => {
      const source = join(resolveDir, path);
      if (kind === "require-call" && source.startsWith(join(root, "schemas")) && source.endsWith(".json")) {
        const beside = `./${basename(dirname(source))}/${basename(source)}`;
        mkdirSync(dirname(join(root, "dist", beside)), { recursive: true });
        writeFileSync(join(root, "dist", beside), compactJson(source));
        return { path: beside, external: true };
      }
      if (kind !== "dynamic-import") return undefined;
      const entry = Object.keys(entryPoints).find((name) => join(root, entryPoints[name]) === `${source}.ts`);
      return entry && { path: `./${entry}.js`, external: true };
    });
  },
};

const entryPoints = {
  extension: "client/src/extension.ts",
  server: "server/src/lsp/main.ts",
  "language-server": "server/src/lsp/start.ts",
  cli: "server/src/cli/main.ts",
  commands: "server/src/cli/run.ts",
  "javascript-parser": "@lezer/javascript",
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
  // As `require`, which spares Node its ES module loader.
  supported: { "dynamic-import": false },
  plugins: [jsonAsText, loadedOnUse],
  logLevel: "warning",
  metafile: true,
});

// The form that host/cached-bundle.ts runs. esbuild leaves regular expressions unescaped, and a single character
// outside ASCII would double the memory that the source takes.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
for (const name of ["language-server", "commands"]) {
  const bundle = join(root, "dist", `${name}.js`);
  const body = readFileSync(bundle, "utf8").replace(/[\u0080-\uffff]/g, escaped);
  writeFileSync(bundle, `(function (require, __dirname) {${body}})`);
}

writeFileSync(`${root}THIRD-PARTY-NOTICES.txt`, noticesOf(metafile, root));
