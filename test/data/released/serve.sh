#!/bin/bash
# launchlint: sglang=0.5.14
export SGLANG_ENABLE_JIT_DEEPGEM=0
python3 -m sglang.launch_server --model-path acme/small --max-model-len 8192 --cuda-graph-max-bs 64 \
  --kv-cache-dtype fp8 --port 30000 --port 30001
