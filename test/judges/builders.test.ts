// Node and Python run generated builders on every input. The evaluator must find exactly the commands that they build.
import { execFileSync } from "node:child_process";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { Random } from "../fuzz/random";
import { argvs } from "../support/project";

const programs = 120;
const inputs = ["x", "y", "z"].flatMap((gpu) =>
  [true, false].flatMap((fast) => [1, 4, 8].map((size) => [gpu, fast, size])),
);

/** The same text in JavaScript and in Python. */
type Pair = [javascript: string, python: string];

const tests: Pair[] = [
  ['gpu === "x"', 'gpu == "x"'],
  ['gpu !== "y"', 'gpu != "y"'],
  ['["x", "y"].includes(gpu)', 'gpu in ("x", "y")'],
  ["fast", "fast"],
  ["!fast && size > 4", "not fast and size > 4"],
  ['size <= 1 || gpu === "y"', 'size <= 1 or gpu == "y"'],
  ["tp > 2", "tp > 2"],
  ['more.includes("--b")', '"--b" in more'],
];

const steps: Pair[] = [
  ['cmd.push("--a", String(tp));', 'cmd += ["--a", str(tp)]'],
  ['more.push("--b");', 'more.append("--b")'],
  ["tp *= 2;", "tp *= 2"],
  ["tp = 1;", "tp = 1"],
  ["cmd = [...cmd, ...more];", "cmd = [*cmd, *more]"],
  ["more = [`--c=${tp}`];", 'more = [f"--c={tp}"]'],
  ['cmd.push(..."--d 1".split(" "));', 'cmd.extend("--d 1".split())'],
  ["add(cmd, tp);", "add(cmd, tp)"],
  ["add(more, 3);", "add(more, 3)"],
  ["table.e = tp;", 'table["e"] = tp'],
  [
    "for (const [k, v] of Object.entries(table)) cmd.push(`--${k}=${v}`);",
    'cmd += [f"--{k}={v}" for k, v in table.items()]',
  ],
  ["tp = { x: 2, y: 4 }[gpu] ?? 8;", 'tp = {"x": 2, "y": 4}.get(gpu, 8)'],
  ["return;", "return"],
  ["other = tp;", "other = tp"],
];

function block(random: Random, depth: number): Pair {
  const indent = "    ".repeat(depth);
  const lines = Array.from({ length: depth === 1 ? 6 : 2 }, (): Pair => {
    if (depth > 2 || !random.oneIn(3)) {
      const [javascript, python] = random.pick(depth === 1 ? steps.filter(([step]) => step !== "return;") : steps);
      return [javascript, indent + python];
    }
    const [question, yes, no] = [random.pick(tests), block(random, depth + 1), block(random, depth + 1)];
    return [
      `if (${question[0]}) {\n${yes[0]}\n} else {\n${no[0]}\n}`,
      `${indent}if ${question[1]}:\n${yes[1]}\n${indent}else:\n${no[1]}`,
    ];
  });
  return [lines.map(([line]) => line).join("\n"), lines.map(([, line]) => line).join("\n")];
}

const builders = Array.from({ length: programs }, (_, index): Pair => {
  const [javascript, python] = block(new Random(1, index), 1);
  return [
    `function add(list, n) { list.push("--f=" + n); }\nfunction build(gpu, fast, size) {\nlet cmd = ["sglang", "serve"], more = [], tp = 2, table = { g: 1 }, other;\n${javascript}\nrun(cmd.concat(more));\n}\n`,
    `def add(items, n):\n    items.append("--f=%d" % n)\ndef build(gpu, fast, size):\n    cmd = ["sglang", "serve"]\n    more, tp, table = [], 2, {"g": 1}\n${python}\n    run(cmd + more)\n`,
  ];
});

const distinct = (commands) => [...new Set(commands.map((words) => words.join(" ")))].sort();

function compare(file: string, text: string, built: string[][]) {
  // A builder that always returns early leaves a command that nothing runs.
  if (built.length > 0)
    expect(distinct(argvs(text, { file })), text).toEqual(distinct(built.map((words) => words.slice(2))));
}

test("JavaScript", () => {
  for (const [text] of builders) {
    const built = [];
    runInNewContext(`${text}for (const each of inputs) build(...each);`, {
      inputs,
      run: (words) => built.push([...words]),
    });
    compare("a.js", text, built);
  }
});

test("Python", () => {
  const judge = `import json, sys
texts, inputs = json.load(sys.stdin)
results = []
for text in texts:
    results.append([])
    names = {"run": results[-1].append}
    exec(text, names)
    for each in inputs:
        names["build"](*each)
print(json.dumps(results))`;
  const texts = builders.map(([, text]) => text);
  const results = JSON.parse(
    execFileSync("python3", ["-I", "-c", judge], { input: JSON.stringify([texts, inputs]), encoding: "utf8" }),
  );
  expect(results.filter((built) => built.length > 0).length).toBeGreaterThan(programs / 2);
  for (const [index, text] of texts.entries()) compare("a.py", text, results[index]);
});
