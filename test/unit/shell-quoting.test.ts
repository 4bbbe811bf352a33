import { describe, expect, test } from "vitest";
import { dataLines } from "../support/data";
import { scriptHosts } from "../support/hosts";
import { check, open } from "../support/project";

const release = "0.5.18";
const [error, warning] = ["shell-quoting:error", "shell-quoting:warning"];
const joined = "joined-arguments:error";
const serve = "python3 -m sglang.launch_server --model-path acme/small";
const flag = "--json-model-override-args";
const json = `${serve} ${flag}`;

const cases = [
  ["bare JSON", `${json} «{"a":1}»`, error, `${json} '{"a":1}'`],
  ["bare JSON with spaces", `${json} «{"a": 1, "b": "c"}» --tp 2`, error, `${json} '{"a": 1, "b": "c"}' --tp 2`],
  ["brace expansion", `${json} «{"a":1,"b":2}»`, error, `${json} '{"a":1,"b":2}'`],
  ["brace expansion after =", `${json}=«{"a":1,"b":2}»`, error, `${json}='{"a":1,"b":2}'`],
  ["nested braces", `${json} «{"a":{"b":1,"c":2}}»`, error, `${json} '{"a":{"b":1,"c":2}}'`],
  ["JSON in double quotes", `${json} "«{"a": 1}»"`, error, `${json} "{\\"a\\": 1}"`],
  ["JSON with a variable", `N=1\n${json} «{"a":$N}»`, error, `N=1\n${json} "{\\"a\\":$N}"`],
  ["JSON in a variable", `J=«{"a":1}»\n${json} "$J"`, error, `J='{"a":1}'\n${json} "$J"`],
  ["JSON in a string of flags", `F="${flag} «{"a":1}»"\n${serve} $F`, error, `F="${flag} {\\"a\\":1}"\n${serve} $F`],
  ["JSON that may never be read", `${serve} --deepep-config «{"a":1}»`, warning, `${serve} --deepep-config '{"a":1}'`],
  ["JSON through bash -c", `bash -c "${json} '«{"a":1}»'"`, error, `bash -c "${json} '{\\"a\\":1}'"`],
  ["quotes inside quotes", `${json} "«'{}'»"`, error, `${json} "{}"`],
  ["quotes around a name", `${serve} --served-model-name "«'a'»"`, warning, `${serve} --served-model-name "a"`],
  ["quotes in a string of flags", `F='--tp «"2"»'\n${serve} $F`, error, `F='--tp 2'\n${serve} $F`],
  ["quotes around the model", `F="--model-path «'m'»"\nsglang serve $F`, error, 'F="--model-path m"\nsglang serve $F'],
  [
    "JSON that a string of flags splits",
    `F="${flag} «'{\\"a\\": 1}'»"\n${serve} $F`,
    error,
    `F="${flag} {\\"a\\":1}"\n${serve} $F`,
  ],
  ["a quoted string of flags", `F="--tp 2"\n${serve} «"$F"»`, error, `F="--tp 2"\n${serve} $F`],
  ["an empty one", `F=""\n${serve} «"$F"»`, error, `F=""\n${serve} $F`],
  ["an array with a star", `A=(--tp 2)\n${serve} «"\${A[*]}"»`, error, `A=(--tp 2)\n${serve} "\${A[@]}"`],
  ["a bare array", `A=(--tp 2)\n${serve} «$A»`, error, `A=(--tp 2)\n${serve} "\${A[@]}"`],
  ["a quoted bare array", `A=(--tp=2 --port=1)\n${serve} «"$A"»`, warning, `A=(--tp=2 --port=1)\n${serve} "\${A[@]}"`],
  ["a quoted flag and value", `${serve} «"--tp 2"»`, joined, `${serve} --tp 2`],
  ["one element of an array", `A=(«"--tp 2"»)\n${serve} "\${A[@]}"`, joined, `A=(--tp 2)\n${serve} "\${A[@]}"`],
  ["a flag and a variable", `${serve} «"--tp $TP"»`, joined, `${serve} --tp "$TP"`],
  ["two flags", `${serve} «'--tp=2 --port=1'»`, joined, `${serve} --tp=2 --port=1`],
];

