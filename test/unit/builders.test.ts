import { describe, expect, test } from "vitest";
import { argvs, check, fixesOf, open, previews, unmark } from "../support/project";

const py = { file: "run.py", release: "0.5.18" };
const js = { file: "run.js", release: "0.5.18" };
const ts = { file: "run.ts", release: "0.5.18" };
const serve = "sglang serve --model-path m";
const list = '"sglang", "serve", "--model-path", "m"';

const flagsOf = (code, given) =>
  argvs(code, given)
    .map((argv) => argv.slice(2).join(" "))
    .sort();
const problems = (code, given) =>
  open(code, given)
    .findings.filter(({ severity }) => /error|warning/.test(severity))
    .map(({ rule, severity }) => `${rule}:${severity}`);

describe("Python", () => {
  test("a long file gives its launch, and none for a message", () => {
    const padding = "def other():\n  return 1\n".repeat(400);
    const inFunction = (line) => `${padding}def f():\n  tp = "eight"\n  ${line}\n`;
    expect(problems(inFunction(`os.system("${serve} --tp " + tp)`), py)).toEqual(["invalid-value:error"]);
    expect(open(inFunction(`print("${serve} --tp " + tp)`), py).findings).toEqual([]);
  });

  test("a command behind more branches than can be gone through is still checked", () => {
    const branches = Array.from({ length: 70 }, (_, n) => `  if a.x${n}:\n    host += "${n}"\n`).join("");
    const code = `def f(a):\n  host = "h"\n${branches}  if not a.z:\n    os.system("${serve} --tp eight --host " + host)\n`;
    expect(problems(code, py)).toEqual(["invalid-value:error"]);
  });

  test.each([
    [`TP = 8\nos.system(f"${serve} --tp {TP // 2}")`, "--tp 4"],
    [`os.system("${serve} --tp %d --host %s" % (2, "h"))`, "--tp 2 --host h"],
    [`T = "${serve} --tp {tp} --port {}"\nos.system(T.format(1, tp=2))`, "--tp 2 --port 1"],
    [`subprocess.run(shlex.split("${serve} --host 'a b'"))`, "--host a b"],
    [`subprocess.run("""${serve}\n  --tp 2""".split() + ["--dp", "2"])`, "--tp 2 --dp 2"],
    [
      `c = [${list}]\nif big:\n    c += ["--tp", "8"]\nelif small:\n    c.append("--tp=1")\nrun(c)`,
      "",
      "--tp 8",
      "--tp=1",
    ],
    [`c = [${list}]\nif a:\n    c += ["--tp"]\nif a:\n    c += ["2"]\nrun(c)`, "", "--tp 2"],
    [
      `def f(mode):\n    c = [${list}]\n    if mode == "a":\n        return c\n    return [*c, "--tp", "2"]`,
      "",
      "--tp 2",
    ],
    [`def f(tp, *more):\n    return [${list}, "--tp", str(tp), *more]\nrun(f(2, "--dp", "4"))`, "--tp 2 --dp 4"],
    [`T = {"a": ["--tp", "1"], "b": ["--tp", "2"]}\ndef f(k):\n    run([${list}] + T[k])`, "--tp 1", "--tp 2"],
    [
      `o = {"tp_size": 2, "enable_metrics": True, "host": None}\nc = [${list}]\nfor k, v in o.items():\n    if v is None:\n        continue\n    c.append("--" + k.replace("_", "-"))\n    if not isinstance(v, bool):\n        c.append(str(v))\nrun(c)`,
      "--tp-size 2 --enable-metrics",
    ],
    [`run([${list}] + [f"--{k}={v}" for k, v in {"tp": 2, "dp": 0}.items() if v])`, "--tp=2"],
    [`def add(c):\n    c.extend(["--tp", "2"])\nc = [${list}]\nadd(c)\nrun(c)`, "--tp 2"],
    [
      `class S:\n    TP = 2\n    def flags(self):\n        return ["--tp", str(self.TP)]\n    def go(self):\n        run([${list}] + self.flags())`,
      "--tp 2",
    ],
    [
      `c = [${list}]\nmatch gpu:\n    case "a" | "b":\n        c += ["--tp", "2"]\n    case _:\n        c += ["--tp", "4"]\nrun(c)`,
      "--tp 2",
      "--tp 4",
    ],
    [`await asyncio.create_subprocess_exec(${list}, "--tp", "2")`, "--tp 2"],
    [`c = [${list}]\nprint(" ".join(c))\nc += ["--tp", "2"]\nsubprocess.run(c)`, "--tp 2"],
    [`run([${list}, "--tp", os.environ.get("TP", "2")])`, "--tp 2"],
    [`args = ["-m", "sglang.launch_server", "--model-path", "m", "--tp", "2"]`, "--tp 2"],
    [`for tp in (1, 2):\n    run([${list}, "--tp", f"{tp}"])`, "--tp 1", "--tp 2"],
    [`def f():\n    return ["${serve}", "--tp 2"]`, "--tp 2"],
  ])("%s", (code, ...expected) => {
    expect(flagsOf(`${code}\n`, py)).toEqual(expected);
  });

  test.each([
    `c = [${list}, "--tp", "TP"]\nc[c.index("TP")] = "2"\nsubprocess.run(c)`,
    `c = "${serve} --tp TP"\nos.system(re.sub("TP", "2", c))`,
    `c = "${serve} --tp TP"\nos.system(c.replace(marker, "2"))`,
    `T = "${serve} --tp {tp} --port %d"`,
    `TP = "auto"\ndef setup():\n    global TP\n    TP = "2"\ndef go():\n    subprocess.run([${list}, "--tp", TP])`,
    `tp = "auto"\nwhile tp == "auto":\n    tp = ask()\nsubprocess.run([${list}, "--tp", tp])`,
    `c = ["sglang", "serve", "--tp"]\nadd_rest(c)\nsubprocess.run(c)`,
    `def base():\n    return ["sglang", "serve"]`,
    `def f(a):\n    c = [${list}]\n    for k, v in {"tp": a.tp}.items():\n        c += [f"--{k}"] if v is True or isinstance(v, bool) else [f"--{k}", str(v)]\n    subprocess.run(c)`,
    `o = {"tp": "2"}\nfill(o)\nsubprocess.run([${list}, "--tp", o["tp"]])`,
    `launch("""\n${serve}\n  --tp 2\n""")`,
    `c = [${list}]\nif a\n    c += ["--tp"]\nsubprocess.run(c)`,
    `if sys.argv[1:] == ["sglang", "serve", "--tp_size"]:\n    pass`,
    `subprocess.run(["pkill", "-f", "sglang.launch_server"])`,
    `hint = "Start it with python -m sglang.launch_server --model-path and then try again."`,
    `class A:\n    tp = "unset"\n    def go(self):\n        subprocess.run([${list}, "--tp", self.tp])\nclass B(A):\n    tp = "2"`,
  ])("no problem in what is not followed: %s", (code) => {
    expect(problems(`${code}\n`, py)).toEqual([]);
  });

  test("checks start-up rules, and the variables that are passed", () => {
    check(`subprocess.run([${list}, "--tp", "8", "«--dp»", "3", "--enable-dp-attention"])\n`, {
      ...py,
      findings: ["dp-attention-tp-not-multiple-of-dp:error"],
    });
    expect(previews(`subprocess.run([${list}], env={**os.environ, "A": "1"})\n`, py)[0].env).toEqual({ A: "1" });
    const copied = `env = os.environ.copy()\nenv["A"] = "1"\nsubprocess.run([${list}], env=env)\n`;
    expect(previews(copied, py)[0].env).toEqual({ A: "1" });
  });

  test("follows a command from a constructor into the methods", () => {
    const start = `class S:\n    def __init__(self):\n        self.c = [${list}, "--tp", "8"]\n    def go(self):\n`;
    check(`${start}        subprocess.run(self.c + ["«--dp»", "3", "--enable-dp-attention"])\n`, {
      ...py,
      findings: ["dp-attention-tp-not-multiple-of-dp:error"],
    });
    check(`${start}        subprocess.run(self.c)\n    def more(self):\n        self.c += ["«--dp_size»", "2"]\n`, {
      ...py,
      findings: ["unknown-flag"],
    });
  });

  test("checks the names on a branch that the file's own call does not take", () => {
    const code = `def f(big):\n    c = [${list}]\n    if big:\n        c += ["«--tp_size»", "8"]\n    return c\nrun(f(False))\n`;
    check(code, { ...py, findings: ["unknown-flag"] });
  });
});

