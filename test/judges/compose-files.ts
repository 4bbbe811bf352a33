import fc from "fast-check";

/** A project, by file name. Its service `s` starts SGLang. */
export type Project = Readonly<Record<string, string>>;

const start = "python3 -m sglang.launch_server";
const service = (text: string): string =>
  `services:\n  s:\n    image: lmsysorg/sglang:v0.5.18\n${text.replace(/^/gm, "    ")}\n`;
const alone = (text: string, dotenv = ""): Project => ({ "compose.yaml": service(text), ".env": dotenv });

export const written: readonly Project[] = [
  alone(`command: >\n  ${start} --model-path m\n  --x '\${X:-{"a":{"b":4}}}' --y \${Y:-\${Z:-z}}`),
  alone(`command: |\n  ${start} \\\n    --model-path m\n  # no comment\n  --tp 2 2>log`),
  alone(`command: ${start} --tp \${TP:-1} --port \${P:-1}`, "TP: 4\nB=7\nP=${B}\n"),
  alone(`command: ${start} \${ARGS:---tp 9} \${ON:+--on}`, '\uFEFFARGS="--tp 2\r\n --dp 2"\r\nexport ON = 1 # yes\r\n'),
  alone(`command: ${start} --host $$(hostname -i) --x a\\tb`),
  alone(`entrypoint: [python3, -m]\ncommand: [sglang.launch_server, --tp, "4", yes, 0.0.0.0, 1:30, !!str 5]`),
  alone(`entrypoint: ${start}\ncommand: []\nenvironment: [A=1, "B=x=\${Y:-y}"]`),
  ...["4", "0.5", "true", "1e5", "010", "-1"].map((item) =>
    alone(`command: [${start.replaceAll(" ", ", ")}, ${item}]`),
  ),
  {
    "compose.yaml": `services:\n  base:\n    image: x\n    entrypoint: ${start}\n    environment: {A: a, B: b}\n  s:\n    extends: base\n    command: --model-path m\n    environment: [B=c]\n`,
  },
  { "compose.yaml": `x-base: &base\n  entrypoint: ${start}\n${service("<<: *base\ncommand: --tp 2")}` },
  {
    "compose.yaml": service(`entrypoint: ${start}`),
    "compose.override.yaml": "services:\n  s:\n    command: --tp 2\n",
  },
  {
    "compose.yaml": service(`extends: {file: base.yaml, service: s}\nentrypoint: ${start}`),
    "base.yaml": service("command: --tp 2"),
  },
];

const joined = (parts: readonly string[], most: number): fc.Arbitrary<string> =>
  fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: most }).map((chosen) => chosen.join(""));

const references = [
  "${A}",
  "$B-",
  "${A:-x}",
  "${B-y}",
  "${U:-u v}",
  "${U-${A}}",
  "${A:+p}",
  "${B+q}",
  "${A:?set it}",
  "$$",
  "$$A-",
  '${U:-{"k":{"l":1}}}',
];
const word = joined(
  [
    ...references,
    "--tp",
    "8",
    "=",
    "é",
    "'a b'",
    '"c d"',
    "''",
    '"e\\"f"',
    "'g\\h'",
    "\\ ",
    "\\n",
    '"\\t"',
    "\\\\",
    "#",
    "`i j`",
    "\u00a0",
  ],
  3,
);
const line = fc.array(fc.tuple(fc.constantFrom(" ", " ", "  ", "\n", "\t", " \\\n "), word), { maxLength: 5 });
const ending = fc.constantFrom("", "", "", " > log", " 2>&1", "; ls", " && ls", " | tee");
const value = fc.oneof(
  joined(["1", "two", " x", "#y", " # z", "${C}", "$$", "${U:-d}", "=", ":", "\\n"], 3),
  joined(["1", " ", "\n", "\\n", '\\"k\\"', "\\$C", "${C}", "#", "\\\\ "], 3).map((text) => `"${text}"`),
  joined(["1", " ", "${C}", "\\n", "#", "\n"], 3).map((text) => `'${text}'`),
);
const assignment = (name: string): fc.Arbitrary<string> =>
  fc
    .tuple(fc.constantFrom("", "export ", "  ", "# no\n"), fc.constantFrom("=", "=", " = ", ": "), value)
    .map(([lead, sign, text]) => `${lead}${name}${sign}${text}\n`);

const command = fc.oneof(
  fc.tuple(line, ending).map(([words, end]) => start + words.flat().join("") + end),
  fc.array(word, { maxLength: 4 }).map((items) => [...start.split(" "), ...items]),
);

export function generated(count: number, seed: number): Project[] {
  const project = fc
    .tuple(fc.constantFrom("command", "entrypoint"), command, word, assignment("A"), assignment("B"))
    .map(([key, text, variable, a, b]) =>
      alone(`${key}: ${JSON.stringify(text)}\nenvironment: ${JSON.stringify({ V: variable })}`, `C=c\n${a}${b}`),
    );
  return fc.sample(project, { numRuns: count, seed });
}
