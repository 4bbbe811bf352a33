import { describe, expect, test } from "vitest";
import { open } from "../support/project";

const serve = "sglang serve --model-path acme/moe --tp 8 --dp 8 --enable-dp-attention";
const has = (rule, text, given = {}) =>
  open(text, { release: "0.5.18", ...given }).findings.some((each) => each.rule === rule);

describe("latency and interactive scenarios", () => {
  const warns = (text, given?) => has("dp-attention-low-latency", text, given);
  const cased = (a, b) =>
    `case $MODE in\n  ${a}) N=8 ;;\n  ${b}) N=512 ;;\nesac\n${serve} --cuda-graph-max-bs-decode $N\n`;

  test.each([
    cased("latency", "throughput"),
    cased("interactive", "max-throughput"),
    cased("latency-optimized", "throughput-optimized"),
    `# launchlint: scenario=latency\n${serve}\n`,
    `serve_latency() { ${serve} --port 1; }\nserve_throughput() { ${serve} --port 2; }\nserve_latency\nserve_throughput\n`,
  ])("count beside a throughput scenario: %#", (text) => {
    expect(warns(text)).toBe(true);
  });

  test("in headings and in the names of files", () => {
    const section = (title) => `## ${title}\n\n\`\`\`bash\n${serve}\n\`\`\`\n`;
    expect(warns(section("Latency") + section("Throughput"), { file: "a.md" })).toBe(true);
    expect(warns(serve, { file: "latency.sh", beside: { "throughput.sh": "" } })).toBe(true);
  });

  test("say nothing alone, or of a benchmark", () => {
    expect(warns(cased("interactive", "detached"))).toBe(false);
    expect(warns(serve, { file: "latency.sh" })).toBe(false);
    expect(warns(serve, { file: "bench_latency.sh", beside: { "bench_throughput.sh": "" } })).toBe(false);
  });
});

test("a conservativeness outside 1 to 4 is deliberate", () => {
  const values = ["0", "1", "2", "3.0", "4", "5", "7", "10"];
  const rounded = values.filter((value) =>
    has("rounded-conservativeness", `${serve} --schedule-conservativeness ${value}`),
  );
  expect(rounded).toEqual(["1", "2", "3.0", "4"]);
});

describe("Miles' DP-aware routing in prefill/decode mode", () => {
  const dp = "--sglang-enable-dp-attention --sglang-dp-size 8";
  const warns = (flags, release = "0.5.12") =>
    has("router-dp-aware-with-pd", `python3 train.py --rollout-num-gpus-per-engine 8 --sglang-page-size 1 ${flags}\n`, {
      release,
    });

  test("follows from DP attention and prefill engines, until the router is mended", () => {
    expect(["0.5.12", "0.5.15"].map((release) => warns(`${dp} --prefill-num-servers 1`, release))).toEqual([
      true,
      false,
    ]);
    expect(warns("--router-dp-aware --prefill-num-servers 1")).toBe(true);
  });

  test.each([dp, "--prefill-num-servers 1", `${dp} --prefill-num-servers 1 --sglang-router-ip 10.0.0.1`])(
    "not with %s",
    (flags) => {
      expect(warns(flags)).toBe(false);
    },
  );
});
