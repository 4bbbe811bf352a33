export const serve = (flags: string) => `# launchlint: sglang=0.5.14\nsglang serve --model-path acme/small ${flags}\n`;

export const withConfig = "# launchlint: sglang=0.5.14\npython3 -m sglang.launch_server --config config.yaml\n";

export const recipe = (decode: string) => `name: moe
model:
  path: moe
  container: lmsysorg/sglang:v0.5.14
resources: {gpu_type: gb200, gpus_per_node: 4, prefill_nodes: 1, prefill_workers: 1, decode_nodes: 2, decode_workers: 1}
backend:
  sglang_config:
    prefill:
      tp-size: 4
    decode:
      tp-size: 8
${decode.replace(/^/gm, "      ")}
`;

export const branches = `# launchlint: sglang=0.5.14
if [[ $SIZE == big ]]; then
  TP=8
else
  TP=2
fi
sglang serve --model-path acme/small --tp "$TP"
`;
