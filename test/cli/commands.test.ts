import { execFileSync, spawn } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { version } from "../../package.json";
import { cliPath, folderWith, serve } from "../support/cli";

describe("preview", () => {
  const flags = "--tp 8 --dp 8 --enable-dp-attention --schedule-conservativeness 3.33";

  test("JSON has the fields of the contract", () => {
    const { run } = folderWith({ "serve.sh": `# launchlint: sglang=0.5.14\nA=1 ${serve} ${flags} --port "$PORT"\n` });
    expect(JSON.parse(run(["preview", "--format", "json", "serve.sh"]).stdout).launches).toMatchObject([
      {
        ...{ file: "serve.sh", line: 2, program: "server", role: "aggregated", variant: null },
        release: { version: "0.5.14", exact: true, evidence: expect.any(String) },
        env: { A: "1" },
        launcherArgv: [],
        argv: ["--model-path", "acme/small", ...flags.split(" "), "--port", "$PORT"],
        command: expect.stringContaining("sglang.launch_server"),
        effective: { gpus: 8, scheduleConservativeness: 0.999 },
      },
    ]);
  });

  test("the text, comments and all, passes the same words when pasted into bash", () => {
    const name = "it's $(two)\nlines";
    const { run } = folderWith({ "a\necho b.sh": `${serve} ${flags} --served-model-name 'it'\\''s $(two)\nlines'\n` });
    const { stdout } = run(["preview", "."]);
    expect(stdout).toMatch(/^# .*0\.999/m);
    const passed = execFileSync("bash", ["--norc", "-c", `python3() { printf '%s\\0' "$@"; }\n${stdout}`], {
      encoding: "utf8",
    });
    expect(passed.split("\0")).toEqual([...`${serve} ${flags} --served-model-name`.split(" ").slice(1), name, ""]);
  });

  test("a file without a launch gives an empty list", () => {
    const { status, stdout } = folderWith({ "a.sh": "echo sglang\n" }).run(["preview", "--format", "json", "a.sh"]);
    expect([status, JSON.parse(stdout)]).toEqual([0, { launches: [] }]);
  });
});

describe("explain", () => {
  test.each([
    ["--tp-size", /^--tp-size \(server flag.*Spellings .*--tp\n/s],
    ["tp", /^--tp-size /],
    ["tensor_parallel_size", /^--tp-size /],
    ["--sglang-tp-size=8", /^--tp-size /],
    ["--router-policy", /^--policy \(router flag.*round_robin/s],
    ["--enable-ep-moe --sglang 0.5.14", /0\.5\.14 does not have this flag.*Releases +0\.4\.6 to 0\.5\.2/s],
    ["--sglang v0.5.18 --cuda-graph-max-bs", /Deprecated +Use --cuda-graph-max-bs-decode/],
    ["SGLANG_ENABLE_SPEC_V2 --sglang 0.5.10", /environment variable.*Type +boolean/s],
    ["flag-style", /^flag-style \(rule.*Reported/s],
    ["rules", /unknown-flag.*flag-style/s],
  ])("%s", (args, expected) => {
    expect(folderWith().run(["explain", ...args.split(" ")])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(expected),
    });
  });

  test.each([
    ["mem-fraction-statc", "--mem-fraction-static"],
    ["flag-styel", "flag-style"],
    ["--max-model-len", "--context-length"],
  ])("%s is unknown, but near %s", (name, near) => {
    expect(folderWith().run(["explain", name])).toMatchObject({ status: 2, stderr: expect.stringContaining(near) });
  });

  test("uses the configured release", () => {
    expect(folderWith({ ".launchlint.yaml": "sglang: 0.5.9\n" }).run(["explain", "tp"]).stdout).toContain("0.5.9");
  });
});

test("--version and --help go to standard output", () => {
  const { run } = folderWith();
  expect(run(["--version"])).toMatchObject({ status: 0, stdout: `${version}\n` });
  expect(run(["--help"])).toMatchObject({ status: 0, stdout: expect.stringMatching(/check.*preview.*Exit status/s) });
});

test("lsp --stdio answers an editor", async () => {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params: { capabilities: {} } });
  const server = spawn(process.execPath, [cliPath, "lsp", "--stdio"]);
  server.stdin.write(`Content-Length: ${body.length}\r\n\r\n${body}`);
  let answer = "";
  for await (const chunk of server.stdout) {
    answer += chunk;
    if (answer.includes("serverInfo")) server.stdin.end();
  }
  expect(answer).toContain('"serverInfo":{"name":"LaunchLint"');
});

test("the examples of npm start show the four headline warnings, and nothing else", () => {
  const findings = folderWith().findings([join(import.meta.dirname, "../examples")]);
  expect(findings.map(({ rule, severity }) => `${rule} ${severity}`).sort()).toEqual([
    "defensive-getattr warning",
    "dp-attention-low-latency warning",
    "flag-style warning",
    "rounded-conservativeness warning",
  ]);
});
