import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { shipped } from "../../server/src/catalog/catalog";
import { formNames, forms } from "../../server/src/features/convert/forms";
import { applyEdits } from "../../server/src/text/edits";
import { shellQuote } from "../../server/src/text/shell-quote";
import { open } from "../support/project";

const serve = "python3 -m sglang.launch_server --model-path acme/small";

const awkward = fc.oneof(
  fc.constantFrom(
    "yes",
    "null",
    "010",
    "1e6",
    "0.90",
    "30:00",
    "~",
    "a b",
    "it's",
    '{"a": 1}',
    "$(x)",
    "$$",
    "a\nb",
    "#",
    "é☃",
    "{node}",
  ),
  fc.string({ minLength: 1 }).filter((text) => !text.startsWith("-")),
);

function wordFor(flag) {
  if (flag.choices) return fc.constantFrom(...flag.choices.map(String));
  if (flag.type === "int" || flag.type === "human_int")
    return fc.oneof(fc.integer({ min: -2, max: 99999 }).map(String), fc.constant("1_0"));
  if (flag.type === "float") return fc.constantFrom("0.90", "1", "1e-5", "3.33", ".5");
  return flag.type.includes("str") ? awkward : fc.constantFrom("{}", '{"decode": {"bs": [1, 2]}}');
}

function argumentOf(flag) {
  const values = !flag.type
    ? fc.constant([])
    : fc.array(wordFor(flag), { minLength: 1, maxLength: ["+", "*"].includes(flag.nargs) ? 3 : 1 });
  return fc.tuple(fc.constantFrom(...flag.options), values).map(([option, words]) => [option, ...words]);
}

const launches = fc.constantFrom("0.5.6", "0.5.12", "0.5.18").chain((release) => {
  const flags = shipped.server.at(release).flags.filter(({ name }) => !["--model-path", "--config"].includes(name));
  return fc.record({
    release: fc.constant(release),
    words: fc.array(fc.constantFrom(...flags).chain(argumentOf), { maxLength: 5 }).map((all) => all.flat()),
    variable: fc.option(awkward),
  });
});

/** The converted text as a user would save it. */
const reopened = {
  shell: (text, release) => open(text, { release }),
  "one-line": (text, release) => open(text, { release }),
  config: (text, release) =>
    open("python3 -m sglang.launch_server --config c.yaml", { release, beside: { "c.yaml": text } }),
  recipe: (text, release) => open(text, { release, file: "r.yaml" }),
  kubernetes: (text, release) =>
    open(`kind: Pod\nspec:\n  containers:\n  - image: x\n${text.replace(/^(?=.)/gm, "    ")}`, {
      release,
      file: "p.yaml",
    }),
};

const valuesOf = (launch) => Object.fromEntries(launch.binding.uses.map(({ flag, value }) => [flag.dest, value]));

test.each(formNames)("converting to %s keeps the bound values, or refuses with a reason", (form) => {
  let converted = 0;
  const property = fc.property(launches, ({ release, words, variable }) => {
    const prefix = variable === null ? "" : `SGLANG_X=${shellQuote(variable)} `;
    const [launch] = open(`${prefix}${serve} ${words.map(shellQuote).join(" ")}`, { release }).launches;
    fc.pre(launch !== undefined && launch.binding.faults.length === 0);
    const result = forms[form].convert(launch);
    if ("refusal" in result) return void expect(result.refusal).toMatch(/\w.*\.$/);
    converted++;
    const copy = reopened[form](result.text, release).launches.find(({ program }) => program === "server");
    expect(copy.binding.faults).toEqual([]);
    expect(valuesOf(copy)).toMatchObject(valuesOf(launch));
    if (form !== "config") expect(copy.variable("SGLANG_X")?.value.text ?? null).toBe(variable);
  });
  fc.assert(property, { seed: 6, numRuns: 150 });
  expect(converted).toBeGreaterThan(100);
});

test.each([
  ["recipe", `${serve} --tp "$TP"`, /--tp-size is known only when/],
  ["kubernetes", `${serve} $EXTRA`, /\$EXTRA.* may hold flags/],
  ["recipe", `${serve} --nccl-port 9`, /would not pass --nccl-port/],
  ["recipe", "python3 -m sglang_router.launch_router --port 1", /one server/],
])("%s refuses %s", (form, text, reason) => {
  expect(forms[form].convert(open(text).launches[0]).refusal).toMatch(reason);
});

describe("one flag a line", () => {
  const laidOut = (text) => {
    const { service, analysis } = open(text);
    const edits = service.flagPerLineEdits(analysis, text.indexOf("sglang"));
    return edits && applyEdits(text, edits);
  };

  test("continues a command, and breaks an array", () => {
    expect(laidOut('  sglang serve --model-path "$M" --tp 2 > log &\n')).toBe(
      '  sglang serve \\\n    --model-path "$M" \\\n    --tp 2 > log &\n',
    );
    expect(laidOut('A=(--model-path m --tp 2)\nsglang serve "${A[@]}"')).toBe(
      'A=(--model-path m\n  --tp 2)\nsglang serve "${A[@]}"',
    );
  });

  test("is not offered twice", () => expect(laidOut("sglang serve \\\n  --model-path m\n")).toBeUndefined());
});
