import { describe, expect, test } from "vitest";
import { BoundLaunch } from "../../server/src/launch/bound-launch";
import { Doubts } from "../../server/src/launch/doubts";
import { defaultOptions } from "../../server/src/launch/options";
import { emptyReading } from "../../server/src/launch/reading";
import { constraintRules } from "../../server/src/rules/constraints";
import { runRules } from "../../server/src/rules/run-rules";
import { serverOf } from "../support/constraints";
import { launchOf } from "../support/launches";
import { open } from "../support/project";

const dpa = "--tp 8 --dp 8 --enable-dp-attention";
const deepEp = `${dpa} --moe-a2a-backend deepep`;
const cap = "SGLANG_DEEPEP_NUM_MAX_DISPATCH_TOKENS_PER_RANK";
const qwen = "--model-path Qwen/Qwen3-8B";
const eagle = "--max-running-requests 2048 --speculative-algorithm EAGLE";
const sizes = (steps, topK, tokens) =>
  `--speculative-num-steps ${steps} --speculative-eagle-topk ${topK} --speculative-num-draft-tokens ${tokens}`;

function severityOf(rule, flags, given = {}) {
  const { launch, findings } = serverOf(flags, given);
  expect(launch.binding.faults).toEqual([]);
  return findings.find((finding) => finding.rule === rule)?.severity;
}

/** For each rule: the flags, the severity that they get if any, and what surrounds them. */
const cases = {
  "deepep-graph-batch-above-dispatch-tokens": [
    [`${deepEp} --cuda-graph-max-bs 256`, "error", { env: { [cap]: "128" } }],
    [`${deepEp} --cuda-graph-max-bs 256`, "warning"],
    [`${deepEp} --cuda-graph-bs 8 256`, "warning"],
    [`${deepEp} --cuda-graph-max-bs 256 --max-running-requests 1024`, undefined],
    [`${deepEp} --cuda-graph-max-bs 256 --enable-two-batch-overlap`, undefined],
    [`${deepEp} --cuda-graph-max-bs 256 --disaggregation-mode prefill`, undefined],
    [`${deepEp} --cuda-graph-max-bs 256 --disable-cuda-graph`, undefined],
    [`${deepEp} --cuda-graph-max-bs 256 --model-path /model`, undefined],
    [`${deepEp} --cuda-graph-max-bs 64 ${eagle} ${sizes(2, 1, 3)}`, "warning", { env: { [cap]: "128" } }],
    ["--tp 8 --moe-a2a-backend deepep --cuda-graph-max-bs 256", undefined],
  ],
  "mla-backend-tree-speculation": [
    [`${eagle} ${sizes(3, 2, 4)} --attention-backend flashinfer`, "error", { release: "0.4.6" }],
    [`${eagle} ${sizes(3, 2, 4)} --attention-backend flashinfer --page-size 16`, undefined, { release: "0.4.6" }],
    [`${eagle} ${sizes(3, 2, 4)} --attention-backend fa3 --decode-attention-backend flashmla`, "error"],
    [`${eagle} ${sizes(3, 2, 4)} --attention-backend flashinfer --speculative-draft-attention-backend fa3`, undefined],
    [`${qwen} ${eagle} ${sizes(3, 2, 4)} --attention-backend flashinfer`, undefined],
  ],
  "deterministic-chunk-below-alignment": [
    [`${dpa} --enable-deterministic-inference --attention-backend triton --chunked-prefill-size 8192`, "warning"],
    ["--enable-deterministic-inference --attention-backend triton --chunked-prefill-size -1", undefined],
    ["--enable-deterministic-inference --attention-backend fa3 --chunked-prefill-size 1024", undefined],
    [
      "--enable-deterministic-inference --attention-backend triton --chunked-prefill-size 1024",
      undefined,
      { env: { SGLANG_TRITON_PREFILL_TRUNCATION_ALIGN_SIZE: "1024" } },
    ],
  ],
  "deterministic-attention-backend": [
    ["--enable-deterministic-inference --attention-backend flashinfer", "error"],
    [`${qwen} --enable-deterministic-inference --attention-backend fa4`, "error", { release: "0.5.15" }],
    [`${qwen} --enable-deterministic-inference --attention-backend fa4`, undefined, { release: "0.5.16" }],
  ],
  "moe-dense-tp-size-value": [
    ["--tp 8 --moe-dense-tp-size 8", "error", { release: "0.5.12.post1" }],
    ["--tp 8 --moe-dense-tp-size 8", undefined, { release: "0.5.13" }],
    ["--tp 8 --moe-dense-tp-size 2 --enable-prefill-cp --cp-strategy zigzag", undefined],
  ],
  "dp-lm-head-needs-dp-attention": [
    ["--tp 8 --enable-dp-lm-head", "error", { release: "0.5.2" }],
    ["--tp 8 --enable-dp-lm-head", undefined, { release: "0.5.3" }],
    ["--model-path deepseek-ai/DeepSeek-V3.2 --tp 8 --dp 8 --enable-dp-lm-head", undefined, { release: "0.5.6" }],
  ],
  "dspark-dp-attention-a2a-backend": [
    [`${dpa} --speculative-algorithm DSPARK --moe-a2a-backend megamoe`, "error", { release: "0.5.17" }],
    [`${dpa} --speculative-algorithm DSPARK --moe-a2a-backend megamoe`, undefined],
  ],
  "speculative-num-steps-without-topk": [
    [`${eagle} --speculative-num-steps 3 --speculative-draft-model-path google/gemma-4-31B-it-assistant`, undefined],
    [`${eagle} --speculative-num-steps 3 --speculative-adaptive`, undefined],
  ],
  "trtllm-attention-needs-blackwell": [
    [`${qwen} --decode-attention-backend trtllm_mha`, "error", { gpu: "h100", release: "0.5.9" }],
    [`${qwen} --decode-attention-backend trtllm_mha`, undefined, { gpu: "h100", release: "0.5.10" }],
    ["--attention-backend trtllm_mla", undefined],
  ],
  "moe-dp-size-layout": [
    [`${qwen} --tp 8 --attn-cp-size 2 --moe-dp-size 2 --ep 2`, "error"],
    [`${qwen} --tp 8 --attn-cp-size 2 --moe-dp-size 2 --ep 4`, undefined],
    [`${qwen} --tp 8 --moe-dp-size 2`, "error"],
    [`${qwen} --tp 8 --moe-dp-size 2`, undefined, { release: "0.5.10" }],
  ],
  "value-out-of-range": [
    ["--nnodes 0", "error"],
    ["--base-gpu-id -1", "error"],
    ["--base-gpu-id 0", undefined],
    ["--dp 0", "warning"],
  ],
  "mem-fraction-out-of-range": [
    ["--mem-fraction-static 0", "error"],
    ["--mem-fraction-static 1", undefined],
    ["--mem-fraction-static 1.05", "warning"],
    ["--mem-fraction-static 85 --max-total-tokens 1000", "warning"],
  ],
  "attention-tp-must-divide-heads": [
    ["--tp 24 --dp 3 --enable-dp-attention", undefined],
    ["--tp 6 --device cpu", undefined],
  ],
  "dist-init-addr-needs-port": [
    ["--tp 16 --nnodes 2 --dist-init-addr 10.0.0.1", "error"],
    ["--tp 16 --nnodes 2 --dist-init-addr [::1]:5000", undefined],
  ],
  "dp-attention-with-dp-size-one": [["--tp 8 --enable-dp-attention --dwdp-size 8", undefined]],
};

