engine: sglang
image: lmsysorg/sglang:v0.5.18
model: acme/moe
defaults:
  args:
    tp-size: 8
    data-parallel-size: 8
    enable-dp-attention: true
    schedule-conservativeness: 3
profiles:
  low-latency:
    args:
      cuda-graph-max-bs: 16
  high-throughput:
    extra_args: ["--chunked-prefill-size", "16384"]
