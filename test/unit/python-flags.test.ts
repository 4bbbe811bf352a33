import { expect, test } from "vitest";
import { check, open, previews } from "../support/project";

const given = { file: "run.py", release: "0.5.18" };

test.each([
  'run(["python3", "-m", "sglang.launch_server", "--dp", str(n), "«--tp_size»", "x"])',
  'cmd = [sys.executable, "-m", "sglang.launch_server"] + ["«--tp_size»"] + more',
  'cmd = ["sglang", "serve"]\nif big:\n    cmd += [f"«--tp_size»={n}"]',
  'cmd = ["sglang", "serve"]\ncmd.append("«--tp_size»")\ncmd = ["ls"]\ncmd.extend(["--all"])',
  'import sglang\npopen_launch_server(model, url, timeout=9, other_args=["«--tp_size»", 2])',
  'import sglang\ndef f():\n    a = ["«--tp_size»", "2"]\n    popen_launch_server(m, u, other_args=[*a, "--dp", "2"])',
  'start(f"""\npython -m sglang.launch_server --model-path {model} \\\n  «--tp_size» 2 > log\n""")',
])("checks and renames a literal name: %s", (code) => {
  const fixed = `${code.replace("«--tp_size»", "--tp-size")}\n`;
  check(`${code}\n`, { ...given, findings: ["unknown-flag:error"], fixed });
});

test("checks a trainer's prefixed flags, and leaves its own alone", () => {
  const code = (flag) => `flags = (\n    "--lr 1e-6 "\n    f"${flag} {size} "\n)\n`;
  check(code("«--sglang-page-szie»"), { ...given, findings: ["unknown-flag"], fixed: code("--sglang-page-size") });
});

test.each([
  '["python3", "-m", "sglang.bench_serving", "--num-prompts", "8"]',
  '["sglang", "serve", "--num-gpus", "2", "--ulysses-degree", "2"]',
  '["sglang", "serve", f"--{name}", "--%s" % name, "--enable-" + name, "--{}".format(name)]',
  'import sglang\nrun_other(other_args=["--nonsense"])',
  '"""Run python -m sglang.launch_server --nonsense"""',
  'print("python -m sglang.launch_server --nonsense")',
  'raise ValueError("--sglang-page-szie 2")',
  'parser.add_argument("--sglang-hosts")\nflags = ["--sglang-hosts", "a"]',
  'prefix = "--sglang-"',
])("silent: %s", (code) => {
  check(`${code}\n`, { ...given, findings: [] });
});

test("there is no preview of a command that is changed in a way that is not followed", () => {
  const code = 'cmd = ["sglang", "serve", "--tp", "2"]\n';
  expect(previews(code, given).map(({ argv }) => argv)).toEqual([["--tp", "2"]]);
  expect(previews(`${code}cmd.pop()\n`, given)).toEqual([]);
});

test.each([
  ['x = ("--sglang-page-size 64", "«--sglang-enable-metrics» ")'],
  ['x = (f"--sglang-page-size {n}", "«--sglang-enable-metrics» ")'],
])("a missing space glues two flags: %s", (code) => {
  const fixed = `${code.replace('", "', ' " "').replace(/[«»]/g, "")}\n`;
  check(`${code.replace('", "', '" "')}\n`, { ...given, findings: ["glued-flags:warning"], fixed });
});

test("broken text before a string does not glue it to the next", () => {
  const text = 'x = (\n  "--sglang-page-size 64 "\n  ```"--sglang-enable-metrics "\n  "--sglang-tp-size 2 "\n)\n';
  expect(open(text, given).findings.map(({ rule }) => rule)).not.toContain("glued-flags");
});

test("a missing comma glues two items", () => {
  check('["sglang", "serve", "--enable-metrics" "«--tp»", "2"]\n', {
    ...given,
    findings: ["glued-flags:error"],
    fixed: '["sglang", "serve", "--enable-metrics", "--tp", "2"]\n',
  });
});

test("text that is filled in may bring its own space", () => {
  check('x = f"--sglang-enable-metrics {more}" "--sglang-page-size 1"\n', { ...given, findings: [] });
});
