import { describe, expect, test } from "vitest";
import { differencesOf } from "../../server/src/features/compare/differences";
import { configYamlOf } from "../../server/src/features/convert/config-yaml";
import { allRules } from "../../server/src/rules/registry";
import { layoutOf, shownValues } from "../../server/src/sglang";
import { check, fixesOf, open } from "../support/project";

const serve = "sglang serve --model-path acme/m --tp 8";
const on = "--enable-dp-attention";
const release = "0.5.23";
const launchAt = (flags, version = release) => open(`${serve} ${flags}\n`, { release: version }).launches[0];

function upgraded(text, file = "serve.sh") {
  const { service, analysis } = open(text, { file });
  const { texts, obstacles } = service.planUpgrade(analysis, { version: release, assumeUpgraded: true });
  expect(obstacles).toEqual([]);
  return texts.get(analysis.document.path) ?? text;
}

const examples = allRules.flatMap(({ id, example }) =>
  [example.bad, example.good].filter((text) => text.includes("attn-dp-size")).map((text) => [id, text, example]),
);

test.each(examples.filter(([id]) => id !== "attn-dp-size-with-replicas"))(
  "%s: an example gives the same findings in both spellings",
  (_, text, { file }) => {
    const old = text.replace(/--(sglang-)?attn-dp-size (\d+)/g, "--$1dp-size $2 --$1enable-dp-attention");
    const resultOf = (each) => {
      const { findings, launches } = open(each, { file, release });
      const found = findings.filter(({ rule }) => rule !== "deprecated-flag");
      return [found.map(({ rule, severity }) => `${rule} ${severity}`).sort(), launches.map(layoutOf)];
    };
    expect(old).not.toBe(text);
    expect(resultOf(old)).toEqual(resultOf(text));
  },
);

describe("the layout", () => {
  const valuesOf = (flags) => Object.fromEntries(shownValues(launchAt(flags)).map(({ key, value }) => [key, value]));

  test.each([
    ["--attn-dp-size 4", { gpus: 8, dpAttention: true, attentionTpSize: 2, scheduleConservativeness: 0.3 }],
    ["--attention-data-parallel-size 4 --dp 1", { gpus: 8, dpAttention: true }],
    [`--attn-dp-size 4 ${on}`, { gpus: 8, attentionTpSize: 2 }],
    [`--attn-dp-size 1 --dp 4 ${on}`, { gpus: 8, attentionTpSize: 2 }],
    ["--attn-dp-size 1 --dp 3", { gpus: 24, dpAttention: false }],
  ])("of %s", (flags, values) => expect(valuesOf(flags)).toMatchObject(values));

  test.each(["--attn-dp-size $N", "--attn-dp-size 2 --dp 2"])("of %s is unknown", (flags) => {
    expect(valuesOf(flags)).not.toHaveProperty("dpAttention");
  });

  test.each([
    ["«--attn-dp-size» 0", "value-out-of-range"],
    ["--attn-dp-size 2 «--dp» 2", "attn-dp-size-with-replicas"],
    ["«--attn-dp-size» 3", "dp-attention-tp-not-multiple-of-dp"],
    ["--attn-dp-size 4 «--attn-cp-size» 4", "attn-cp-size-must-divide-tp"],
    ["«--dp» 2 --nnodes 2 --dist-init-addr a:1", "multi-node-dp-needs-dp-attention"],
  ])("%s is refused", (flags, rule) => {
    check(`${serve} ${flags}`, { release, findings: [`${rule}:error`] });
  });

  test.each(["--attn-dp-size 1 --dp 3", "--dp 4 --attn-cp-size 4"])("%s is no refusal", (flags) => {
    check(`${serve} ${flags}`, { release, findings: [] });
  });
});

test("a fix writes the spelling of the release", () => {
  const fixed = (version) =>
    Object.values(
      fixesOf(`${serve} --dp 2 --enable-dp-lm-head`, "dp-lm-head-needs-dp-attention", { release: version }),
    );
  expect(fixed("0.5.21")[1]).toBe(`${serve} --dp 2 --enable-dp-lm-head ${on}`);
  expect(fixed(release)[1]).toBe(`${serve} --enable-dp-lm-head --attn-dp-size 2`);
});

test("an older release is told when the size came, and what it has instead", () => {
  const expected = { release: "0.5.18", findings: ["unknown-flag:error"], fixed: `${serve} --dp-size 8 ${on}` };
  const { findings } = check(`${serve} «--attn-dp-size» 8`, expected);
  expect(findings[0].message).toContain("added in SGLang 0.5.22");
});

test("a removal whose release is not known is dated by the first release without the flag", () => {
  const messageOf = (flags) => open(`${serve} ${flags}`, { release }).findings[0].message;
  expect(messageOf("--cuda-graph-max-bs 8")).toContain("removed by SGLang 0.5.21. Use --cuda-graph-max-bs-decode.");
  expect(messageOf("--cuda-graph-bs 8")).toContain("removed in SGLang 0.5.20");
});

test("a comparison equates the spellings, across releases too", () => {
  const flagsBetween = (a, b) => differencesOf(a, b).filter(({ name }) => /dp-(?:size|attention)$/.test(name));
  for (const version of ["0.5.18", release])
    expect(flagsBetween(launchAt(`--dp 8 ${on}`, version), launchAt("--attn-dp-size 8"))).toEqual([]);
  expect(flagsBetween(launchAt("--dp 8"), launchAt("--attn-dp-size 8"))).toHaveLength(2);
});

