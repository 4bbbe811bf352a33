import { backendFlags, flagChoosing } from "../../sglang/backend";
import type { GpuFamily } from "../../sglang/gpu";
import { isDense } from "../../sglang/model-name";
import { loadedFormatOf } from "../../sglang/weight-format";
import type { ConstraintInput } from "./input";
import { relaxed } from "./verification";

/** A kernel that only some GPUs have. */
interface Kernel {
  /** The flag that chooses it, and the values that do. Without values it is a switch. */
  readonly flag: string;
  readonly values?: readonly string[];
  /** The GPUs that have it. A release stands for the first in which they do. */
  readonly runsOn: Readonly<Partial<Record<GpuFamily, true | string>>>;
  /** The releases in which the limit holds. */
  readonly since?: string;
  readonly until?: string;
  /** Whether a launch that chooses it comes to use it. */
  readonly isUsed?: (input: ConstraintInput) => boolean;
  /** For a message: the use to which the limit is confined. */
  readonly use?: string;
  /** The check is the kernel library's own, which we have not read. */
  readonly isUnread?: true;
}

const attention = "--attention-backend";
const kv = "--kv-cache-dtype";

const blackwells = { blackwell: true, sm120: true } as const;
const fromHopper = { hopper: true, ...blackwells } as const;
const fromAda = { ada: true, ...fromHopper } as const;
const nvidia = { volta: true, turing: true, ampere: true, ...fromAda } as const;
const anyGpu = { ...nvidia, amd: true } as const;

/** That cache type makes SGLang leave fa3 first. */
export const keepsFa3 = ({ effective }: ConstraintInput): boolean => (effective.kv() ?? "fp8_e5m2") !== "fp8_e5m2";
const hasFp8 = ({ effective }: ConstraintInput): boolean => loadedFormatOf(effective)?.method === "fp8";

const hybrid: Partial<Kernel> = {
  isUsed: ({ effective }) => effective.isModel("qwen-hybrid"),
  use: "for a model with linear attention",
};
const fp8Gemm = { flag: "--fp8-gemm-backend", isUsed: hasFp8 };
const experts = { isUsed: ({ effective }: ConstraintInput): boolean => !isDense(effective), isUnread: true } as const;
const runner = { ...experts, flag: "--moe-runner-backend" };

export const trtllmMha: Kernel = {
  flag: attention,
  values: ["trtllm_mha"],
  runsOn: { blackwell: true, hopper: "0.5.10", sm120: "0.5.10" },
};
export const trtllmMhaPrefill: Kernel = {
  ...trtllmMha,
  runsOn: { blackwell: true, hopper: relaxed },
  isUsed: ({ effective }) => effective.prefillBackend() === "trtllm_mha",
  use: "for prefill",
};

