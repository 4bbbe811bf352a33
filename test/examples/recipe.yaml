# An srt-slurm recipe that mixes long and short spellings, and has rounded 3.33 down to 3.
name: large-moe-throughput
model:
  path: large-moe
  container: lmsysorg/sglang:v0.5.23
  precision: fp8
resources:
  gpu_type: h200
  gpus_per_node: 8
  agg_nodes: 1
  agg_workers: 1
backend:
  sglang_config:
    aggregated:
      served-model-name: acme/large-moe
      tensor-parallel-size: 8
      ep-size: 8
      attn-dp-size: 8
      schedule-conservativeness: 3
      chunked-prefill-size: 32768
benchmark:
  type: sa-bench
  isl: 1024
  osl: 1024
  concurrencies: "512x1024"
