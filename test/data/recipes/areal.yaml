experiment_name: demo
rollout:
  backend: "sglang:d2p1t2"
sglang:
  model_path: ${actor.path}
  kv_cache_dtype: fp8
  mem_fraction_static: 80
