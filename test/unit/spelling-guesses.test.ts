import { describe, expect, test } from "vitest";
import foreign from "../../schemas/foreign-flags.json";
import { shipped } from "../../server/src/catalog/catalog";
import { shippedVariables } from "../../server/src/catalog/variables";
import { nearest } from "../../server/src/text/similar";
import { serverOf } from "../support/constraints";
import { check, fixesOf, open } from "../support/project";

const release = "0.5.18";
const flags = shipped.server.at(release);
const options = flags.options();
const serve = (words) => `python3 -m sglang.launch_server --model-path acme/m ${words}\n`;
const findingOf = (words) => serverOf(words).findings.find(({ rule }) => rule === "unknown-flag");

const flips = [
  ["enable", "disable"],
  ["min", "max"],
  ["prefill", "decode"],
  ["encoder", "decoder"],
  ["input", "output"],
  ["tokenizer", "detokenizer"],
  ["cpu", "gpu"],
  ["tp", "dp", "ep", "pp", "cp"],
  ["fp4", "fp8", "fp16", "fp32"],
  ["int4", "int8"],
];

/** The name with one of its words exchanged for a rival, or negated. */
function reversals(name: string, separator: string): string[] {
  const [, lead, rest] = /^(-*)(.*)$/.exec(name);
  const words = rest.toLowerCase().split(separator);
  const lists = words.flatMap((word, at) => [
    ...(flips.find((each) => each.includes(word)) ?? [])
      .filter((each) => each !== word)
      .map((each) => words.with(at, each)),
    words.toSpliced(at, 0, "no"),
    words.with(at, `un${word}`),
  ]);
  return lists.map((list) => lead + list.join(separator));
}

/** The name with one letter of its longest word dropped, doubled, replaced, or swapped with the next. */
function slipsOf(name: string): string[] {
  const [longest] = name.split(/[-_]/).sort((a, b) => b.length - a.length);
  const at = name.indexOf(longest) + Math.floor(longest.length / 2);
  const [head, letter, tail] = [name.slice(0, at), name[at], name.slice(at + 1)];
  if (longest.length < 5 || /\d/.test(longest)) return [];
  return [head + tail, head + letter + letter + tail, `${head}j${tail}`, head + tail[0] + letter + tail.slice(1)];
}

describe("every flag of the catalog", () => {
  test("is never offered for its negation or its rival", () => {
    const tried = options.flatMap((option) => reversals(option, "-").map((typed) => [typed, option]));
    expect(tried.length).toBeGreaterThan(3000);
    const offered = tried.filter(([typed, option]) =>
      findingOf(typed)?.fixes.some(({ title }) => title === `Change to ${option}`),
    );
    expect(offered.filter(([typed]) => shipped.server.releasesWith(typed).length === 0)).toEqual([]);
  }, 60_000);

  test("is offered for a slip of one letter", () => {
    const tried = options.flatMap((option) => slipsOf(option).map((typed) => [typed, option]));
    expect(tried.length).toBeGreaterThan(1500);
    expect(tried.filter(([typed, option]) => nearest(typed, options) !== option)).toEqual([]);
  }, 60_000);
});

test("no choice or variable is offered for its negation or its rival", () => {
  const lists = [
    ...flags.flags.map(({ choices = [] }) => choices.map(String)),
    shippedVariables.names().filter((name) => /ENABLE|MAX|PREFILL/.test(name)),
  ];
  const offered = lists.flatMap((names) =>
    names.flatMap((name) => reversals(name, "_").filter((typed) => nearest(typed, [name]))),
  );
  expect(offered).toEqual([]);
});

test.each([
  ["--no-trust-remote-code", "--trust-remote-code"],
  ["--enable-radix-cache", "--disable-radix-cache"],
  ["--disable-dp-attention", "--enable-dp-attention"],
  ["--no-enable-lora", "--enable-lora"],
  ["--enable-overlap-schedule", "--disable-overlap-schedule"],
])("%s asks for the default, and can only be removed", (typed, opposite) => {
  const { findings } = check(serve(`«${typed}»`), {
    release,
    findings: ["unknown-flag:error"],
    fixed: serve("").replace(" \n", "\n"),
  });
  expect(findings[0].message).toContain(`${opposite}, is off by default`);
});

test("the default is not claimed where the launch changes it", () => {
  const { message, fixes } = findingOf("--disable-radix-cache --enable-radix-cache");
  expect(message).not.toContain("default");
  expect(fixes).toEqual([]);
});

test.each([
  ["--no-radix-cache", "--disable-radix-cache"],
  ["--mem-fracton-static 0.8", "--mem-fraction-static 0.8"],
  ["--mode-loader-extra-config {}", "--model-loader-extra-config {}"],
  ["--trustremote-code", "--trust-remote-code"],
  ["--num-shard 2", "--tp-size 2"],
])("%s becomes %s", (typed, meant) => {
  expect(Object.values(fixesOf(serve(typed), "unknown-flag", { release }))).toEqual([serve(meant)]);
});

test.each([
  "--min-running-requests 4",
  "--mn-running-requests 4",
  "--sp-size 2",
  "--kv-size 2",
  "--attn-tp-size 2",
  "--ctx-size 8192",
])("%s gets no fix", (typed) => expect(findingOf(typed).fixes).toEqual([]));

test("another engine's flag is named, and is the only finding", () => {
  expect(findingOf("--ctx-size 8192").message).toMatch(/llama\.cpp.*--context-length/);
  const { findings } = open("python3 -m sglang.launch_server --model-id acme/m\n", { release });
  expect(findings.map(({ message }) => message)).toEqual(["--model-id is a TGI flag. Use --model-path."]);
});

test("each counterpart of another engine's flag exists", () => {
  const uses = Object.values(foreign).flatMap((table) =>
    Object.values(table).flatMap(({ use }) => use?.split("=")[0] ?? []),
  );
  expect(uses.filter((use) => shipped.server.releasesWith(use).length === 0)).toEqual([]);
});

test("the message and the fix for vLLM's memory fraction say that SGLang's is lower", () => {
  const { message, fixes } = findingOf("--gpu-memory-utilization 0.95");
  expect(message).toContain("must be lower");
  expect(fixes.map(({ title }) => title)).toEqual(["Change to --mem-fraction-static, then lower the value"]);
});

test("a word that is cut short is repaired, though it is as near to another", () => {
  expect(nearest("--chunked-prefil-size", ["--chunked-prefill-size"])).toBe("--chunked-prefill-size");
  expect(nearest("--chunked-prefix-size", ["--chunked-prefill-size"])).toBeUndefined();
});