test("a --config file gets the size, since its loader refuses the switch", () => {
  expect(configYamlOf(launchAt(`--dp 8 ${on}`))).toMatchObject({ text: expect.stringMatching(/\nattn-dp-size: 8\n$/) });
});

describe("upgrade", () => {
  test.each([
    [`${serve} --dp 8 ${on}\n`, `${serve} --attn-dp-size 8\n`],
    [`${serve} ${on} --dp-size="$DP"\n`, `${serve} --attn-dp-size="$DP"\n`],
    [`DP=1\n${serve} --dp $DP ${on}\n`, `DP=1\n${serve} --attn-dp-size $DP\n`],
    [`${serve} --dp 1 ${on}\n`, `${serve} --dp 1\n`],
    [`${serve} ${on}\n`, `${serve}\n`],
    [`${serve} --attn-dp-size 4 ${on}\n`, `${serve} --attn-dp-size 4\n`],
    [
      `A=()\nif [ "$X" = 1 ]; then A+=(--dp 8 ${on}); fi\n${serve} "\${A[@]}"\n`,
      `A=()\nif [ "$X" = 1 ]; then A+=(--attn-dp-size 8); fi\n${serve} "\${A[@]}"\n`,
    ],
    [
      `D=1 A=()\nif [ "$X" = 1 ]; then D=8; A+=(${on} --port 1); fi\n${serve} --dp $D "\${A[@]}"\n`,
      `D=1 A=()\nif [ "$X" = 1 ]; then D=8; A+=(--port 1); fi\n${serve} --attn-dp-size $D "\${A[@]}"\n`,
    ],
  ])("migrates %j", (before, after) => {
    expect(upgraded(before)).toBe(after);
    expect(upgraded(after)).toBe(after);
  });

  test.each([
    `${serve} --dp 2\n`,
    `A=()\nif [ "$X" = 1 ]; then A+=(${on} --port 1); fi\n${serve} --dp 8 "\${A[@]}"\n`,
    `X=1 A=()\nif [ "$X" = 1 ]; then A+=(${on} --port 1); fi\n${serve} --dp 8 "\${A[@]}"\n`,
    `${serve} --dp 8 ${on} "$@"\n`,
    `${serve} ${on} $MORE\n`,
    `M=a\ncase $M in a) A="${on} --port 1";; b) A="--port 2";; esac\n${serve} --dp 8 $A\n`,
    `X=1 A=(--dp 8)\nif [ $X = 0 ]; then :; else A+=(${on} --port 1); fi\n${serve} "\${A[@]}"\n`,
    `D="--dp 8"\n${serve} $D ${on} &\n${serve} $D --port 1\n`,
    `python3 train.py --rollout-num-gpus-per-engine 8 --sglang-dp-size 8 --sglang-enable-dp-attention\n`,
  ])("leaves %j", (text) => expect(upgraded(text)).toBe(text));

  const section = (name, keys) => `${name}:\n  backend:\n    sglang_config:\n      decode: {${keys}}\n`;
  const recipe = ([base, ...overrides]) =>
    section("base", `tp-size: 8, ${base}`) +
    overrides.map((keys, index) => section(`${keys.includes("[") ? "zip_" : ""}override_v${index}`, keys)).join("");
  const key = "enable-dp-attention";

  test.each([
    [
      [`${key}: true, port: 1`, "dp-size: 4", "dp-size: 8"],
      ["port: 1", "attn-dp-size: 4", "attn-dp-size: 8"],
    ],
    [
      ["dp-size: 8", `${key}: true, port: 1`, "dp-size: 1"],
      ["attn-dp-size: 8", "port: 1", "attn-dp-size: 1"],
    ],
    [
      [`dp-size: 8, ${key}: true`, "port: 1", `dp-size: 1, ${key}: false`],
      ["attn-dp-size: 8", "port: 1", `attn-dp-size: 1, ${key}: false`],
    ],
    [
      ["port: 1", `dp-size: [1, 8], ${key}: [false, true]`],
      ["port: 1", "attn-dp-size: [1, 8]"],
    ],
    [["dp-size: 8", `${key}: true, port: 1`, "port: 2"], undefined],
    [[`dp-size: 8, ${key}: true`, "port: 1", `dp-size: 2, ${key}: false`], undefined],
  ])("of a recipe with %j", (before, after) => {
    expect(upgraded(recipe(before), "recipe.yaml")).toBe(recipe(after ?? before));
  });

  test("of a recipe with more switches than offer the fix", () => {
    const variants = (keys) => recipe(["port: 1", ...Array(20).fill(keys)]);
    expect(upgraded(variants(`dp-size: 8, ${key}: true`), "recipe.yaml")).toBe(variants("attn-dp-size: 8"));
  });

  test("of a --config file", () => {
    const head = "# launchlint: sglang=0.5.23\nmodel-path: m\ntp-size: 8\n";
    expect(upgraded(`${head}dp-size: 8\n${key}: true\n`, "server.yaml")).toBe(`${head}attn-dp-size: 8\n`);
  });
});

test("a trainer is offered the size behind its prefix", () => {
  const train = "python3 train.py --rollout-num-gpus-per-engine 8";
  const fixes = fixesOf(`${train} --sglang-dp-size 8 --sglang-enable-dp-attention`, "deprecated-flag", { release });
  expect(fixes).toEqual({ "Change to --sglang-attn-dp-size": `${train} --sglang-attn-dp-size 8` });
});
