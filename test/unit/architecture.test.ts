import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { expect, test } from "vitest";

const source = join(import.meta.dirname, "../../server/src");

/** Each may import from those before it. */
const core = [
  "text",
  "catalog",
  "branches",
  "syntax",
  "launch",
  "formats",
  "sglang",
  "fixes",
  "rules",
  "features",
  "project",
  "service",
];
const layers = [...core, "host", "lsp", "cli"];

const layerOf = (path: string) => relative(source, path).split(sep)[0].replace(/\.ts$/, "");

const imports = readdirSync(source, { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".ts"))
  .flatMap((name) => {
    const file = join(source, name);
    const found = readFileSync(file, "utf8").matchAll(
      /(?:^(?:import|export|\})[^"\n]*from |^import |\b(?:import|require)\()"([^"]+)"/gm,
    );
    return [...found].map(([, target]) => ({
      line: `${name} imports ${target}`,
      target,
      from: layerOf(file),
      to: target.startsWith(".") ? layerOf(join(dirname(file), target)) : undefined,
    }));
  });

const lines = (isWrong) => imports.filter(isWrong).map(({ line }) => line);

test("every folder has its place in the order", () => {
  expect([...new Set(imports.map(({ from }) => from))].sort()).toEqual(layers.toSorted());
});

test("imports go one way", () => {
  expect(lines(({ from, to }) => layers.indexOf(to) > layers.indexOf(from))).toEqual([]);
});

test("a reader knows no flag, and a rule no parser", () => {
  expect(lines(({ from, to }) => from === "syntax" && to === "catalog")).toEqual([]);
  expect(lines(({ from, target }) => from !== "syntax" && /^(?:unbash|@lezer)/.test(target))).toEqual([]);
});

test("the core touches no disk, process or protocol", () => {
  expect(lines(({ from, target }) => core.includes(from) && /^node:(?!path$|util$)|^vscode/.test(target))).toEqual([]);
});