/** The first that a launch lacks is reported. */
export const kernels: readonly Kernel[] = [
  { ...trtllmMhaPrefill, until: "0.5.10", use: undefined },
  trtllmMhaPrefill,
  trtllmMha,
  {
    flag: attention,
    values: ["trtllm_mla", "tokenspeed_mla"],
    runsOn: { blackwell: true, sm120: "0.5.4.post2" },
    isUsed: ({ effective }) => /^t\w+_mla$/.test(effective.decodeBackend() ?? ""),
  },
  { flag: attention, values: ["cutedsl_mla"], runsOn: { blackwell: true } },
  {
    flag: attention,
    values: ["fa3"],
    runsOn: { ampere: "0.4.6.post2", ada: "0.4.6.post2", hopper: true },
    // `fa3-on-blackwell` has the newer GPUs, and AMD's pass SGLang's check.
    isUsed: (input) => keepsFa3(input) && !isAny(input, "blackwell", "sm120", "amd"),
  },
  {
    flag: attention,
    values: ["fa3"],
    runsOn: { hopper: true },
    isUsed: (input) => isAny(input, "ampere", "ada") && keepsFa3(input) && input.effective.mla() === true,
    use: "for a model with MLA",
  },
  { flag: attention, values: ["fa3", "fa4", "flashinfer"], runsOn: nvidia, isUnread: true },
  { flag: attention, values: ["aiter", "wave"], runsOn: { amd: true }, isUnread: true },
  { flag: attention, values: ["hpc_ops"], runsOn: { hopper: true } },
  { flag: attention, values: ["flashmla"], runsOn: { hopper: true, blackwell: true }, isUnread: true },
  { flag: attention, values: ["cutlass_mla"], runsOn: { blackwell: true }, isUnread: true },
  {
    flag: attention,
    values: ["flashinfer"],
    runsOn: { ...anyGpu, blackwell: undefined, sm120: undefined },
    since: "0.5.3",
    until: "0.5.10",
    ...hybrid,
    isUsed: ({ effective }) => effective.backend() === "flashinfer" && effective.isModel("qwen-hybrid"),
  },
  { flag: attention, values: ["flashinfer"], runsOn: { ...anyGpu, blackwell: undefined }, since: "0.5.16", ...hybrid },
  { flag: attention, values: ["fa4"], runsOn: { ...anyGpu, sm120: undefined }, since: "0.5.16", ...hybrid },
  {
    flag: kv,
    values: ["fp8_e4m3"],
    runsOn: { ...fromAda, amd: true },
    isUsed: ({ effective }) => effective.decodeBackend() === "triton",
    use: "with the triton backend",
    isUnread: true,
  },
  { flag: kv, values: ["fp4_e2m1", "fp4_mx_block16"], runsOn: nvidia, since: "0.5.9" },
  { flag: kv, values: ["nvfp4", "mxfp8"], runsOn: blackwells, since: "0.5.16" },
  { ...fp8Gemm, values: ["flashinfer_trtllm"], runsOn: { blackwell: true }, since: "0.5.10" },
  { ...fp8Gemm, values: ["flashinfer_trtllm", "flashinfer_cutlass"], runsOn: blackwells },
  { ...fp8Gemm, values: ["flashinfer_deepgemm"], runsOn: { hopper: true } },
  { ...fp8Gemm, values: ["cutlass"], runsOn: { sm120: true }, since: "0.5.16" },
  { ...fp8Gemm, values: ["deep_gemm"], runsOn: fromHopper },
  { ...fp8Gemm, values: ["aiter"], runsOn: { amd: true } },
  { ...runner, values: ["flashinfer_trtllm", "flashinfer_trtllm_routed"], runsOn: { blackwell: true } },
  { ...runner, values: ["flashinfer_cutedsl"], runsOn: blackwells },
  { ...runner, values: ["flashinfer_mxfp4"], runsOn: { blackwell: true, hopper: "0.5.12", sm120: "0.5.17" } },
  { ...runner, values: ["deep_gemm", "flashinfer_cutlass"], runsOn: nvidia },
  { ...runner, values: ["deep_gemm"], runsOn: fromHopper },
  { ...experts, flag: "--moe-a2a-backend", values: ["mori"], runsOn: { amd: true } },
  { flag: "--enable-single-batch-overlap", runsOn: { ...anyGpu, hopper: undefined }, since: "0.5.13" },
];

const choosingFlags = [...new Set([...backendFlags, ...kernels.map(({ flag }) => flag)])];

/** Those whose switch or value is written, which few are. */
export function kernelsNamedBy({ flags }: ConstraintInput): Kernel[] {
  const written = choosingFlags.flatMap((flag) => (flags.use(flag) ? String(flags.use(flag)?.value) : []));
  return written.length > 0
    ? kernels.filter(({ values }) => values?.some((each) => written.includes(each)) ?? true)
    : [];
}

function isAny({ effective }: ConstraintInput, ...families: GpuFamily[]): boolean {
  return families.some((family) => effective.knownGpu()?.family === family);
}

export function hasKernel({ since }: ConstraintInput, { runsOn }: Kernel, family: GpuFamily): boolean {
  const first = runsOn[family];
  return first === true || (first !== undefined && since(first));
}

function chooserOf({ flags, effective, given }: ConstraintInput, { flag, values }: Kernel): string | undefined {
  if (flag === attention) return values?.map((value) => flagChoosing(effective, value)).find(Boolean);
  const isChosen = flags.use(flag) && (!values || values.includes(String(flags.use(flag)?.value)));
  return isChosen && given(flag) && (!values || flags.text(flag)) ? flag : undefined;
}

/** The written flag that chooses a kernel, if the launch comes to use it and its GPU lacks it. */
export function flagForMissing(input: ConstraintInput, kernel: Kernel): string | undefined {
  const { effective, since } = input;
  const flag = chooserOf(input, kernel);
  if (!flag || (kernel.since && !since(kernel.since)) || (kernel.until && since(kernel.until))) return undefined;
  const family = effective.knownGpu()?.family;
  return family && !hasKernel(input, kernel, family) && (kernel.isUsed?.(input) ?? true) ? flag : undefined;
}
