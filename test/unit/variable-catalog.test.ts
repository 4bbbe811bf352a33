import { expect, test } from "vitest";
import { validateVariables } from "../../schemas/generated/variables.js";
import { shipped } from "../../server/src/catalog/catalog";
import { defaultOf, shippedVariables as variables } from "../../server/src/catalog/variables";

test("the shipped variables fit their schema and cover the releases of the flags", () => {
  expect(validateVariables(variables.file) || validateVariables.errors).toBe(true);
  expect(variables.versions).toEqual(shipped.server.versions);
});

test("facts follow the release", () => {
  expect(variables.at("SGLANG_PREFETCH_BLOCK_SIZE_MB", "0.5.18")).toEqual({ type: "int", default: 16 });
  expect(variables.at("SGLANG_PREFETCH_BLOCK_SIZE_MB", "0.4.6")).toBeUndefined();
  expect(defaultOf(variables.at("SGLANG_USE_MODELSCOPE", "0.5.18"))).toBe(false);
  expect(variables.at("constructor", "0.5.18")).toBeUndefined();
});

test.each([
  ["SGLANG_HOST_IP", "0.4.6", true],
  ["SGL_HOST_IP", "0.5.2", false],
  ["SGL_HOST_IP", "0.5.3", true],
  ["SGLANG_GC_LOG", "0.5.18", true],
  ["SGLANG_OPT_USE_COMPRESSOR_V2", "0.5.18", false],
  ["SGLANG_CACHE_DIT_ANYTHING", "0.5.18", true],
  ["SGLANG_OPT_LORA_CUBLAS", "0.5.18", true],
])("%s is read at %s: %s", (name, version, read) => {
  expect(variables.releasesReading(name).includes(version)).toBe(read);
});
