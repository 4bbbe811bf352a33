import { describe, expect, test } from "vitest";
import { check, fixesOf, open } from "../support/project";

const serve = "python3 -m sglang.launch_server --model-path m";
const newest = { release: "0.5.18" };

describe("at an exact release", () => {
  test.each([
    ["unknown-flag", "«--mem-fraction-statc» 0.8", "--mem-fraction-static 0.8"],
    ["unknown-flag", "«--tp_size»=2", "--tp-size=2"],
    ["unknown-flag", "«---port» 1", "--port 1"],
    ["unknown-flag", "«-tp» 2", "--tp 2"],
    ["unknown-flag", "«--max-model-len» 8192", "--context-length 8192"],
    ["unknown-flag", "«--fp8-gemm-runner-backend» triton", "--fp8-gemm-backend triton"],
    ["unknown-flag", "--tp 8 «--enable-ep-moe»", "--tp 8 --ep-size 8"],
    ["unknown-flag", "«--num-prompts» 100 --tp 2", "--tp 2"],
    ["ambiguous-flag", "«--pp» 2", "--pp-size 2"],
    ["invalid-value", "--tp «8.0»", "--tp 8"],
    ["invalid-value", "--context-length=«32,768»", "--context-length=32768"],
    ["invalid-value", "--dtype «bfloat1»", "--dtype bfloat16"],
    ["invalid-value", "--numa-node «0,1»", "--numa-node 0 1"],
    ["invalid-value", "«--enable-metrics=true»", "--enable-metrics"],
    ["missing-value", "«--dtype» --tp 2", "--tp 2"],
    ["stray-argument", "--enable-metrics «true»", "--enable-metrics"],
    ["stray-argument", "--enable-metrics «false» --tp 2", "--tp 2"],
    ["stray-argument", "«tp-size» 2", "--tp-size 2"],
    ["removed-flag", "«--enable-expert-distribution-metrics»", "--expert-balancedness-report-mode server_log"],
  ])("%s: %s", (rule, words, fixed) => {
    check(`${serve} ${words}\n`, { ...newest, findings: [`${rule}:error`], fixed: `${serve} ${fixed}\n` });
  });

  test("reports every fault, and one for each", () => {
    check(`${serve} «--nope» 1 2 --tp «x» «--port»`, {
      ...newest,
      findings: ["unknown-flag", "invalid-value", "missing-value"],
    });
  });

  test("names the release that added a flag, and offers its older name", () => {
    const { findings } = check(`${serve} «--cuda-graph-max-bs-decode» 8`, {
      release: "0.5.12",
      findings: ["unknown-flag:error"],
      fixed: `${serve} --cuda-graph-max-bs 8`,
    });
    expect(findings[0].message).toContain("added in SGLang 0.5.14");
  });

  test("takes a fork's flags and choices from configuration", () => {
    const options = { extraFlags: ["--acme-*"], extraChoices: { "--attention-backend": ["acme"] } };
    check(`${serve} --acme-turbo 3 --attention-backend acme`, { ...newest, options, findings: [] });
  });
});

describe("when the release is assumed", () => {
  test.each(["--tp eight", "--tp_size 8", "--mem-fraction-statc 0.8", "--dtype bfloat1", "--enable-metrics true"])(
    "%s fails in every release",
    (words) => expect(open(`${serve} ${words}`).findings.map(({ severity }) => severity)).toEqual(["error"]),
  );

  test.each([
    ["--enable-ep-moe", "info"],
    ["--brand-new-feature", "info"],
    ["--fp6-gemm-backend x", "info"],
    ["--pp 2", "warning"],
    ["--tool-call-parser deepseekv9", "info"],
  ])("%s may work in another", (words, expected) => {
    const { findings } = open(`${serve} ${words}`);
    expect(findings.map(({ severity }) => severity)).toEqual([expected]);
    expect(findings[0].message).toContain("Assuming SGLang 0.5.23");
  });
});

