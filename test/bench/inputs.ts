// Generated inputs. Each of the files that an editor opens has a mistake, so that diagnostics prove that work was done.
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const range = (count: number) => Array.from({ length: count }, (_, index) => index);
const lines = (indent: number, texts: string[]) => texts.map((text) => " ".repeat(indent) + text).join("\n");

export function write(path: string, text: string): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

export function yamlFilesIn(folder: string): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names.filter((name) => /\.ya?ml$/.test(name)).map((name) => join(folder, name));
}

function settings(seed: number): [string, string | number | true][] {
  const size = [4, 8][seed % 2];
  return [
    ["served-model-name", "acme/large-moe"],
    ["trust-remote-code", true],
    ["tp-size", size],
    ["dp-size", size],
    ["ep-size", size],
    ["enable-dp-attention", true],
    ["enable-dp-lm-head", true],
    ["moe-dense-tp-size", 1],
    ["moe-a2a-backend", "deepep"],
    ["attention-backend", "flashinfer"],
    ["kv-cache-dtype", "fp8_e4m3"],
    ["quantization", "fp8"],
    ["mem-fraction-static", (70 + (seed % 20)) / 100],
    ["context-length", 9600 + seed],
    ["chunked-prefill-size", 32768],
    ["max-prefill-tokens", 32768],
    ["max-running-requests", 512],
    ["cuda-graph-max-bs", 64],
    ["page-size", 64],
    ["disable-radix-cache", true],
    ["stream-interval", 30],
    ["watchdog-timeout", 1000],
    ["decode-log-interval", 10],
    ["enable-metrics", true],
  ];
}

const variables = [
  "PYTHONUNBUFFERED=1",
  "NCCL_DEBUG=WARN",
  "NCCL_CUMEM_ENABLE=1",
  "NCCL_MNNVL_ENABLE=1",
  "TORCH_CUDA_ARCH_LIST=9.0",
  "SGLANG_ENABLE_JIT_DEEPGEMM=1",
  "SGLANG_DISAGGREGATION_BOOTSTRAP_TIMEOUT=1000",
  "SGLANG_DISAGGREGATION_WAITING_TIMEOUT=1000",
  "SGLANG_DEEPEP_NUM_MAX_DISPATCH_TOKENS_PER_RANK=512",
  "HF_HUB_OFFLINE=1",
];

/** 100 lines, and one more for each extra key of each of its two roles. */
export function recipe(seed: number, extraKeys: string[] = []): string {
  const environment = variables.map((each) => each.replace(/=(.*)/, ': "$1"'));
  const block = (role: string) => [
    ...settings(seed).map(([name, value]) => `${name}: ${value}`),
    `disaggregation-mode: ${role}`,
    "disaggregation-transfer-backend: nixl",
    ...extraKeys,
  ];
  return `name: large-moe-${seed}
model:
  path: large-moe
  container: lmsysorg/sglang:v0.5.${12 + (seed % 4)}
  precision: fp8

resources:
  gpu_type: h200
  gpus_per_node: ${[4, 8][seed % 2]}
  prefill_nodes: 1
  prefill_workers: 1
  decode_nodes: 1
  decode_workers: 1

backend:
  prefill_environment:
${lines(4, environment)}
  decode_environment:
${lines(4, environment)}

  sglang_config:
    prefill:
${lines(6, block("prefill"))}

    decode:
${lines(6, block("decode"))}

benchmark:
  type: sa-bench
  isl: 8192
  osl: 1024
  concurrencies: "256x512"
`;
}

export const mistakenRecipe = recipe(1).replace("decode-log-interval", "decode-log-intervall");

