import { describe, expect, test } from "vitest";
import { check, open, previews } from "../support/project";

describe("optimal-configs", () => {
  const file = "data/optimal-configs/src/v0.5.18/moe.yaml";
  const config = (parameters, scenario = "balanced") =>
    `version: v0.5.18\nconfigs:\n  - {hardware: b200, gpu_count: 8, scenario: ${scenario}, parameters: {tensor_parallel_size: 8, model_path: acme/moe${parameters}}}\n`;

  test("give the page's command", () => {
    const [preview] = previews(
      config(", env_vars: A=1 B=2, stream_interval: 10.0, enable_metrics: true, x: false, y: [1]"),
      { file },
    );
    expect(preview.argv.join(" ")).toBe("--model-path acme/moe --tp 8 --stream-interval 10 --enable-metrics");
    expect(preview).toMatchObject({ env: { A: "1", B: "2" }, release: { version: "0.5.18", exact: false } });
  });

  test("are judged by their scenario", () => {
    const marked = config(", data_parallel_size: 8, «enable_dp_attention»: true", "low-latency");
    check(marked, { file, findings: ["dp-attention-low-latency"], fixed: config("", "low-latency") });
  });

  test("have dropped keys only against the table of their own page", () => {
    const page = (model) => ({
      "src/components/Moe/configLoader.js": `import data from '@optimal-configs/v0.5.18/${model}.json';
const fieldToFlag = {
  tensor_parallel_size: 'tp', // page_size: 'page-size',
  'enable_metrics': 'enable-metrics'
};`,
    });
    check(config(", «page_size»: 16, enable_metrics: true, x: false"), {
      file,
      beside: page("moe"),
      findings: ["dropped-key"],
    });
    check(config(", page_size: 16"), { file, beside: page("other"), findings: [] });
    check(config(", page_size: 16"), { file, findings: [] });
  });
});

describe("model files", () => {
  const file = "data/models/src/v0.5.18/acme.yaml";
  const commands = (text) => previews(text, { file }).map(({ variant, argv }) => `${variant}: ${argv.join(" ")}`);

  test("cross models, hardware and configurations", () => {
    const text = `vendor: acme
defaults:
  hardware: {H200: {tp: 8}, B200: {tp: 4, extra_args: [--page-size, "32"]}}
  configurations:
    - {name: wide, ep: 4, extra_args: [--page-size, "64", --enable-metrics]}
families:
  - name: Acme
    llm: {reasoning_parser: qwen3}
    models: [{name: Big}, {name: Small, hardware: {H200: {tp: 4}}, quant_overrides: {fp8: {ep: 2}}}]
`;
    expect(commands(text)).toEqual([
      "Big/H200/wide: --tp-size 8 --ep-size 4 --reasoning-parser qwen3 --page-size 64 --enable-metrics",
      "Big/B200/wide: --tp-size 4 --ep-size 4 --reasoning-parser qwen3 --page-size 32 --enable-metrics",
      "Small/H200/wide: --tp-size 4 --ep-size 2 --reasoning-parser qwen3 --page-size 64 --enable-metrics",
    ]);
  });

  test("are read as compiled too", () => {
    const text = `vendor: acme
families:
- models:
  - name: Big
    attributes: {llm: {tool_parser: qwen}}
    hardware: {H200: {configurations: [{name: one, engine: {tp: 2, dp: null}, prefill: null}]}}
`;
    expect(commands(text)).toEqual(["Big/H200/one: --tp-size 2 --tool-call-parser qwen"]);
  });

  test("report DP attention that the hardware gives to every scenario", () => {
    const marked = `defaults:
  hardware: {B200: {tp: 8, dp: 8, «enable_dp_attention»: true}}
  configurations: [{name: a, optimization: low-latency}, {name: b, optimization: high-throughput}]
families: [{name: Acme, models: [Big]}]
`;
    const { service, analysis } = check(marked, { file, findings: ["dp-attention-low-latency"] });
    expect(commands(service.fixAll(analysis, () => true).analysis.document.text)).toEqual([
      "Big/B200/a: --tp-size 8",
      "Big/B200/b: --tp-size 8 --dp-size 8 --enable-dp-attention",
    ]);
  });

  test("are silent on diffusion", () => {
    const text = `defaults: {hardware: [H200], configurations: [{name: a, extra_args: [--ring-degree, "2"]}]}
families: [{name: Art, diffusion: {model_type: image}, models: [Art-1]}]
`;
    expect(open(text, { file }).launches).toEqual([]);
  });
});