describe.each(Object.entries(cases))("%s", (rule, rows) => {
  test.each(rows.map(([flags, severity, given]) => [flags, severity, given ?? {}]))(
    "%s gives %s with %j",
    (flags, severity, given) => expect(severityOf(rule, flags, given)).toBe(severity),
  );
});

test.each([
  ["--tp 8 --dp 3 --enable-dp-attention", "error"],
  // Older releases refuse the flag itself.
  [`${qwen} --tp 8 --attn-cp-size 3`, "error"],
  // Older releases accept it.
  ["--enable-torch-compile --disable-cuda-graph-padding", "warning"],
])("where the release is assumed, %s is at most %s", (flags, severity) => {
  const doubts = new Doubts();
  const launches = [new BoundLaunch(launchOf(flags.split(" ")), [], defaultOptions, doubts)];
  const subject = { file: "/project/argv", reading: emptyReading(), launches, options: defaultOptions, doubts };
  expect(runRules(subject, constraintRules).findings.map((finding) => finding.severity)).toEqual([severity]);
});

test("a trainer's findings and fixes use its own spellings", () => {
  const flags = "--hf-checkpoint /m/Qwen3-30B-A3B --rollout-num-gpus-per-engine 8 --sglang-enable-eplb";
  const [finding] = serverOf(flags, { entry: "trainer" }).findings;
  expect(finding.message).toContain("--sglang-ep-size");
  expect(finding.fixes.map(({ title }) => title)).toEqual(["Remove --sglang-enable-eplb", "Add --sglang-ep-size 8"]);
});

describe("a refusal that rests on an unset variable", () => {
  const server = "python3 -m sglang.launch_server --model-path /m --moe-a2a-backend mori --chunked-prefill-size 8192";
  const service = `services:\n  llm:\n    image: lmsysorg/sglang:v0.5.18\n    command: ${server}\n`;
  const pod = `kind: Pod\nspec:\n  containers:\n    - image: lmsysorg/sglang:v0.5.18\n      command: [${server.split(" ").join(", ")}]\n`;

  test.each([
    ["serve.sh", server, "error"],
    ["serve.sh", `source ./site.sh\n${server}`, "warning"],
    ["serve.sh", `docker run --env-file site.env lmsysorg/sglang:v0.5.18 ${server}`, "warning"],
    ["compose.yaml", service, "error"],
    ["compose.yaml", `${service}    env_file: site.env\n`, "warning"],
    ["pod.yaml", pod, "error"],
    ["pod.yaml", `${pod}      envFrom: [{ configMapRef: { name: site } }]\n`, "warning"],
  ])("in %s as %j is of severity %s", (file, text, severity) => {
    const { findings } = open(text, { file, release: "0.5.18" });
    expect(findings.find(({ rule }) => rule === "mori-chunk-above-dispatch-tokens")?.severity).toBe(severity);
  });
});
