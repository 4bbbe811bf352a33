import { describe, expect, test } from "vitest";
import { fixesOf, open } from "../support/project";

const start = '"sglang", "serve", "--model-path", "m", "--tp", "8"';
const py = (code) => `import subprocess\ncmd = [${start}]\n${code}\nsubprocess.run(cmd)\n`;
const js = (code) => `const cmd = [${start}];\n${code}\nexeca(cmd);\n`;

/** What the first fix for a flag makes of the code. */
function fixed(code, flag, file, release) {
  const given = { file, release };
  const finding = open(code, given).findings.find(({ message, fixes }) => message.includes(flag) && fixes.length > 0);
  if (!finding) throw new Error(`No fix is offered for ${flag}.`);
  return Object.values(fixesOf(code, finding.rule, given))[0];
}

describe("the DP switch leaves a list", () => {
  const migrated = (code, file = "run.py") => fixed(code, "--enable-dp-attention", file, "0.5.23");
  const [dp, size, on] = ['"--dp", "8"', '"--attn-dp-size", "8"', '"--enable-dp-attention"'];

  test.each([
    [`cmd += [${dp}, ${on}]`, `cmd += [${size}]`],
    [`cmd += [${on}, "--dp", str(n)]`, `cmd += ["--attn-dp-size", str(n)]`],
    [`cmd += [\n    ${dp},\n    ${on},\n]`, `cmd += [\n    ${size},\n]`],
    [`cmd += [\n    ${on},  # why\n    ${dp}\n]`, `cmd += [\n    # why\n    ${size}\n]`],
    [`if big:\n    cmd.extend([${dp}])\n    cmd.append(${on})`, `if big:\n    cmd.extend([${size}])`],
    [`cmd += [${dp}]\ncmd += [${on}]`, `cmd += [${size}]`],
    [`cmd += [${dp}]\nwith lock:\n    cmd.append(${on})`, undefined],
    [`cmd += [${dp}, ${on}, "--port", "1"]\nwait(cmd[10])`, undefined],
    [`DP = [${dp}, ${on}]\ncmd += DP\nsubprocess.run(["other"] + DP)`, undefined],
  ])("Python: %s", (before, after) => {
    expect(migrated(py(before))).toBe(after && py(after));
  });

  test("lines keep their returns", () => {
    const code = (flags) => py(`cmd += [\n${flags.map((each) => `    ${each},\n`).join("")}]`).replaceAll("\n", "\r\n");
    expect(migrated(code([dp, on]))).toBe(code([size]));
  });

  test.each([
    [`cmd.push(${dp}, ${on});`, `cmd.push(${size});`],
    [`cmd.push(${dp});\ncmd.push(${on});`, `cmd.push(${size});`],
  ])("JavaScript: %s", (before, after) => {
    expect(migrated(js(before), "run.js")).toBe(js(after));
  });
});

test.each([
  [`cmd += ['--attn-dp-size', '8']`, `cmd += ['--dp-size', '8', '--enable-dp-attention']`],
  [
    `cmd += [\n    "--attn-dp-size", str(n),  # ranks\n]`,
    `cmd += [\n    "--dp-size", str(n),  # ranks\n    "--enable-dp-attention",\n]`,
  ],
  [
    `cmd += [\n    "--attn-dp-size",\n    "8"\n]`,
    `cmd += [\n    "--dp-size",\n    "8",\n    "--enable-dp-attention"\n]`,
  ],
])("a flag joins a list: %s", (before, after) => {
  expect(fixed(py(before), "--attn-dp-size", "run.py", "0.5.18")).toBe(py(after));
});

test("a flag is replaced by one with a value", () => {
  const after = fixed(py('cmd += ["--enable-deepep-moe", "--port", "1"]'), "--enable-deepep-moe", "run.py", "0.5.18");
  expect(after).toBe(py('cmd += ["--moe-a2a-backend", "deepep", "--port", "1"]'));
});
