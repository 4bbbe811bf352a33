import { backendFlags, flagChoosing, flagDecodingOn } from "../../sglang/backend";
import { capabilityText, type GpuFamily } from "../../sglang/gpu";
import { hasOwnKernels, mayRunOnAmd } from "../../sglang/vendor";
import { listOf } from "../../text/prose";
import type { Rule } from "../rule";
import { constraint } from "./constraint";
import { served, serverScript } from "./examples";
import { flagForMissing, hasKernel, keepsFa3, kernelsNamedBy, trtllmMha, trtllmMhaPrefill } from "./kernels";

const [both] = backendFlags;

const labels: Readonly<Record<GpuFamily, string>> = {
  volta: "SM70",
  turing: "SM75",
  ampere: "Ampere",
  ada: "Ada",
  hopper: "Hopper (SM90)",
  blackwell: "data-centre Blackwell (SM100)",
  sm120: "GeForce or RTX PRO Blackwell (SM120)",
  amd: "AMD GPUs",
};

/** The first release that pins a build of sgl-kernel whose `CMakeLists.txt` has no target for SM75. */
const withoutTuring = "0.5.1.post3";

/** Whether the launch's GPU has the kernels that it asks for. */
export const gpuRules: readonly Rule[] = [
  constraint({
    id: "trtllm-attention-needs-blackwell",
    effect: "refuses",
    verified: "0.5.23",
    summary: "An attention backend that needs Blackwell is used on another GPU.",
    example: served(`--tp 8 ${both} trtllm_mla`, `--tp 8 ${both} fa3`, { gpu: "h200" }),
    check(input) {
      const { flags, effective, fix } = input;
      const gpu = effective.gpu();
      if (gpu === undefined || gpu === "blackwell" || gpu === "sm120") return undefined;
      const mayDecode = hasKernel(input, trtllmMha, gpu);
      const mla = ["trtllm_mla", "tokenspeed_mla", "cutedsl_mla"].find((backend) => flagDecodingOn(effective, backend));
      const prefills = effective.prefillBackend() === "trtllm_mha" && !hasKernel(input, trtllmMhaPrefill, gpu);
      if (!mla && !prefills && (mayDecode || effective.decodeBackend() !== "trtllm_mha")) return undefined;
      const backend = mla ?? "trtllm_mha";
      const at = backendFlags.filter((flag) => flags.use(flag)?.value === backend);
      return {
        at,
        message: `The ${backend} backend needs a Blackwell GPU${!mla && mayDecode ? " for prefill" : ""}, and this runs on ${effective.statedGpu()?.name}. Choose another backend, or let SGLang choose.`,
        fixes: [fix(Object.fromEntries(at.map((flag) => [flag, null])))],
        dependsOnRelease: !mla && (!prefills || gpu === "hopper"),
      };
    },
  }),
  constraint({
    id: "fa3-on-blackwell",
    effect: "refuses",
    failsLater: "`create_flashattention_v3_backend` in `layers/attention/attention_registry.py`",
    since: "0.4.6.post2",
    verified: "0.5.23",
    summary: "FlashAttention 3 is chosen for a Blackwell GPU.",
    example: served(`--tp 8 ${both} fa3`, `--tp 8 ${both} trtllm_mla`, { gpu: "b200" }),
    check(input) {
      const { effective, shown, fix } = input;
      const flag = flagChoosing(effective, "fa3");
      const gpu = flag ? effective.knownGpu() : undefined;
      if (!flag || gpu?.architecture !== "blackwell" || effective.isModel("deepseek-v4")) return undefined;
      if (!keepsFa3(input)) return undefined;
      return {
        at: [flag],
        message: `${shown(flag)} runs on Ampere and Hopper, and fails to start on ${gpu.name}. Choose another backend, or let SGLang choose.`,
        fixes: [fix({ [flag]: null })],
      };
    },
  }),
  constraint({
    id: "kernel-needs-other-gpu",
    effect: "refuses",
    // A trainer's script often rules out a GPU for some of its options, in checks that we do not follow.
    programs: ["server"],
    failsLater:
      "`layers/attention/attention_registry.py`, `_dispatch_explicit_backend` in `layers/quantization/fp8_utils.py`, or `initialize_moe_config` in `layers/moe/utils.py`",
    summary: "An attention backend, an expert kernel or a GEMM backend does not exist for the launch's GPU.",
    example: served(`${both} trtllm_mha`, `${both} flashinfer`, { gpu: "rtx5090", model: "Qwen/Qwen3-8B" }),
    check(input) {
      const { effective, withoutDoubts, shown, fix } = input;
      const kernel = withoutDoubts(() => kernelsNamedBy(input).find((each) => flagForMissing(input, each)));
      const flag = kernel && flagForMissing(input, kernel);
      const gpu = flag ? effective.knownGpu() : undefined;
      if (!kernel || !flag || !gpu?.family || hasOwnKernels(effective)) return undefined;
      // A guess is not worth much against settings that only AMD's GPUs take.
      if (gpu.family !== "amd" && mayRunOnAmd(effective)) return undefined;
      const having = (Object.keys(kernel.runsOn) as GpuFamily[]).filter((family) => hasKernel(input, kernel, family));
      const needs = having.length > 3 ? [] : having.map((family) => labels[family]);
      const use = kernel.use ? ` ${kernel.use}` : "";
      const cause =
        needs.length > 0
          ? `needs ${listOf(needs, "or")}${use}, so it fails on ${gpu.name}`
          : `does not work on ${gpu.name}${use}`;
      return {
        at: [flag],
        message: `${shown(flag)} ${cause}. Remove it${flag === "--kv-cache-dtype" ? ", or use fp8_e5m2" : ""}.`,
        severity: kernel.isUnread ? "warning" : undefined,
        fixes: [fix({ [flag]: null })],
        dependsOnRelease: Boolean(kernel.since ?? kernel.runsOn[gpu.family]),
      };
    },
  }),
  constraint({
    id: "gpu-too-old",
    effect: "refuses",
    programs: ["server"],
    failsLater:
      "`maybe_downgrade_dtype_for_legacy_gpu` in `model_executor/model_runner_components/load_model_utils.py`, or the indexer in `layers/attention/dsa/dsa_indexer.py`",
    summary: "The GPU is older than any that SGLang runs this model on.",
    example: {
      bad: serverScript("", { gpu: "v100", model: "Qwen/Qwen3-0.6B" }),
      good: serverScript("", { gpu: "l4", model: "Qwen/Qwen3-0.6B" }),
    },
    check({ effective, since }) {
      const gpu = effective.knownGpu();
      if (!gpu?.capability || gpu.capability >= 90 || hasOwnKernels(effective)) return undefined;
      const has = `${gpu.name} has ${capabilityText(gpu.capability)}`;
      if (gpu.capability < 75) {
        return {
          at: [],
          message: `SGLang needs compute capability 7.5 and ${has}, so start-up fails. Use a newer GPU.`,
        };
      }
      if (gpu.capability < 80 && since(withoutTuring)) {
        return {
          at: ["--model-path"],
          message: `From SGLang ${withoutTuring} on, the published kernels need compute capability 8.0, and ${has}. Use a newer GPU.`,
          severity: "warning",
          dependsOnRelease: true,
        };
      }
      if (!effective.isModel("dsa") && !effective.isModel("deepseek-v4")) return undefined;
      return {
        at: ["--model-path"],
        message: `The sparse attention of ${effective.knownModel()?.label} needs compute capability 9.0, and ${has}. Use a newer GPU.`,
        severity: "warning",
      };
    },
  }),
];
