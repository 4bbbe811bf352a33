import { expect, test } from "vitest";
import { shipped } from "../../server/src/catalog/catalog";
import { goneModule, releasesWithModule } from "../../server/src/catalog/modules";
import { requestedRelease } from "../../server/src/catalog/requested-release";
import { shippedVariables } from "../../server/src/catalog/variables";
import { check, open } from "../support/project";

const serve = "python3 -m sglang.launch_server --model-path acme/small";

test("each of the 20 tags of 0.4.6 to 0.4.10 has its flags, its router and its variables", () => {
  const early = shipped.server.versions.filter((version) => version.startsWith("0.4."));
  expect(early).toHaveLength(20);
  for (const others of [
    shipped.router.versions,
    shippedVariables.versions,
    releasesWithModule("sglang.launch_server"),
  ]) {
    expect(others.slice(0, 20)).toEqual(early);
  }
  expect(requestedRelease("v0.4.9")).toEqual({ version: "0.4.9" });
});

test("--pp-size came with 0.4.6.post2", () => {
  check(`${serve} --pp-size 2`, { release: "0.4.9", findings: [] });
  const [{ message }] = open(`${serve} --pp-size 2`, { release: "0.4.6.post1" }).findings;
  expect(message).toContain("was added in SGLang 0.4.6.post2");
});

test.each([
  ["«--impl» transformers", "--model-impl transformers"],
  ["«--enable-flashinfer-moe»", "--moe-runner-backend flashinfer_cutlass"],
])("%s, which lived only inside 0.4, has a successor", (old, now) => {
  const rest = `${serve} --quantization modelopt_fp4`;
  check(`${rest} ${old}`, { release: "0.5.9", findings: ["unknown-flag:error"], fixed: `${rest} ${now}` });
});

test("a module is gone once its file is missing or only raises", () => {
  const miniLb = "sglang.srt.disaggregation.mini_lb";
  const gone = { lastIn: "0.5.1.post3", goneIn: "0.5.2", successor: { use: "sglang_router.launch_router" } };
  expect(goneModule(miniLb, "0.5.1.post3")).toBeUndefined();
  expect(goneModule(miniLb, "0.5.2")).toMatchObject(gone);
  expect(goneModule("sglang.srt.disaggregation.launch_lb", "9.0.0")).toMatchObject(gone);
});

test.each([
  ["sglang.bench_serving", "9.0.0"],
  ["sglang.benchmark.serving", "0.4.9"],
  ["acme.tool", "0.5.18"],
  ["constructor", "0.5.18"],
])("%s is not gone at %s", (name, version) => {
  expect(goneModule(name, version)).toBeUndefined();
});

test.each([
  ["--tp 8 --dp 8 --enable-dp-attention --enable-deepep-moe", "0.4.8.post1", "0.4.9"],
  ["--lora-paths a=acme/a --disable-radix-cache", "0.4.6.post1", "0.4.6.post2"],
  ["--quantization fp8 --enable-flashinfer-trtllm-moe", "0.4.10", "0.4.10.post1"],
])("%s is refused at %s, and not at %s", (words, last, next) => {
  const errors = (release) =>
    open(`${serve} ${words}`, { release }).findings.filter(({ severity }) => severity === "error");
  expect([errors(last).length, errors(next).length]).toEqual([1, 0]);
});
