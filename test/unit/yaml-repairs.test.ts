import { describe, expect, test } from "vitest";
import { argvs, check, open, previews } from "../support/project";

const file = "recipe.yaml";
const recipe = (lines: string) => `backend:\n  sglang_config:\n    decode:\n      dp-size: 1\n${lines}\n`;

describe("a broken recipe is read as far as it can be", () => {
  test.each([
    ["a tab", "\ttp-size: 2"],
    ["an open list", "      lora-paths: [a, b"],
    ["too little indentation", "     tp-size: 2"],
    ["too much indentation", "        tp-size: 2"],
    ["an open quote and a half-typed key", '      api-key: "a\n      mem-fra'],
  ])("after %s", (_, line) => {
    const text = (key) => recipe(`${line}\n      ${key}: 1`);
    check(text("«page-sze»"), { file, only: ["unknown-flag"], findings: ["unknown-flag"], fixed: text("page-size") });
  });

  test("with tabs throughout", () => {
    check("backend:\n\tsglang_config:\n\t\tdecode:\n\t\t\t«page-sze»: 1\n", { file, findings: ["unknown-flag"] });
  });

  test("a no-break space after a key is reported", () => {
    const fixed = recipe("      tp-size: 2");
    check(recipe("      «tp-size:\u00a0»2"), { file, findings: ["pasted-character:error"], fixed });
  });
});

test.each([
  '  command:\n  - sh\n  - -c\n  - "sglang serve m \\\n  --tp 2"',
  '  command: [\n  "sglang", "serve", # why\n  m, --tp, "2"\n  ]',
])("a value may go on at any indentation, as in PyYAML: %j", (command) => {
  const text = `containers:\n- image: x\n${command}\n  name: a\n`;
  expect(argvs(text, { file })).toEqual([["m", "--tp", "2"]]);
  expect(open(text, { file }).analysis.reading.syntaxErrors).toBe(0);
});

test("a sweep fills in the image", () => {
  const text = `model: {container: "lmsysorg/sglang:{v}"}\nsweep: {v: [v0.5.12]}\n${recipe("")}`;
  expect(previews(text, { file })[0]?.release).toMatchObject({ version: "0.5.12", exact: true });
});

describe("Compose", () => {
  test("takes values from .env, but no secrets", () => {
    const text = "services:\n  a:\n    command: sglang serve m --tp ${TP:-2} --api-key ${API_KEY}\n";
    const beside = { ".env": 'TP="4" # why\nAPI_KEY=hidden\n' };
    expect(argvs(text, { file, beside })).toEqual([["m", "--tp", "4", "--api-key", "${API_KEY}"]]);
  });

  test("follows extends within the file", () => {
    const text = "services:\n  a: {entrypoint: sglang serve, command: m}\n  b: {extends: a, command: n}\n";
    expect(argvs(text, { file })).toEqual([["m"], ["n"]]);
  });
});

test("a document's container with no flags yet, and Helm's trimmed backslash, are no faults", () => {
  check("```yaml\nargs: [python3, -m, dynamo.sglang]\n```\n", { file: "a.md", findings: [] });
  check("run: |\n  sglang serve --model-path m \\ {{- end }}\n", { file, findings: [] });
});
