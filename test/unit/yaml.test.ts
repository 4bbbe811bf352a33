import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { parseYaml } from "../../server/src/syntax/yaml/parse";
import { jsonDumps, pythonRepr } from "../../server/src/syntax/yaml/python";
import { scalarText } from "../../server/src/syntax/yaml/scalar-text";
import { simpleDocument } from "../../server/src/syntax/yaml/simple-lines";
import { itemsAt, nodeAt, type YamlScalar } from "../../server/src/syntax/yaml/tree";
import { applyEdits } from "../../server/src/text/edits";
import { editAt, originOf } from "../../server/src/text/source";

const parse = (text, marker?) => parseYaml({ file: "/a.yaml", text }, marker);
const repr = (text) => parse(text).documents.map(pythonRepr).join(" | ");
const scalarOf = (text) => nodeAt(parse(text).documents[0], "k") as YamlScalar;

describe("values are PyYAML's, printed by Python", () => {
  test.each([
    ["[yes, Off, y, n, ~, Null, nULL]", "[True, False, 'y', 'n', None, None, 'nULL']"],
    ["[010, 08, 0x1F, 0b11, 1_000, 30:00, -0, +7, 0o7]", "[8, '08', 31, 3, 1000, 1800, 0, 7, '0o7']"],
    [
      "[0.90, 1.0, 1., .5, 1e6, 1.0e6, 1.0e+6, 1.0e-5, 1.5e+16, -.inf]",
      "[0.9, 1.0, 1.0, 0.5, '1e6', '1.0e6', 1000000.0, 1e-05, 1.5e+16, -inf]",
    ],
    ["[123456789012345678901234567890, '8', !!str 8, !!float 8]", "[123456789012345678901234567890, '8', '8', 8.0]"],
    [String.raw`["it's", 'a"b''c', "\t\u00e9\x01"]`, String.raw`["it's", 'a"b\'c', '\té\x01']`],
    ["a:\nb: {c, d: }\ne: [f: 1]", "{'a': None, 'b': {'c': None, 'd': None}, 'e': [{'f': 1}]}"],
    ["a: 1\nb: 2\na: 3", "{'a': 3, 'b': 2}"],
    [
      "x: &x {a: 1, b: 1}\ny: &y {b: 2, c: 2}\nz: {a: 3, <<: [*x, *y]}",
      "{'x': {'a': 1, 'b': 1}, 'y': {'b': 2, 'c': 2}, 'z': {'b': 1, 'c': 2, 'a': 3}}",
    ],
    ["a: 1\n---\n- b\n...\n", "{'a': 1} | ['b']"],
  ])("%s", (text, expected) => {
    expect(repr(text)).toBe(expected);
    expect(parse(text).errors).toBe(0);
  });

  test("json.dumps", () => {
    const [root] = parse("{a: [true, ~, 1.0], 2: é}").documents;
    expect(jsonDumps(root)).toBe('{"a": [true, null, 1.0], "2": "\\u00e9"}');
  });
});

