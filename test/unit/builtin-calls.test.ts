import { expect, test } from "vitest";
import { builtinCalls } from "../../server/src/formats/python/builtin-calls";
import { lookupForms } from "../../server/src/formats/python/lookup-forms";
import { PythonTree } from "../../server/src/syntax/python/tree";
import { open } from "../support/project";

test.each([
  ['x = getattr(a.b, "c", None)', 1],
  ["getattr(getattr(a, 'b', {1: (2, 3)}), 'c', hasattr(f(1, 2)[3, 4], 'd'))", 3],
  ['getattr(\n    a,  # one, two)\n    "b",\n    "c, d",\n)', 1],
  ["print(f\"it's {getattr(a, 'b', {})} {{getattr(a, 'c')}}\")", 1],
  ['assert hasattr(a, "b") and a.b', 1],
  ['assert not hasattr(a, "b"), "no"\nself.assertTrue(hasattr(a, "c"))', 0],
  ['getattr(a, name)\ngetattr(a, "_b")\ngetattr(a, "b" + c)\ngetattr(*a, "b")\nx.getattr(a, "b")', 0],
  ['"""getattr(a, "b")"""\n# getattr(a, "b")\ngetattr(a, "b", c=1)\ngetattr(a, "b"', 0],
])("a search finds the calls that a parse does: %s", (text, count) => {
  const tree = new PythonTree({ file: "a.py", text }, ["CallExpression"]);
  const parsed = lookupForms(tree).map(({ node, field }) => [node.from, node.to, field]);
  const found = builtinCalls(text).map(({ start, end, field }) => [start, end, field]);
  expect(found.sort()).toEqual(parsed.sort());
  expect(found).toHaveLength(count);
});

test.each([
  'def f(a: ServerArgs):\n    b = a  # kept\n    self.c = b\n    getattr(self.c, "revision", None)',
  'a = \\\n    ServerArgs.from_cli_args(x)\ngetattr(a, "revision", None)',
  'a[0] = prepare_server_args(x)\ngetattr(a[0], "revision", None)',
  'getattr(get_global_server_args(), "revision", None)',
])("launch arguments under another name are not passed over: %s", (code) => {
  const { findings } = open(code, { file: "a.py", release: "0.5.18" });
  expect(findings.map(({ rule }) => rule)).toEqual(["defensive-getattr"]);
});
