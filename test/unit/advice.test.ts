import { describe, expect, test } from "vitest";
import { argvs, check, fixesOf, open } from "../support/project";

const serve = "sglang serve --model-path m";
const dp = "--tp 8 --attn-dp-size 8";
const yaml = { file: "recipe.yaml" };
const note = "# DP attention scales conservativeness by 0.3, so 3.33 acts as 1.0";

function recipe(role, keys, more = "") {
  return `name: r\nbackend:\n  sglang_config:\n    ${role}:\n${keys.map((key) => `      ${key}\n`).join("")}${more}`;
}

describe("dp-attention-low-latency", () => {
  const only = ["dp-attention-low-latency"];
  const found = { only, findings: ["dp-attention-low-latency:warning"] };
  const silent = { only, findings: [] };
  const keys = ["tp-size: 8", "dp-size: 8", "enable-dp-attention: true", "enable-dp-lm-head: true"];
  const marked = keys.map((key) => key.replace("enable-dp-attention", "«$&»"));

  test("removes the switch with its companions", () => {
    check(
      `# launchlint: scenario=low-latency\n${serve} \\\n  --tp 8 \\\n  --dp 8 \\\n  «--enable-dp-attention» \\\n  --schedule-conservativeness 3.33\n`,
      {
        ...found,
        fixed: `# launchlint: scenario=low-latency\n${serve} \\\n  --tp 8\n`,
      },
    );
    const benchmark = 'benchmark: {concurrencies: "4x8"}\n';
    check(recipe("decode", marked, benchmark), {
      ...yaml,
      ...found,
      fixed: recipe("decode", ["tp-size: 8"], benchmark),
    });
  });

  test("is silent for prefill, one rank, high concurrency and DeepEP's mode", () => {
    check(recipe("prefill", keys, "benchmark: {concurrencies: [4]}\n"), { ...yaml, ...silent });
    check(recipe("decode", keys, 'benchmark: {concurrencies: "4x512"}\n'), { file: "low-latency.yaml", ...silent });
    check(`${serve} --tp 8 --enable-dp-attention --max-running-requests 8`, silent);
    check(`${serve} ${dp} --deepep-mode low_latency --max-running-requests 256`, silent);
    check(`if [ "$DEEPEP_MODE" = low_latency ]; then ${serve} ${dp}; fi`, silent);
    check(`# launchlint: scenario=high-throughput\n${serve} ${dp} --max-running-requests 8`, silent);
  });

  test("reads names, limits and a benchmark in the same script", () => {
    const launch = `${serve} --tp 8 --dp 8 «--enable-dp-attention»`;
    check(launch, { ...found, file: "lowlat.sh" });
    check(`low_latency() { ${launch}; }\nlow_latency`, found);
    check(`${launch} --max-running-requests 32`, found);
    check(`${launch} &\npython3 -m sglang.bench_serving --max-concurrency 16`, found);
    check(`${launch} --max-running-requests 64`, { ...found, options: { lowLatencyConcurrency: 64 } });
  });

  const cases = 'case "$SCENARIO" in low-latency) RECV=10 ;; high-throughput) RECV=30 ;; esac\n';

  test("narrows the condition of an unscoped switch", () => {
    const script = (test, flag) =>
      `${cases}ARGS=(--tp 8)\nif [[ ${test} ]]; then\n  ARGS+=(--dp 8 ${flag} --enable-dp-lm-head)\nfi\n${serve} "\${ARGS[@]}"\n`;
    const { findings } = check(script("$GPU == b200", "«--enable-dp-attention»"), {
      ...found,
      fixed: script("$GPU == b200 && $SCENARIO != low-latency", "--enable-dp-attention"),
    });
    expect(findings[0].message).toMatch(/unscoped.*SCENARIO = low-latency/);
  });

  test.each([
    `${serve} ${dp} --scheduler-recv-interval "$RECV"`,
    `ARGS=()\nif [ "$GPU" = b200 ]; then ARGS=(${dp}); fi\n${serve} "\${ARGS[@]}" --scheduler-recv-interval "$RECV"`,
    `ARGS="${dp}"\n${serve} $ARGS --scheduler-recv-interval "$RECV"`,
  ])("scopes it where other flags share its statement: %s", (launch) => {
    const before = `${cases}${launch}\n`;
    const [after] = Object.values(fixesOf(before, only[0]));
    const at = (text, interval) => argvs(text).filter((argv) => argv.at(-1) === interval);
    expect(at(after, "30")).toEqual(at(before, "30"));
    expect(at(after, "10")[0]).toContain("--tp");
    expect(at(after, "10").flat()).not.toContain("--dp");
    check(after, silent);
  });

  test("moves the keys out of a recipe's base, or takes them back in one variant", () => {
    const base = recipe("decode", keys).replace(/^(?=.)/gm, "  ");
    const text = `base:\n${base}override_small:\n  benchmark: {concurrencies: [4]}\noverride_large:\n  benchmark: {concurrencies: [512]}\n`;
    const fixes = Object.values(fixesOf(text, only[0], yaml));
    expect(fixes).toHaveLength(2);
    for (const fixed of fixes) {
      expect(argvs(fixed, yaml)).toEqual([["--tp-size", "8"], argvs(text, yaml)[1]]);
      check(fixed, { ...yaml, ...silent });
    }
  });

  test.each([
    "{tp: 8, dp: 8, enable_dp_attention: true}",
    "\n      dp: 8\n      enable_dp_attention: true\n      tp: 8",
  ])("gives a cookbook's hardware its own configurations: %s", (hardware) => {
    const text = `defaults:
  hardware:
    B200: ${hardware}
    H200: {tp: 8}
  configurations:
    - {name: fast, optimization: low-latency}
    - {name: wide, optimization: high-throughput, extra_args: [--page-size, "64"]}
families:
  - {name: Acme, models: [{name: Acme-MoE}]}
`;
    const [fixed] = Object.values(fixesOf(text, only[0], yaml));
    expect(argvs(fixed, yaml)).toEqual([["--tp-size", "8"], ...argvs(text, yaml).slice(1)]);
  });

  test("keeps it for the prefill server that shares an anchor", () => {
    const text = `${recipe("prefill", keys).replace("prefill:", "prefill: &shared")}    decode: *shared\nbenchmark: {concurrencies: [4]}\n`;
    const { service, analysis } = open(text, yaml);
    const fixed = service.fixAll(analysis, (_, { rule }) => rule === only[0]).analysis.document.text;
    expect(argvs(fixed, yaml)).toEqual([argvs(text, yaml)[0], ["--tp-size", "8"]]);
  });
});

