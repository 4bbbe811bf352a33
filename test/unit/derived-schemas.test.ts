import { readFileSync } from "node:fs";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import manifest from "../../package.json";
import configuration from "../../schemas/launchlint.schema.json";
import { derivedSchemas } from "../../schemas/tools/derived-schemas";
import { shipped } from "../../server/src/catalog/catalog";
import { open } from "../support/project";

const textOf = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8").replaceAll("\r", "");
const compiled = (schema: object) => new Ajv({ strict: false }).compile(schema);
const config = JSON.parse(textOf("schemas/sglang-config.schema.json"));
const acceptsConfig = compiled(config);

/** What the newest release's loader and parser refuse in a `--config` file. */
function refusals(yaml: string) {
  const given = { release: shipped.server.newest, beside: { "c.yaml": yaml } };
  const [{ refusedKeys, binding }] = open("python3 -m sglang.launch_server --config c.yaml", given).launches;
  return [...refusedKeys.map(({ text }) => text), ...binding.faults.map(({ kind }) => kind)];
}

test.each(Object.keys(derivedSchemas(shipped.server)))("%s is up to date (else: npm run schemas)", (name) => {
  expect(textOf(`schemas/${name}`) === derivedSchemas(shipped.server)[name]).toBe(true);
});

test.each([
  ["tp: 8\nmem-fraction-static: 0.8\nattn-dp-size: 8\nenable-hicache: true", true],
  ["tensor-parallel-size: '8'\nserved-model-name: 7\nmax-total-tokens: 1.5k", true],
  ["cuda-graph-bs-decode: [1, 2]\njson-model-override-args: {a: 1}\nattention-backend: fa3", true],
  ["tp_size: 8", false],
  ["tp-size: eight", false],
  ["tp-size: 1.5", false],
  ["mem-fraction-static: high", false],
  ["enable-metrics: 1", false],
  ["disaggregation-mode: both", false],
  ["lora-paths: [a]", false],
  ["cuda-graph-max-bs-decode: 8", true],
  ["cuda-graph-max-bs: 8", false],
  ["enable-dp-attention: true", false],
])("the schema and the loader agree on %j", (yaml, loads) => {
  expect([acceptsConfig(parse(yaml)), refusals(yaml).length === 0]).toEqual([loads, loads]);
});

test("the loader takes every key of the schema, and each has a description", () => {
  const entries = Object.entries(config.properties).map(([key, { $ref }]) => [
    key,
    config.properties[$ref?.split("/").at(-1) ?? key],
  ]);
  const yaml = entries.map(([key, { type }]) => `${key}: ${type === "boolean" ? true : 1}\n`).join("");
  expect(entries.length).toBeGreaterThan(400);
  expect(refusals(yaml).filter((kind) => !kind.startsWith("bad-"))).toEqual([]);
  expect(entries.filter(([, { description }]) => !description)).toEqual([]);
});

test("the YAML extension gets every key of .launchlint.yaml, and nothing to report a second time", () => {
  const hints = JSON.parse(textOf(manifest.contributes.yamlValidation[0].url));
  expect(Object.keys(hints.properties)).toEqual(Object.keys(configuration.properties));
  expect(hints.definitions.flagStyle.examples).toEqual(configuration.definitions.flagStyle.enum);
  for (const yaml of ["rulez: {}", "rules: {a: loud}", "flagStyle: 3", "overrides: [{}]", "extraFlags: [a]", "[]"]) {
    expect([compiled(configuration)(parse(yaml)), compiled(hints)(parse(yaml))]).toEqual([false, true]);
  }
});
