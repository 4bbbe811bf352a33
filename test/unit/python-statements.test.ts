import { expect, test } from "vitest";
import { readFieldLookups } from "../../server/src/formats/python/field-lookups";
import { statementsOfLookups } from "../../server/src/formats/python/lookup-scan";
import { addsSyntaxErrors } from "../../server/src/launch/reading";
import { unwantedStatements } from "../../server/src/syntax/python/statements";
import { PythonTree } from "../../server/src/syntax/python/tree";
import { check, open } from "../support/project";

const left = (text) =>
  unwantedStatements(text, { offsets: [text.indexOf("mark")], whole: /whole/ }).map(({ start, end }) =>
    text.slice(start, end).trim(),
  );

test.each([
  ["a = 1\nb = (\n2)\nmark()\nc = 3\n", ["a = 1\nb = (\n2)", "c = 3"]],
  ['a = """\nb\n"""\n# (\nmark = \\\n1\n', ['a = """\nb\n"""\n# (']],
  ["@d\ndef f():\n    a\n@d\ndef g():\n    b\n    mark\n", ["@d\ndef f():\n    a", "b"]],
  ["if a:\n    b\nelif c:\n    mark\nelse:\n    d\ne\n", ["b", "d", "e"]],
  ["try:\n    b\n    mark\nexcept whole:\n    d\n", []],
  ["match a:\n    case 1:\n        b\n    case 2:\n        mark\n", []],
  ["a\r\n\r\nmark\r\nb\r\n", ["a", "b"]],
  ["a = (\nb\nmark\n", []],
  ["a\nif b:\n\tmark\n", []],
])("the statements that need no parse: %j", (text, expected) => {
  expect(left(text)).toEqual(expected);
});

function lookupsIn(text, isPartial) {
  const source = { file: "/a.py", text };
  const kinds = [
    "AssignStatement",
    "CallExpression",
    "ImportStatement",
    "String",
    "TryStatement",
    "TypeDef",
    "WithStatement",
  ];
  const tree = new PythonTree(source, kinds, isPartial ? statementsOfLookups(source) : undefined);
  const context = { file: source.file, workspace: { root: "/", list: () => [] }, reading: { observations: [] } };
  readFieldLookups(tree, {}, context);
  return { lookups: context.reading.observations, calls: tree.all("CallExpression").length };
}

test.each([
  'class A:\n    def f(self, a: ServerArgs):\n        …\n        b = a\n        self.c = b\n    def g(self):\n        …\n        getattr(self.c, "revision", None)',
  'def f(server_args):\n    if hasattr(server_args, "revision"):\n        …\n        g(server_args.revision)\n    …',
  'def f(x):\n    …\n    x.mine: int = 1\n    x.other, y = 1, 2\n    setattr(x, "third", 3)\ngetattr(server_args, "mine", 0) + getattr(server_args, "other", 0) + getattr(server_args, "third", 0)',
  "def f(server_args):\n    try:\n        a = server_args.mine\n    except AttributeError:\n        a = 1\n    # Next.\n    …\ndef g(x):\n    x.mine = 2",
  'def f(server_args):\n    …\n    return "mine" in vars(server_args) or server_args.__dict__.get("other")\ndef g(x):\n    x.other = 2',
  'def p():\n    q = Parser()\n    ServerArgs.add_cli_args(q)\n    q.add_argument("--mine")\n    …\n    return q\ngiven = p().parse_args()\ngetattr(given, "mine", 0)',
  'import sglang.multimodal_gen\nfrom sglang.srt.utils import (\n  a,  # (why)\n  server_args,\n)\n…\ngetattr(server_args, "revision", 0)',
  'from sglang.multimodal_gen import x\n…\ngetattr(server_args, "revision", 0)',
])("a partial parse gives the lookups of a whole one: %j", (code) => {
  for (const end of ["\n", "\r\n"]) {
    const text = `${code.replaceAll("…", "unrelated(1, 2)")}\n`.replaceAll("\n", end);
    const [partial, whole] = [lookupsIn(text, true), lookupsIn(text, false)];
    expect(whole.lookups).not.toHaveLength(0);
    expect(partial.lookups).toEqual(whole.lookups);
    expect(partial.calls).toBeLessThan(whole.calls);
  }
});

test("in SGLang's package, a lookup in a statement that is left out is reported once, as is one beside launch arguments", () => {
  const text = 'a = «getattr(x, "one", 0)»\nb = «getattr(server_args, "revision")» + «getattr(y, "two", 0)»\n';
  const findings = ["info", "warning", "info"].map((severity) => `defensive-getattr:${severity}`);
  check(text, { file: "sglang/srt/loader.py", beside: { "sglang/srt/server_args.py": "" }, findings });
});

test("a fix's syntax errors are counted in the whole text, however little of it was parsed", () => {
  const readingOf = (text) => open(text, { file: "a.py" }).analysis.reading;
  const lookup = 'a = getattr(server_args, "revision")\n';
  const broken = "b = = 1\n";
  expect(addsSyntaxErrors(readingOf(lookup), readingOf("a = server_args.revision\n"))).toBe(false);
  expect(addsSyntaxErrors(readingOf(lookup), readingOf("a = server_args..revision\n"))).toBe(true);
  expect(addsSyntaxErrors(readingOf(lookup), readingOf(lookup + broken))).toBe(true);
  const withDirective = `# launchlint: sglang=0.5.18\n${lookup}${broken}`;
  expect(addsSyntaxErrors(readingOf(lookup + broken), readingOf(withDirective))).toBe(false);
});