describe("flag-style", () => {
  const found = { only: ["flag-style"], findings: ["flag-style:warning"] };

  test("follows the launch, then the file, then short", () => {
    check(`${serve} --tensor-parallel-size 8 --data-parallel-size 1 «--ep-size»=8`, {
      ...found,
      fixed: `${serve} --tensor-parallel-size 8 --data-parallel-size 1 --expert-parallel-size=8`,
    });
    check(`${serve} --tensor-parallel-size 8\n${serve} --tensor-parallel-size 8 «--dp» 1`, {
      ...found,
      fixed: `${serve} --tensor-parallel-size 8\n${serve} --tensor-parallel-size 8 --data-parallel-size 1`,
    });
    check(`${serve} --tp 4 «--pipeline-parallel-size» 2`, { ...found, fixed: `${serve} --tp 4 --pp-size 2` });
  });

  test("rewrites a key in the file's own manner", () => {
    check(recipe("decode", ['"«tensor_parallel_size»": 8  # all', "ep_size: 8"]), {
      ...yaml,
      ...found,
      fixed: recipe("decode", ['"tp_size": 8  # all', "ep_size: 8"]),
    });
  });

  test("fixes a word that an unmixed path shares", () => {
    const script = (flag) => `E=""\n[ "$EP" ] && E="--ep-size 8"\n${serve} ${flag} 8 $E`;
    check(script("«--tensor-parallel-size»"), { ...found, fixed: script("--tp-size") });
  });

  test("is silent on consistent launches, unless an option forces a style", () => {
    check(`${serve} --tp 8 --ep-size 8`, { findings: [] });
    check(recipe("decode", ["tensor-parallel-size: 8", "expert-parallel-size: 8"]), {
      ...yaml,
      ...found,
      findings: [],
    });
    check(`${serve} «--tp» 8`, {
      ...found,
      options: { flagStyle: "long" },
      fixed: `${serve} --tensor-parallel-size 8`,
    });
  });
});

describe("conservativeness", () => {
  const flag = "--schedule-conservativeness";
  const rounded = { findings: ["rounded-conservativeness:warning"] };

  test("puts the comment where it breaks no continued line", () => {
    const { findings } = check(`${serve} ${dp} \\\n  ${flag} «3» \\\n  --port 1\n`, {
      ...rounded,
      fixed: `${note}\n${serve} ${dp} \\\n  ${flag} 3.33 \\\n  --port 1\n`,
    });
    expect(findings[0].message).toContain("acts as 0.9");
    check(`A=(\n  ${flag} «3.0»\n)\n${serve} ${dp} "\${A[@]}"`, {
      ...rounded,
      fixed: `A=(\n  ${flag} 3.33  ${note}\n)\n${serve} ${dp} "\${A[@]}"`,
    });
  });

  test("edits a variable only when nothing else reads it", () => {
    check(`C=«1»\n${serve} ${dp} ${flag} "$C"`, { ...rounded, fixed: `C=3.33\n${note}\n${serve} ${dp} ${flag} "$C"` });
    check(`C=«1»\nsleep $C\n${serve} ${dp} ${flag} "$C"`, {
      ...rounded,
      fixed: `C=1\nsleep $C\n${serve} ${dp} ${flag} "$C"`,
    });
  });

  test("in YAML, with its line ends", () => {
    const text = (value) =>
      recipe("decode", ["tp: 8", "dp: 8", "enable-dp-attention: yes", `${flag.slice(2)}: ${value}`]).replaceAll(
        "\n",
        "\r\n",
      );
    const only = ["rounded-conservativeness", "uncommented-conservativeness"];
    check(text("«3»"), { ...yaml, ...rounded, only, fixed: text(`3.33  ${note}`) });
    check(text("«3.33»"), {
      ...yaml,
      only,
      findings: ["uncommented-conservativeness:hint"],
      fixed: text(`3.33  ${note}`),
    });
    check(text("0.8"), { ...yaml, only, findings: [] });
  });

  test("is silent where nothing is scaled", () => {
    check(`${serve} --tp 8 ${flag} 3`, { findings: [] });
    check(`${serve} ${dp}`, { findings: [] });
    check(`${serve} --dp 1 --enable-dp-attention ${flag} 3`, { only: ["rounded-conservativeness"], findings: [] });
    check(`${serve} ${dp} ${flag} "$C"`, { findings: [] });
  });

  test("3.33 is left over without DP attention, unless unknown words may bring it", () => {
    check(`${serve} ${flag} «3.33» --tp 8`, {
      findings: ["leftover-conservativeness:warning"],
      fixed: `${serve} --tp 8`,
    });
    check(`${serve} ${flag} 3.33 $EXTRA`, { findings: [] });
  });
});
