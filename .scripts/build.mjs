// Bundles the extension, the language server and the command line into dist/.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, transform } from "esbuild";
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

/**
 * Node 20 makes a new hidden class for most objects that open with a spread, which slows all code that reads them.
 * esbuild's own stand-ins are no faster. `Object.assign` is, but it would call a getter that is written beside the spread.
 */
const spreadsAsAssign = {
  name: "spreads-as-assign",
  setup(bundler) {
    const tsconfigRaw = readFileSync(join(root, "tsconfig.json"), "utf8");
    const lowering = { loader: "ts", tsconfigRaw, supported: { "object-rest-spread": false } };
    bundler.onLoad({ filter: /[\\/]server[\\/]src[\\/].*\.ts$/ }, async ({ path }) => {
      const source = readFileSync(path, "utf8");
      if (!source.includes("...") || /^ +[gs]et \w+\(/m.test(source)) return undefined;
      const { code } = await transform(source, { ...lowering, sourcefile: path });
      return { contents: code.replace(/\b__spread(?:Values|Props)\(/g, "Object.assign(") };
    });
  },
};

/** The modules that our sources `require`, by the name of their bundle in dist/. */
const onUse = {};

/** Start-up time and memory grow with a bundle's size, so what a source loads by `require` or `import()` stays in a file of its own. */
const loadedOnUse = {
  name: "loaded-on-use",
  setup(bundler) {
    bundler.onResolve({ filter: /^[^.]|\.js$/ }, ({ path, resolveDir, importer, kind }) => {
      if (kind !== "require-call" || !importer.endsWith(".ts") || isBuiltin(path)) return undefined;
      const isPackage = !path.startsWith(".");
      const name = `on-use/${isPackage ? path.replace("@", "").replaceAll("/", "-") : basename(path, ".js")}`;
      onUse[name] = isPackage ? path : join(resolveDir, path);
      return { path: `./${name}.js`, external: true };
    });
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

/** esbuild copies all exports of a CommonJS package for each file that imports it, and this one has hundreds. */
const importedByName = {
  name: "imported-by-name",
  setup(bundler) {
    bundler.onResolve({ filter: /^vscode-languageserver(\/node)?$/ }, ({ path, kind }) =>
      kind === "import-statement" ? { path, namespace: "by-name" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "by-name" }, ({ path }) => ({
      contents: [
        `const all = require("${path}"), pick = (name) => all[name];`,
        ...Object.keys(createRequire(root)(path)).map(
          (name) => `export const ${name} = /* @__PURE__ */ pick("${name}");`,
        ),
      ].join("\n"),
      resolveDir: root,
    }));
  },
};

const entryPoints = {
  extension: "client/src/extension.ts",
  server: "server/src/lsp/main.ts",
  "language-server": "server/src/lsp/start.ts",
  cli: "server/src/cli/main.ts",
  commands: "server/src/cli/run.ts",
};

const options = {
  absWorkingDir: root,
  outdir: "dist",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  external: ["vscode"],
  supported: {
    // As `require`, which spares Node its ES module loader.
    "dynamic-import": false,
    // Or else such a pattern is built anew at each use.
    "regexp-unicode-property-escapes": true,
  },
  logLevel: "warning",
  metafile: true,
};
const plugins = [jsonAsText, spreadsAsAssign, loadedOnUse, importedByName];
const programs = await build({ ...options, entryPoints, plugins });
const libraries = await build({ ...options, entryPoints: onUse });
const outputs = { ...programs.metafile.outputs, ...libraries.metafile.outputs };

// The form that host/cached-bundle.ts runs. esbuild leaves regular expressions unescaped, and a single character
// outside ASCII would double the memory that the source takes.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
for (const name of ["language-server", "commands"]) {
  const bundle = join(root, "dist", `${name}.js`);
  const body = readFileSync(bundle, "utf8").replace(/[\u0080-\uffff]/g, escaped);
  writeFileSync(bundle, `(function (require, __dirname) {${body}})`);
}

writeFileSync(`${root}THIRD-PARTY-NOTICES.txt`, noticesOf({ outputs }, root));