/** 100 lines, with four paths to one launch. */
export function script(seed: number): string {
  const flags = settings(seed).map(([name, value]) => `--${name}${value === true ? "" : ` ${value}`} \\`);
  return `#!/usr/bin/env bash
# launchlint: sglang=0.5.14
# Serves a model, waits for it, and measures it at several concurrencies.
set -euo pipefail

MODEL=\${MODEL:-acme/large-moe}
PORT=\${PORT:-30000}
RESULTS=\${RESULTS:-/tmp/results}
LOG=$RESULTS/server.log

${variables.map((each) => `export ${each}`).join("\n")}

wait_for_server() {
  local tries=0
  until grep -q "ready to roll" "$LOG"; do
    tries=$((tries + 1))
    if ((tries > 600)); then
      echo "The server did not start." >&2
      return 1
    fi
    sleep 1
  done
}

EXTRA=()
case "$SCENARIO" in
  balanced)
    EXTRA+=(--scheduler-recv-interval 10)
    ;;
  high-throughput)
    EXTRA+=(--scheduler-recv-interval 30 --schedule-conservativeness 3.33)
    ;;
  *)
    echo "Unknown scenario: $SCENARIO" >&2
    exit 2
    ;;
esac

if [[ $SPECULATE == yes ]]; then
  EXTRA+=(--speculative-algorithm EAGLE --speculative-num-steps 3)
  EXTRA+=(--speculative-eagle-topk 1 --speculative-num-draft-tokens 4)
fi

mkdir -p $RESULTS
python3 -m sglang.launch_server \\
  --model-path "$MODEL" \\
  --host 0.0.0.0 \\
  --port "$PORT" \\
${lines(2, flags)}
  --log-levl info \\
  "\${EXTRA[@]}" >"$LOG" 2>&1 &
SERVER=$!
trap 'echo "The server was process $SERVER."' EXIT
wait_for_server

for concurrency in 64 128 256 512; do
  python3 -m sglang.bench_serving \\
    --backend sglang \\
    --port "$PORT" \\
    --dataset-name random \\
    --random-input-len 8192 \\
    --random-output-len 1024 \\
    --max-concurrency "$concurrency" \\
    --output-file "$RESULTS/$concurrency.json"
done

ls "$RESULTS"
echo "Results are in $RESULTS."
`;
}

/** 9,000 lines. */
export function masterConfig(): string {
  const worker = (role: string, row: number) =>
    `        ${role}:\n${lines(10, [`num-worker: ${row + 1}`, "tp: 8", "ep: 8", "dp-attn: true"])}`;
  const row = (index: number) =>
    `      - conc-list: [${2 ** (index + 3)}]\n${worker("prefill", index)}\n${worker("decode", index)}\n`;
  const entry = (index: number) => `moe${index}-fp8-h200:
  image: ${index % 2 ? "acme/other-engine:1.0" : "lmsysorg/sglang:v0.5.14"}
  model: acme/large-moe
  model-prefix: moe${index}
  runner: h200
  precision: fp8
  framework: ${index % 2 ? "dynamo-trt" : "dynamo-sglang"}
  multinode: true
  scenarios:
    fixed-seq-len:
    - isl: 8192
      osl: 1024
      search-space:
${range(7).map(row).join("")}`;
  return range(100).map(entry).join("");
}

export function writeCorpus(folder: string): string {
  for (const seed of range(500)) write(join(folder, `recipes/${seed % 10}/${seed}.yaml`), recipe(seed));
  write(join(folder, "configs/master.yaml"), masterConfig());
  return folder;
}

export function writeScripts(folder: string): string[] {
  return range(92).map((seed) => write(join(folder, `serve-${seed}.sh`), script(seed)));
}

/** The texts of a workload, by file name, at `scale` times its smallest size. */
export const workloads: Record<string, (scale: number) => [string, string][]> = {
  files: (scale) =>
    range(100 * scale).map((seed) => (seed % 4 ? [`${seed}.yaml`, recipe(seed)] : [`${seed}.sh`, script(seed)])),
  launches(scale) {
    const line = (index: number) => `sglang serve --model-path m --tp 8 --dp 3 --enable-dp-attention --port ${index}\n`;
    const variant = (index: number) =>
      `override_${index}:\n  backend: {sglang_config: {decode: {page-size: ${index}}}}\n`;
    const indexes = range(40 * scale).map((index) => index + 1);
    return [
      ["serve.sh", indexes.map(line).join("")],
      ["recipe.yaml", `base:\n${lines(2, recipe(1).split("\n"))}\n${indexes.map(variant).join("")}`],
    ];
  },
  flags(scale) {
    const indexes = range(100 * scale);
    const flags = indexes.map((index) => `  --random-seed ${index} --option-${index} 1 \\\n`);
    const keys = indexes.map((index) => `option-${index}: 1`);
    return [
      ["serve.sh", `sglang serve \\\n${flags.join("")}  --model-path m\n`],
      ["recipe.yaml", recipe(1, keys)],
    ];
  },
};