describe("JavaScript and TypeScript", () => {
  test.each([
    [`const tp = 2;\nexec(\`${serve} --tp \${tp * 2}\`);`, "--tp 4"],
    [`spawn("sglang", ["serve", "--model-path", "m", ...(big ? ["--tp", "8"] : [])]);`, "", "--tp 8"],
    [`exec(["${serve}", dp && "--dp 2", "--tp 2"].filter(Boolean).join(" \\\\\\n  "));`, "--dp 2 --tp 2", "--tp 2"],
    [
      `const a = ["${serve}"];\nconst add = (f: string): void => { a.push(f); };\nadd("--tp 2");\nexec(a.join(" "));`,
      "--tp 2",
    ],
    [
      `export function f({ gpu }: Options): string {\n  let c = "${serve}";\n  switch (gpu) {\n    case "a":\n    case "b": c += " --tp 2"; break;\n    default: return "";\n  }\n  return c;\n}`,
      "--tp 2",
    ],
    [
      `const T = { a: { tp: 1 }, b: { tp: 2 } } as const;\nexport const f = (k) => \`${serve} --tp \${T[k].tp}\`;`,
      "--tp 1",
      "--tp 2",
    ],
    [
      `let c = "${serve}";\nObject.entries({ tp: 2, dp: 4 }).forEach(([k, v]) => { c += \` --\${k} \${v}\`; });\nexec(c);`,
      "--tp 2 --dp 4",
    ],
    [
      `const l = ["${serve}"];\nl[l.length - 1] += " \\\\";\nl.push("--tp 2 \\\\");\nexec(l.join("\\n").slice(0, -1));`,
      "--tp 2",
    ],
    [`class S {\n  private tp = 2;\n  go() { exec("${serve} --tp " + this.tp); }\n}`, "--tp 2"],
    [`const tp = 2;\n{ const tp = 4; }\nexec(f());\nfunction f() { return "${serve} --tp " + tp; }`, "--tp 2"],
  ])("%s", (code, ...expected) => {
    expect(flagsOf(`${code}\n`, ts)).toEqual(expected);
  });

  test("half-typed text has its names checked, and nothing else", () => {
    const code = `function f(v) {\n  let c = "${serve} --tp 8 --dp 3 --enable-dp-attention";\n  if (v.a === ) {\n    c += " --tp 6\n  }\n  exec(c);\n}\n`;
    expect(problems(code, js)).toEqual([]);
  });

  test("a fence is read", () => {
    check(`\`\`\`js\nexec("${serve} --tp «eight»");\n\`\`\`\n`, {
      ...js,
      file: "a.md",
      findings: ["invalid-value:error"],
    });
  });

  test("a directive covers its statement", () => {
    const code = `// launchlint: disable=invalid-value\nexec(\n  "${serve} --tp eight");\nexec("${serve} --tp «nine»");\n`;
    check(code, { ...js, findings: ["invalid-value"] });
  });

  test("a missing space glues two flags", () => {
    const code = (flag) => `let c = "${serve} --enable-metrics";\nc += "${flag} 2";\nexec(c);\n`;
    check(code("«--tp»"), { ...js, findings: ["glued-flags:error"], fixed: code(" --tp") });
  });

  test("completes a flag in a string", () => {
    const { text, cursor } = unmark(`let c = "${serve}";\nif (a) c += " --mem-fr‸";\nexec(c);\n`);
    const { service, analysis } = open(text, js);
    expect(JSON.stringify(service.completionAt([analysis], analysis.document.path, cursor))).toContain(
      "--mem-fraction-static",
    );
  });
});