describe("unknown words", () => {
  test.each(['--tp "$TP"', "--tp $TP", "--tp=$TP", "$EXTRA 8", '"$FLAG" 8', "--$NAME 8", '--enable-metrics "$@" x'])(
    "%s earns silence",
    (words) => check(`${serve} ${words}`, { ...newest, findings: [] }),
  );

  test("may hold the model", () => check('sglang serve --tp 2 "$@"', { ...newest, findings: [] }));

  test("a default that the caller may override makes a warning", () => {
    check(`${serve} --tp "\${TP:-«eight»}"`, { ...newest, findings: ["invalid-value:warning"] });
  });
});

describe("entry points", () => {
  test("sglang serve takes a positional model from 0.5.16", () => {
    check("sglang serve acme/m --tp 2", { release: "0.5.16", findings: [] });
    check("sglang serve --model-type llm acme/m", { release: "0.5.16", findings: [] });
    check("sglang serve «acme/m» --tp 2", {
      release: "0.5.15",
      findings: ["stray-argument:error"],
      fixed: "sglang serve --model-path acme/m --tp 2",
    });
  });

  test("sglang serve finds --model from 0.5.11", () => {
    check("sglang serve --model m", { release: "0.5.11", findings: [] });
    check("sglang serve «--model» m", {
      release: "0.5.10",
      findings: ["missing-model:error"],
      fixed: "sglang serve --model-path m",
    });
  });

  test("a missing model is an error", () => {
    expect(open("python -m sglang.launch_server --tp 2").findings).toMatchObject([
      { rule: "missing-model", severity: "error" },
    ]);
  });

  test("--help starts nothing", () => check("python -m sglang.launch_server --help", { findings: [] }));

  test("Dynamo keeps its own flags", () => {
    const dynamo =
      "python3 -m dynamo.sglang --model-path m --request-plane tcp --dyn-tool-call-parser x --no-enable-rl";
    check(`${dynamo} --disaggregation-mode agg --load-format gms`, { ...newest, findings: [] });
    check(`${serve} «--request-plane» tcp`, { ...newest, findings: ["unknown-flag:error"] });
  });

  test("a trainer's prefix survives a fix, and its own flags are left alone", () => {
    check("python3 train.py --lr 1e-6 --sglang-acme-only 1 «--sglang-enable-deepep-moe»", {
      release: "0.5.7",
      only: ["unknown-flag"],
      findings: ["unknown-flag:error"],
      fixed: "python3 train.py --lr 1e-6 --sglang-acme-only 1 --sglang-moe-a2a-backend deepep",
    });
  });
});

describe("deprecated-flag", () => {
  const old = `${serve} --cuda-graph-max-bs 8`;
  const firstFix = (text, given) => open(text, given).findings[0].fixes[0];

  test("renames safely only at an exact release", () => {
    expect(firstFix(old, newest)).toMatchObject({ safe: true });
    expect(firstFix(`${serve} --disable-cuda-graph`, {})).toMatchObject({
      safe: false,
      title: expect.stringContaining("needs SGLang 0.5.14"),
    });
    check(old, { release: "0.5.13", findings: [] });
  });

  test("writes all the replacements of one flag", () => {
    check(`${serve} \\\n  «--disable-cuda-graph» \\\n  --tp 2`, {
      ...newest,
      findings: ["deprecated-flag"],
      fixed: `${serve} \\\n  --cuda-graph-backend-decode disabled \\\n  --cuda-graph-backend-prefill disabled \\\n  --tp 2`,
    });
  });

  test("keeps the old name in a --config file, which refuses the new one", () => {
    const text = "model-path: m\ntp-size: 2\ncuda-graph-max-bs: 8\n";
    expect(fixesOf(text, "deprecated-flag", { ...newest, file: "server.yaml" })).toEqual({});
  });
});

describe("duplicate-flag", () => {
  test("sees through spellings", () => {
    check(`${serve} --tp 2 «--tp-size» 4`, { findings: ["duplicate-flag:warning"], fixed: `${serve} --tp-size 4` });
  });

  test("never pools branches", () => {
    check(`if [ "$A" ]; then T="--tp 2"; else T="--tp 4"; fi\n${serve} $T`, { findings: [] });
  });

  test("finds a repeated YAML key", () => {
    check("model-path: m\ntp-size: 2\n«tp-size»: 4\n", {
      file: "server.yaml",
      findings: ["duplicate-flag:warning"],
      fixed: "model-path: m\ntp-size: 4\n",
    });
  });
});
