import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { shipped } from "../../server/src/catalog/catalog";
import type { Server } from "./client";
import { write } from "./inputs";
import { cache } from "./measure";

const dependencies = { "bash-language-server": "5.8.1", "yaml-language-server": "1.25.0" };
const folder = join(cache, "peers");

/** Undefined if it is not on the path. */
export function shellCheckVersion(): string | undefined {
  return /version: (\S+)/.exec(spawnSync("shellcheck", ["--version"], { encoding: "utf8" }).stdout ?? "")?.[1];
}

function installed(name: keyof typeof dependencies): string {
  const home = join(folder, "node_modules", name);
  const manifest = join(home, "package.json");
  if (!existsSync(manifest) || JSON.parse(readFileSync(manifest, "utf8")).version !== dependencies[name]) {
    console.error(`Installing the peers into ${folder}`);
    write(join(folder, "package.json"), JSON.stringify({ private: true, dependencies }));
    const command = "npm install --ignore-scripts --no-audit --no-fund --loglevel=error";
    const { status } = spawnSync(command, { cwd: folder, shell: true, stdio: ["ignore", "ignore", "inherit"] });
    if (status !== 0) throw new Error("The peers could not be installed. --no-peers does without them.");
  }
  return home;
}

/** A JSON Schema of a recipe's blocks, with each flag of the newest release. */
function recipeSchema(): object {
  const types = { int: "integer", float: "number" };
  const flags = shipped.server.at(shipped.server.newest).flags.flatMap(({ options, type, choices }) => {
    const schema = choices ? { enum: choices } : { type: type ? (types[type] ?? "string") : "boolean" };
    return options.map((option) => [option.replace(/^-+/, ""), schema]);
  });
  const block = { properties: Object.fromEntries(flags), additionalProperties: false };
  return { properties: { backend: { properties: { sglang_config: { additionalProperties: block } } } } };
}

/** The peer for each language, set to stay off the network. bash-language-server gets its findings from ShellCheck. */
export function peerFor(languageId: string): Server | undefined {
  if (languageId === "yaml") {
    const schema = pathToFileURL(write(join(folder, "recipe.schema.json"), JSON.stringify(recipeSchema()))).href;
    const off = { enable: false };
    return {
      name: "yaml-language-server",
      args: [join(installed("yaml-language-server"), "bin/yaml-language-server"), "--stdio"],
      settings: {
        yaml: { validate: true, schemaStore: off, kubernetesCRDStore: off, schemas: { [schema]: "*.yaml" } },
      },
      debounce: 200,
    };
  }
  if (!shellCheckVersion()) return undefined;
  return {
    name: "bash-language-server",
    args: [join(installed("bash-language-server"), "out/cli.js"), "start"],
    settings: { bashIde: { explainshellEndpoint: "", logLevel: "error" } },
    debounce: 500,
  };
}