describe("pages", () => {
  const page = { ...js, file: "page.jsx" };
  const component = (body, more = "") => `export const Page = () => {
  const options = {
    gpu: { items: [{ id: 'a' }, { id: 'b' }] },
    tp: { getDynamicItems: (v) => [{ id: '4' }, { id: '8', disabled: v.gpu === 'a' }] },
  };
  const [values, setValues] = useState(initial);${more}
  const generate = () => {
    ${body}
  };
  return <pre>{/* shown */}{generate()}</pre>;
};
`;
  const command = `return \`${serve} --tp \${values.tp} --host \${values.gpu}\`;`;

  test("gives a launch for each choice that the controls offer", () => {
    expect(flagsOf(component(command), page)).toEqual(["--tp 4 --host a", "--tp 4 --host b", "--tp 8 --host b"]);
  });

  test("gives none for a state that an effect corrects", () => {
    const effect = "\n  useEffect(() => { if (values.gpu === 'b' && values.tp === '4') setValues(other); }, [values]);";
    expect(flagsOf(component(command, effect), page)).toEqual(["--tp 4 --host a", "--tp 8 --host b"]);
  });

  const table = (special, extra = "") => `const configs = [
  { gpu: 'b200', scenario: 'low-latency', parameters: { tensor_parallel_size: 8 } },
  { gpu: 'b200', scenario: 'high-throughput', parameters: { tensor_parallel_size: 8, ep_size: 8${extra} } },
];
const fieldToFlag = { tensor_parallel_size: 'tp', ep_size: 'ep-size' };
const find = (gpu, scenario) => configs.find((c) => c.gpu === gpu && c.scenario === scenario);
export const generate = (vals) => {
  let command = '${serve}';
  for (const [key, value] of Object.entries(find(vals.gpu, vals.scenario).parameters)) {
    if (fieldToFlag[key]) command += \` --\${fieldToFlag[key]} \${value}\`;
  }
  ${special}
  return command;
};
`;

  test("scopes a special case by adding the scenario to its condition", () => {
    const special = (test, flag) => `if (${test}) {\n    command += ' --dp 8 ${flag}';\n  }`;
    check(table(special("vals.gpu === 'b200' || vals.gpu === 'b300'", "«--enable-dp-attention»")), {
      ...page,
      findings: ["dp-attention-low-latency"],
      fixed: table(
        special(
          "(vals.gpu === 'b200' || vals.gpu === 'b300') && vals.scenario !== 'low-latency'",
          "--enable-dp-attention",
        ),
      ),
    });
  });

  test("counts a special case's spellings with the table's", () => {
    const special = (flag) => `command += ' ${flag} 2';`;
    check(table(special("«--data-parallel-size»")), {
      ...page,
      findings: ["flag-style"],
      fixed: table(special("--dp-size")),
    });
  });

  test("reports a key that the table lacks", () => {
    check(table("", ", «page_size»: 64, enable_metrics: false"), { ...page, findings: ["dropped-key"] });
  });
});

