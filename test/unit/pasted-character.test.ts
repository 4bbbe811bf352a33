import { describe, expect, test } from "vitest";
import { scriptHosts } from "../support/hosts";
import { check, open } from "../support/project";

const release = "0.5.18";
const [error, warning] = ["pasted-character:error", "pasted-character:warning"];
const serve = "python3 -m sglang.launch_server --model-path acme/small";
const json = "--json-model-override-args";

const cases = [
  ["an en dash", `${serve} «–tp» 2`, error, `${serve} --tp 2`],
  ["an em dash and a hyphen", `${serve} «—-tp=2»`, error, `${serve} --tp=2`],
  ["a dash inside a name", `${serve} «--tp\u2011size» 2`, error, `${serve} --tp-size 2`],
  ["a minus sign", `${serve} --chunked-prefill-size «−1»`, error, `${serve} --chunked-prefill-size -1`],
  ["the model's flag", "sglang serve «—model-path» m", error, "sglang serve --model-path m"],
  ["a dash in the model", "sglang serve «acme/small\u20118b»", warning, "sglang serve acme/small-8b"],
  ["quotes around the model", "sglang serve --model-path «“m”»", error, 'sglang serve --model-path "m"'],
  ["quotes around a name", `${serve} --served-model-name «“a”»`, warning, `${serve} --served-model-name "a"`],
  ["quotes around two words", `${serve} --served-model-name «“a» b”`, error, `${serve} --served-model-name "a b"`],
  ["quotes in a variable", "M=«“m”»\nsglang serve $M", error, 'M="m"\nsglang serve $M'],
  ["quotes around JSON", `${serve} ${json} «‘{“a”:» 1}’`, error, `${serve} ${json} '{"a": 1}'`],
  ["quotes inside JSON", `${serve} ${json} "«{“a”: 1}»"`, error, `${serve} ${json} "{\\"a\\": 1}"`],
  ["a no-break space", `${serve} «--tp\u00a02»`, error, `${serve} --tp 2`],
  ["indentation", `${serve} \\\n«\u00a0\u00a0--tp» 2`, error, `${serve} \\\n  --tp 2`],
  ["a flag that a value swallows", `${serve} --host «a\u00a0--tp=2»`, warning, `${serve} --host a --tp=2`],
  ["a string of flags", `F="«--tp\u00a02»"\n${serve} $F`, error, `F="--tp 2"\n${serve} $F`],
  ["a zero-width space", `${serve} «--tp\u200b» 2`, error, `${serve} --tp 2`],
  [
    "Python's own option",
    "python3 «–m» sglang.launch_server --model m",
    error,
    "python3 -m sglang.launch_server --model m",
  ],
  ["the program", "«sglang\u00a0serve» --model-path m", error, "sglang serve --model-path m"],
];

describe.each(scriptHosts)("in %s", (file, host) => {
  test.each(cases)("%s", (_, marked, finding, fixed) => {
    check(host(`${marked}\n`), { file, release, findings: [finding], fixed: host(`${fixed}\n`) });
  });
});

test("inside bash -c, a straight quote is escaped", () => {
  const script = (model) => `bash -c "sglang serve --model-path ${model}"\n`;
  check(script("«“m”»"), { release, findings: [error], fixed: script('\\"m\\"') });
});

test("in YAML, curly quotes are taken away", () => {
  check("model-path: «“acme/small”»\ntp-size: 2\n", {
    file: "server.yaml",
    findings: [error],
    fixed: "model-path: acme/small\ntp-size: 2\n",
  });
});

test("no constraint is blamed for a flag that is lost", () => {
  check(`${serve} --dp 2 --enable-dp-attention «–tp» 2\n`, { release, findings: [error] });
});

test("a no-break space after a backslash has one finding", () => {
  check(`${serve} «\\\u00a0»\n  --tp 2\n`, { release, findings: ["broken-continuation:error"] });
});

test.each([
  `${serve} # the “small” one – for tests`,
  `echo “starting” – now\n${serve}`,
  `${serve} --served-model-name "Ada’s model – v2"`,
  `${serve} --served-model-name “模型”`,
  `${serve} ${json} '{"name": "“a” – b"}'`,
])("is silent on %s", (text) => {
  check(`${text}\n`, { release, findings: [] });
});

describe("CRLF", () => {
  const crlf = (text) => text.replaceAll("\n", "\r\n");

  test.each([
    [`«#!/bin/bash»\n${serve}\n`, error],
    [`«${serve} \\»\n  --tp 2\n`, error],
    [`«if true; then»\n  ${serve}\nfi\n`, error],
    [`«${serve} --tp 2»\n`, warning],
  ])("is said once for %j", (marked, finding) => {
    const { findings } = check(crlf(marked), { release, findings: [finding], fixed: marked.replace(/[«»]/g, "") });
    expect(findings[0].fixes[0].safe).toBe(true);
  });

  test("the rest is still checked", () => {
    check(crlf(`«#!/bin/bash»\n${serve} \\\n  --tp «two»\n`), { release, findings: [error, "invalid-value"] });
  });

  test.each(scriptHosts.filter(([file]) => !file.endsWith(".sh")))("is fine in %s", (file, host) => {
    const { launches, findings } = open(crlf(host(`${serve} \\\n  --tp 2\n`)), { file, release });
    expect([launches.length, findings]).toEqual([1, []]);
  });

  test("is not our concern in a script without a launch", () => {
    check(crlf("#!/bin/bash\npip install sglang\n"), { findings: [] });
  });
});
