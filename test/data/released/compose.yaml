services:
  model:
    image: lmsysorg/sglang:v0.5.12
    command: python3 -m sglang.launch_server --model-path acme/small --tp 8 --dp 3 --enable-dp-attention --host 0.0.0.0
