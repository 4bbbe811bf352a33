import { expect, test } from "vitest";
import { broken, folderWith, serve } from "../support/cli";

const deprecated = `${serve} --disable-cuda-graph\n`;

test("many hints take a line, ahead of the other findings", () => {
  const { run } = folderWith({ "a.sh": broken, "b.sh": deprecated.repeat(8) });
  const { stdout, stderr } = run(["check"]);
  expect(stdout.match(/(?:hint|error)\[.*?\]/g)).toEqual(["hint[deprecated-flag]", "error[invalid-value]"]);
  expect(stdout).toContain("(And at 7 other places.)");
  expect(stderr).toContain("1 error and 8 hints");
});

test("a baseline excuses its findings once they are hints and notes", () => {
  const { run, findings } = folderWith({ "a.sh": `${deprecated}${serve} --brand-new-flag\n` });
  run(["check", "--sglang", "0.5.18", "--write-baseline", "known.json"]);
  expect(findings().map(({ severity }) => severity)).toEqual(["hint", "info"]);
  expect(findings(["--baseline", "known.json"])).toEqual([]);
});

test("upgrade names the file that holds the release, and does not edit it", () => {
  const files = { "requirements.txt": "sglang==0.5.12\n", "a.sh": `${serve} --cuda-graph-max-bs 8\n` };
  const { run, read } = folderWith(files);
  const upgrade = ["upgrade", ".", "--to", "0.5.18", "--write"];
  expect(run(upgrade).stdout).toContain("its release comes from sglang==0.5.12 in requirements.txt");
  expect(read("a.sh")).toBe(files["a.sh"]);
  expect(run([...upgrade, "--assume-upgraded"]).stdout).toContain("Move sglang==0.5.12 in requirements.txt to 0.5.18.");
  expect([read("a.sh"), read("requirements.txt")]).toEqual([
    `${serve} --cuda-graph-max-bs-decode 8\n`,
    files["requirements.txt"],
  ]);
});