describe.each(scriptHosts)("in %s", (file, host) => {
  test.each(cases)("%s", (_, marked, finding, fixed) => {
    check(host(`${marked}\n`), { file, release, findings: [finding], fixed: host(`${fixed}\n`) });
  });
});

test("a value with spaces cannot stay in a string of flags", () => {
  const text = (value) => `F="--served-model-name ${value}"\n${serve} $F\n`;
  const { findings } = check(text("«'my model'»"), { release, findings: [error], fixed: text("'my model'") });
  expect(findings[0].message).toContain("array");
});

describe("in containers", () => {
  const pod = (items, command = "[sglang, serve]") =>
    `containers:\n  - image: lmsysorg/sglang:v0.5.18\n    command: ${command}\n    env: [{ name: TP, value: "2" }]\n    args:\n${["--model-path=m", ...items].map((item) => `      - ${item}\n`).join("")}`;
  const file = "pod.yaml";

  test.each([
    [["«--tp 2»"], joined, ["--tp=2"]],
    [["«--tp 2 --port 1»"], joined, ["--tp", '"2"', "--port", '"1"']],
    [["«--tp $(TP)»"], joined, ["--tp=$(TP)"]],
    [[`'«${flag} {"a": 1}»'`], joined, [`'${flag}={"a": 1}'`]],
    [["«--served-model-name 'a b'»"], joined, ["--served-model-name", '"a b"']],
    [['--tp=«"2"»'], error, ["--tp=2"]],
  ])("the items %j", (items, finding, fixed) => {
    check(pod(items), { file, findings: [finding], fixed: pod(fixed) });
  });

  test("a command in one item", () => {
    const fixed = pod([], '["python3", "-m", "sglang.launch_server"]');
    check(pod([], '["«python3 -m sglang.launch_server»"]'), { file, findings: [joined], fixed });
  });

  test("the exec form of a Dockerfile", () => {
    const image = (items) => `FROM lmsysorg/sglang:v0.5.18\nCMD ["sglang", "serve", "m", ${items}]\n`;
    check(image('"«--tp 2»"'), { file: "Dockerfile", findings: [joined], fixed: image('"--tp=2"') });
  });

  test("JSON in a Compose string", () => {
    const compose = (value) => `services:\n  llm:\n    network_mode: host\n    command: ${json} ${value}\n`;
    check(compose('«{"a":1}»'), { file: "compose.yaml", release, findings: [error], fixed: compose(`'{"a":1}'`) });
  });
});

test.each([
  `${json} '{"a": 1, "b": 2}'`,
  `${json} "{\\"a\\": $N}"`,
  `${json} {}`,
  `F='${flag} {"a":1}'\n${serve} $F`,
  `F="${flag} '{\\"a\\": 1}'"\neval "${serve} $F"`,
  `${serve} "$EXTRA"`,
  `F=--enable-metrics\n${serve} "$F"`,
  `HOSTS=(a b)\n${serve} --host $HOSTS`,
  `A=(--enable-metrics)\n${serve} $A`,
  `${serve} --served-model-name "my model"`,
  `${serve} --cuda-graph-bs-decode {1,2,4}`,
])("is silent on %s", (text) => {
  check(`${text}\n`, { release, findings: [] });
});

test("flags that do not arrive cause no finding of a constraint", () => {
  check(`${serve} --dp 2 --enable-dp-attention «"--tp 2"»\n`, { release, findings: [joined] });
});

test("a configured severity stands, even where the start would fail", () => {
  const options = { severities: { "shell-quoting": "info" } };
  check(`${json} «{"a":1}»\n`, { release, options, findings: ["shell-quoting:info"] });
});

test("sample script 39", () => {
  const { text } = dataLines("shell.jsonl").find(({ name }) => name.startsWith("39"));
  expect(open(text).findings.map(({ rule, severity }) => `${rule}:${severity}`)).toEqual([error, warning]);
});
