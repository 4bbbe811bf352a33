import type { Example } from "../rule";

/** Speculation that trips no rule by itself. */
export const eagle = "--speculative-algorithm EAGLE --max-running-requests 64";

export const llama = { model: "meta-llama/Llama-3.1-8B-Instruct" };
export const sparse = { model: "deepseek-ai/DeepSeek-V3.2" };

export interface Surroundings {
  readonly model?: string;
  readonly release?: string;
}

/**
 * An example of two server launches that differ in their flags. Assignments that lead either text become exports:
 * `served("A=1 --tp 8", "--tp 8")`.
 */
export function served(bad: string, good: string, surroundings: Surroundings = {}): Example {
  const { model = "deepseek-ai/DeepSeek-R1", release } = surroundings;
  const script = (text: string): string => {
    const [variables = "", ...flags] = ` ${text}`.split(/ (?=--)/);
    const exports = variables.split(" ").flatMap((assignment) => (assignment ? `export ${assignment}\n` : []));
    const lines = ["python3 -m sglang.launch_server", `--model-path ${model}`, ...flags];
    return `${exports.join("")}${lines.join(" \\\n  ")}\n`;
  };
  // Written out on use, since every start would pay for hundreds of them.
  return {
    release,
    get bad() {
      return script(bad);
    },
    get good() {
      return script(good);
    },
  };
}

/** An example of two recipes for this GPU that differ in their attention backend. */
export function onGpu(gpu: string, bad: string, good: string): Example {
  const recipe = (backend: string): string => `name: example
model:
  path: deepseek-ai/DeepSeek-R1
  container: lmsysorg/sglang:v0.5.18
  precision: fp8
resources:
  gpu_type: ${gpu}
  gpus_per_node: 8
  agg_nodes: 1
  agg_workers: 1
backend:
  type: sglang
  sglang_config:
    aggregated:
      tp-size: 8
      attention-backend: ${backend}
`;
  return { file: "recipe.yaml", bad: recipe(bad), good: recipe(good) };
}
