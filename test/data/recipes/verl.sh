#!/bin/bash
python3 -m verl.trainer.main_ppo \
  actor_rollout_ref.rollout.name=sglang \
  actor_rollout_ref.rollout.tensor_model_parallel_size=2 \
  actor_rollout_ref.rollout.data_parallel_size=2 \
  +actor_rollout_ref.rollout.engine_kwargs.sglang.enable_dp_attention=True \
  +actor_rollout_ref.rollout.engine_kwargs.sglang.schedule_conservativeness=3 \
  +actor_rollout_ref.rollout.engine_kwargs.sglang.atention_backend=triton "$@"