describe("fixes", () => {
  const scope = "Scope DP attention to the other scenarios";
  const builder = (lines) => `def build(gpu, scenario):
    cmd = [${list}, "--tp", "8"]
    cmd += ["--scheduler-recv-interval", "10" if scenario == "low-latency" else "30"]
${lines}
    subprocess.run(cmd)
`;
  const dp = 'cmd += ["--dp", "8", "--enable-dp-attention"]';

  test.each([
    [`    if gpu == "b200":\n        ${dp}`, `    if gpu == "b200" and scenario != "low-latency":\n        ${dp}`],
    [
      '    dp = ["--dp", "8", "--enable-dp-attention"]\n    cmd += dp if gpu else []',
      '    dp = ["--dp", "8", "--enable-dp-attention"]\n    cmd += dp if gpu and scenario != "low-latency" else []',
    ],
    [`    ${dp}`, `    if scenario != "low-latency":\n        ${dp}`],
    [
      `    if gpu:\n        cmd += ["--ep", "8"]\n        ${dp}`,
      `    if gpu:\n        cmd += ["--ep", "8"]\n        if scenario != "low-latency":\n            ${dp}`,
    ],
  ])("scopes DP attention in Python: %s", (before, after) => {
    expect(fixesOf(builder(before), "dp-attention-low-latency", py)[scope]).toBe(builder(after));
  });

  test("writes a comment in the language around the string", () => {
    const code = (value) =>
      `exec(\`${serve} --tp 8 --dp 8 --enable-dp-attention \\\\\n  --schedule-conservativeness ${value}\`);\n`;
    const comment = "// DP attention scales conservativeness by 0.3, so 3.33 acts as 1.0\n";
    check(code("«3»"), { ...js, findings: ["rounded-conservativeness"], fixed: comment + code("3.33") });
    check(comment + code("3.33"), { ...js, findings: [] });
  });

  test.each([
    ["", true],
    ["print(FLAGS)\n", true],
    ['subprocess.run(["vllm", "serve"] + FLAGS)\n', false],
    ['def other():\n    subprocess.run(["vllm", "serve"] + FLAGS)\n', false],
    ['MORE = FLAGS + ["-x"]\ndef other():\n    subprocess.run(MORE)\n', false],
    ['subprocess.run(["bench", FLAGS[0]])\n', false],
  ])("edits a constant only if nothing else reads it: %s", (other, isEdited) => {
    const code = `FLAGS = ["--tensor-parallel-size", "8"]\nsubprocess.run([${list}, "--ep-size", "8", "--dp-size", "1"] + FLAGS)\n${other}`;
    const fixed = isEdited ? code.replace("--tensor-parallel-size", "--tp-size") : undefined;
    expect(fixesOf(code, "flag-style", py)["Use short spellings"]).toBe(fixed);
  });
});
