import { expect, test } from "vitest";
import { shownValues } from "../../server/src/sglang";
import { serverOf } from "../support/constraints";

const trainer = (flags) => serverOf(`--hf-checkpoint /models/Qwen3-30B-A3B ${flags}`, { entry: "trainer" });
const rules = (flags) => trainer(flags).findings.map(({ rule }) => rule);
const shown = (flags, key) => shownValues(trainer(flags).launch).find((value) => value.key === key);
const dpAttention = "--rollout-num-gpus-per-engine 8 --sglang-dp-size 8 --sglang-enable-dp-attention";

test("DP-aware routing is shown, and is no problem", () => {
  expect(rules(dpAttention)).toEqual([]);
  expect(shown(dpAttention, "routerDpAware")).toMatchObject({ value: true, hint: "router is DP-aware" });
  expect(shown(`${dpAttention} --router-dp-aware`, "routerDpAware")?.hint).toBeUndefined();
  expect(shown(`${dpAttention} --use-miles-router`, "routerDpAware")).toBeUndefined();
  expect(shown(`${dpAttention} --sglang-router-ip 10.0.0.1`, "routerDpAware")).toBeUndefined();
});

test("changed defaults are shown until the flag is written", () => {
  expect(shown("--colocate", "prefillCudaGraph")?.value).toBe("disabled");
  expect(shown("--colocate --sglang-cuda-graph-backend-prefill disabled", "prefillCudaGraph")).toBeUndefined();
  expect(shown("--use-session-server", "routerPolicy")?.value).toBe("manual");
  expect(shown("--use-session-server --sglang-router-policy random", "routerPolicy")).toBeUndefined();
});

test("prefixes work with the FSDP backend alone", () => {
  expect(rules("--sglang-mem-fraction 0.7")).toEqual(["unknown-flag"]);
  expect(rules("--train-backend megatron --sglang-mem-fraction 0.7")).toEqual(["unknown-flag"]);
  expect(rules("--train-backend fsdp --sglang-mem-fraction 0.7")).toEqual([]);
  expect(rules("--sglang-mem-fraction 0.7 --train-backend=fsdp")).toEqual([]);
});

test("a flag is overridden only under its condition, and with another value", () => {
  expect(rules("--sglang-dtype bfloat16")).toEqual([]);
  expect(rules("--sglang-dtype float16 --fp16")).toEqual([]);
  expect(rules("--sglang-dtype bfloat16 --fp16")).toEqual(["miles-overrides-flag"]);
});

test("the trainer fills in LoRA settings, and an engine file may change the sizes", () => {
  expect(rules("--sglang-enable-lora")).toEqual([]);
  expect(rules("--rollout-num-gpus-per-engine 4 --sglang-tp-size 8 --sglang-config e.yaml")).toEqual([]);
});
