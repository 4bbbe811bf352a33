#!/usr/bin/env bash
# launchlint: sglang=0.5.23
# One script for two scenarios. DP attention is switched on by hardware, so it reaches both.
set -euo pipefail

ARGS=(--model-path acme/large-moe --tp 8)

case "$SCENARIO" in
  low-latency) ARGS+=(--scheduler-recv-interval 10) ;;
  high-throughput) ARGS+=(--scheduler-recv-interval 30) ;;
  *) exit 2 ;;
esac

if [[ $GPU == b200 ]]; then
  ARGS+=(--attn-dp-size 8)
fi

python3 -m sglang.launch_server "${ARGS[@]}"
