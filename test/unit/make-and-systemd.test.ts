import { describe, expect, test } from "vitest";
import { makefile, unit } from "../support/forms";
import { argvs, check, fixesOf, open, unmark } from "../support/project";

const serve = "python3 -m sglang.launch_server --model-path acme/small";
const lines = (text, given) => argvs(text, given).map((argv) => argv.join(" "));

describe("a Makefile", () => {
  const given = { file: "Makefile", release: "0.5.18" };

  test.each(["\n", "\r\n"])("gives the commands that `make -n` prints, with line ends %j", (end) => {
    const [start, json] = ["--model-path acme/small --tp 2 --port 8000", '--json-model-override-args {"a": 1}'];
    expect(lines(makefile.replaceAll("\n", end), given)).toEqual([
      `${start} --attention-backend fa3 ${json}`,
      `${start} --attention-backend triton ${json}`,
      `${start} ${json}`,
      "--model-path acme/small --tp 4",
      "--model-path acme/other --tp 8",
    ]);
  });

  test.each([
    ["TP = «two»", "error"],
    ["TP ?= «two»", "warning"],
    ["TP = «two»\n-include .env", "warning"],
    ["A = «two»\nTP := $(A)\nA = 2", "error"],
  ])("%j is found at its definition", (head, severity) => {
    check(`${head}\nserve:\n\t${serve} --tp $(TP)\n`, { ...given, findings: [`invalid-value:${severity}`] });
  });

  test.each([
    "TP =",
    "TP != nproc",
    "TP = $(shell nproc)",
    "TP = $(TP)",
    "TP = $(shell",
    "TP = two\nall: TP = 2\nall: serve",
    "TP = two\nall:\n\t$(MAKE) serve TP=2",
    "TP ?= two\nifeq ($(TP),two)\nTP = 2\nendif",
  ])("%j leaves the value unknown", (head) => {
    check(`${head}\nserve:\n\t${serve} --tp $(TP)\n`, { ...given, findings: [] });
  });

  test("each line has a shell of its own", () => {
    check(`serve:\n\tTP=two\n\t${serve} --tp $$TP\n`, { ...given, findings: [] });
    check(`.ONESHELL:\nserve:\n\tTP=«two»\n\t${serve} --tp $$TP\n`, { ...given, findings: ["invalid-value"] });
  });

  test("a lost backslash is put back", () => {
    const fixed = `serve:\n\t${serve} \\\n\t  --tp 2\n`;
    check(`serve:\n\t${serve.replace("acme/small", "«acme/small»")}\n\t  --tp 2\n`, {
      ...given,
      findings: ["broken-continuation"],
      fixed,
    });
  });

  test.each([
    ["", true],
    ["bench:\n\tpython3 bench.py $(ARGS)\n", false],
    ["export ARGS\n", false],
    ["include other.mk\n", false],
  ])("a variable is edited only if launches alone read it: %j", (rest, isEdited) => {
    const text = `${rest}ARGS = --enable-metrcs\nserve:\n\t${serve} $(ARGS)\n`;
    const [fixed] = Object.values(fixesOf(text, "unknown-flag", given));
    expect(fixed).toBe(isEdited ? text.replace("metrcs", "metrics") : undefined);
  });
});

describe("a unit", () => {
  const given = { file: "chat.service", release: "0.5.18" };

  test.each(["\n", "\r\n"])("is split and expanded as systemd.service(5) says, with line ends %j", (end) => {
    expect(argvs(unit.replaceAll("\n", end), given).map((argv) => argv.join("|"))).toEqual([
      '--model-path|/models/%i|--json-model-override-args|{"a": 1}|--port|8000|--tp|2|--served-model-name|a b|--api-key|100%$',
    ]);
  });

  test.each([
    [`ExecStart=${serve} «>» log`, ["stray-argument:error"]],
    [`ExecStart=/bin/sh -c '${serve} --tp «two» > log'`, ["invalid-value:error"]],
    [`Environment=TP=«two»\nEnvironmentFile=/etc/chat\nExecStart=${serve} --tp \${TP}`, ["invalid-value:warning"]],
    [`ExecStart=${serve} --tp two\nExecStart=\nExecStart=${serve}`, []],
    [`ExecStart=${serve} --tp \${TP} --port {{ port }} --dp @DP@ $EXTRA`, []],
    [`ExecStart=${serve} --tp "tw`, []],
    [`ExecStart=${serve} --tp «2»\n  --port 8000`, ["broken-continuation:warning"]],
  ])("%j", (service, findings) => {
    check(`[Service]\n${service}\n`, { ...given, findings });
  });

  test("flags in a variable are fixed there", () => {
    const text = `[Service]\nEnvironment="ARGS=--tp 2 «--enable-metrcs»"\nExecStart=${serve} $ARGS\n`;
    check(text, { ...given, findings: ["unknown-flag"], fixed: text.replace("«--enable-metrcs»", "--enable-metrics") });
  });
});

test.each([
  ["makefile", `serve:\n    ${serve} --tp «two»`],
  ["ini", `[Service]\nExecStart=${serve} --tp «two»`],
  ["", `[Service]\nExecStart=${serve} --tp «two»`],
])("a fence tagged %j is read", (tag, code) => {
  check(`\`\`\`${tag}\n${code}\n\`\`\`\n`, { file: "a.md", findings: ["invalid-value:error"] });
});

test.each([
  ["Makefile", `serve:\n\t@${serve} \\\n\t  --enable-met‸rics --tp two\n`],
  ["chat.service", `[Service]\nExecStart=${serve} \\\n  --enable-met‸rics --tp two\n`],
])("%s has hovers, completion and the directive comment", (file, marked) => {
  const { text, cursor } = unmark(marked);
  const { service, analysis, findings } = open(text, { file });
  const { path } = analysis.document;
  expect(JSON.stringify(service.hoverAt(analysis, path, cursor))).toContain("--enable-metrics");
  expect(JSON.stringify(service.completionAt([analysis], path, cursor))).toContain("--enable-mixed-chunk");
  expect(JSON.stringify(service.actionsOf(analysis, findings[0]).map(({ edits }) => edits))).toContain(
    "disable=invalid-value",
  );
});
