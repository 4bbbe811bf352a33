export type GpuFamily = "ampere" | "hopper" | "blackwell" | "amd";

export interface Gpu {
  readonly family: GpuFamily;
  /** In GiB, roughly. Absent for a GPU that is sold in several sizes. */
  readonly memory?: number;
}

const gpus: readonly (readonly [RegExp, Gpu])[] = [
  [/\ba[18]00\b/, { family: "ampere" }],
  [/\bh[18]00\b/, { family: "hopper", memory: 80 }],
  [/\bg?h200\b|\bh20\b/, { family: "hopper", memory: 96 }],
  [/\bg?b[23]00\b/, { family: "blackwell", memory: 178 }],
  [/\bmi3\d\dx\b/, { family: "amd", memory: 192 }],
];

/** The GPU that a recipe or a node label names: `gb200`, `NVIDIA-H100-80GB-HBM3`, `mi355x`. */
export function gpuNamed(text: string): Gpu | undefined {
  const name = text.toLowerCase().replaceAll("_", "-");
  const [only, ...others] = gpus.filter(([pattern]) => pattern.test(name));
  return others.length === 0 ? only?.[1] : undefined;
}

/** The prefill chunk that SGLang picks for a GPU with this much memory. */
export function defaultChunk(memory: number): number {
  if (memory < 60) return memory < 35 ? 2048 : 4096;
  return memory < 160 ? 8192 : 16384;
}