describe("bad input", () => {
  test.each([
    "a: 1\nhalf\nz: 2",
    'a: "open\nz: 2',
    "a: [1, 2\nz: 2",
    "a: b: c\nz: 2",
    "a: 1\n  b: 2\nz: 2",
    "a: *nothing\nz: 2",
    "a: &loop [*loop]\nz: 2",
    "a: [1,, 2]\nz: 2",
    'a: "x" y\nz: 2',
    "a:\n    b: 1\n  c: 1\nz: 2",
  ])("%j counts an error and still gives the next key", (text) => {
    const { errors, documents } = parse(text);
    expect(errors).toBeGreaterThan(0);
    expect(nodeAt(documents[0], "z")).toMatchObject({ text: "2" });
  });

  test.each([
    "[".repeat(100_000),
    "- ".repeat(100_000),
    Array.from({ length: 300 }, (_, n) => `${" ".repeat(n)}a:`).join("\n"),
  ])("deep nesting names the limit (%#)", (text) => expect(() => parse(text)).toThrow(/200 levels/));

  test("an alias bomb names the limit, and many plain aliases pass", () => {
    const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`);
    expect(() => parse(["a0: &a0 x", ...levels].join("\n"))).toThrow(/aliases/);
    expect(itemsAt(parse(`a: &a x\nb: [${"*a, ".repeat(500)}]`).documents[0], "b")).toHaveLength(500);
  });
});

test("templates are unknown text, and a line of one may stand for items", () => {
  const { documents, errors } = parse("k: {{ .Values.k }}\n{{- if .x }}\nargs:\n  - --tp\n  {{- toYaml .more }}\n");
  const doubts = (node) => scalarText(node).fragments.map(({ doubt }) => doubt);
  expect(errors).toBe(0);
  expect(doubts(nodeAt(documents[0], "k"))).toEqual(["words"]);
  expect(itemsAt(documents[0], "args").map(doubts)).toEqual([[undefined], ["words"]]);
});

test("a comment's subject is the entry below it, or the one whose line it ends", () => {
  const text = "# m: 1\na:\n  # m: 2\n  b: [1]\n  c: 2 # m: 3\nd: |\n  # m: text\n# m: 4\n";
  const comments = parse(text, "m:").comments.map(({ subject, leading }) => [
    subject && text.slice(subject.start, subject.end),
    leading,
  ]);
  expect(comments).toEqual([
    ["a:\n  # m: 2\n  b: [1]\n  c: 2", true],
    ["b: [1]", false],
    ["c: 2", false],
    [undefined, false],
  ]);
});

test("a large mapping reads the same after an edit, with anchors across its keys", () => {
  const entries = Array.from({ length: 2000 }, (_, n) => `key${n}:\n  <<: *shared\n  n: ${n}\n`).join("");
  for (const first of ["1", "12345"]) {
    const text = `shared: &shared {a: ${first}}\n${entries}`;
    const last = nodeAt(parse(text).documents[0], "key1999");
    expect(pythonRepr(last)).toBe(`{'a': ${first}, 'n': 1999}`);
    expect(text.slice(last.start, last.end)).toBe("<<: *shared\n  n: 1999");
  }
});

describe("the text of a scalar", () => {
  test.each([
    ["k: a b\n  c\n\n  d\n", "a b c\nd"],
    ["k: 'it''s\n  so'\n", "it's so"],
    ['k: "a\\n\\"b\\" \\\n  c"\n', 'a\n"b" c'],
    ["k: |\n  a\n    b\n\n  c\n\nz: 1\n", "a\n  b\n\nc\n"],
    ["k: |+\n  a\n\nz: 1\n", "a\n\n"],
    ["k: |2- # note\n   a\n  b\n", " a\nb"],
    ["k: >\n  a\n  b\n\n  c\n    d\n  e\n", "a b\nc\n  d\ne\n"],
  ])("%j", (text, expected) => {
    expect(scalarOf(text).text).toBe(expected);
    expect(scalarText(scalarOf(text.replaceAll("\n", "\r\n"))).text).toBe(expected);
  });

  function replaced(text, old, by) {
    const mapped = scalarText(scalarOf(text));
    const start = mapped.text.indexOf(old);
    const edits = editAt(originOf(mapped, start, start + old.length), by);
    return edits && applyEdits(text, edits);
  }

  test.each([
    ["k: run --tp 2\n", "2", "4 --dp 2", "k: run --tp 4 --dp 2\n"],
    ["k: 'run X'\n", "X", "'a'", "k: 'run ''a'''\n"],
    ['k: "run X"\n', "X", '"a"\\\n', 'k: "run \\"a\\"\\\\\\n"\n'],
    ["k: |\r\n  run X\r\n", "X", "\\\n  --tp 2", "k: |\r\n  run \\\r\n    --tp 2\r\n"],
    ["k: |\n  a\n  b\n  c\nz: 1\n", "b\n", "", "k: |\n  a\n  c\nz: 1\n"],
    ["k: |\n  a\n  b\nz: 1\n", "b\n", "", "k: |\n  a\n  \nz: 1\n"],
    ["k: >\n  a X\n  c\n", "X", "b\nb", "k: >\n  a b\n\n  b\n  c\n"],
    ["k: run X\n", "X", "a: b", undefined],
    ["k: run X\n", "X", "a # b", undefined],
    ["k: X\n", "X", "{a}", undefined],
    ["{k: run X}\n", "X", "a,b", undefined],
  ])("in %j, %j becomes %j", (text, old, by, expected) => expect(replaced(text, old, by)).toBe(expected));
});

describe("against the yaml package", () => {
  const part = (...choices: string[]) => fc.constantFrom(...choices);
  const line = fc.tuple(
    part("", "", "", "  ", "  ", "    ", " "),
    part("a:", "b: ", "c: ", "d: &x ", "- ", "- e: ", "- f:", "", "-  g: "),
    part(
      "",
      "",
      "",
      "v",
      "v w",
      "v:w",
      "v: w",
      "-v",
      "v#w",
      "'v'",
      '"v\\"" ',
      "*x",
      "[v, w]",
      "[v w]",
      "{v: [w], u: 'a'}",
      "{v:w}",
      "[v,]",
      "[",
      "[v] [w]",
      "[]",
    ),
    part("", "", "", " # note", "#", " ", "\r"),
  );
  const texts = fc
    .array(line, { minLength: 1, maxLength: 4, size: "max" })
    .map((lines) => `${lines.map((parts) => parts.join("")).join("\n")}\n`);
  const shape = (text) =>
    JSON.stringify(parse(text, "#"), (key, value) => (key === "source" || key === "parent" ? undefined : value));

  test("the short cut gives the tree that the package's parser gives", () => {
    const simple = fc.sample(texts, { seed: 1, numRuns: 20_000 }).filter(simpleDocument);
    expect(simple.length).toBeGreaterThan(1000);
    // An end marker changes nothing, except that the short cut declines.
    for (const text of simple) expect(shape(text), text).toBe(shape(`${text}...\n`));
  });

  test("we count errors where it does, and nowhere else", () => {
    // Left out: aliases, which it checks later, and a comment with no space before it, which PyYAML takes.
    for (const text of fc.sample(texts, { seed: 2, numRuns: 3000 }).filter((each) => !/\*x|\S#/.test(each))) {
      const isBroken = parseAllDocuments(text, { uniqueKeys: false }).some(({ errors }) => errors.length > 0);
      expect.soft(parse(text).errors > 0, JSON.stringify(text)).toBe(isBroken);
    }
  });
});
