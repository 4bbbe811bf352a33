#!/bin/bash
export SGLANG_WARP_CORES=4 SGLANG_DEFLECTORS=1
python3 -m sglang.launch_server --model acme/small --warp 2 --attention-backend warp --page-size 1
python3 -m sglang_router.launch_router --policy warp_aware --port 30001 --cache-threshold 0.5
