import { describe, expect, test } from "vitest";
import { argvs, check, open, previews } from "../support/project";

const serve = "python3 -m sglang.launch_server --model-path m";
const flagsOf = (text: string, given = {}) => argvs(text, given).map((argv) => argv.slice(2).join(" "));

describe("a script that a heredoc writes", () => {
  const switches = (count: number) =>
    Array.from({ length: count }, (_, index) => `[ "$V${index}" = 1 ] && F="$F --f${index}"\n`).join("");
  const written = (count: number, filler = "") => `F=\n${switches(count)}cat > run.sh <<E\n${filler}${serve} $F\nE\n`;

  test("keeps the branches that lead to each version", () => {
    const labels = open(written(1)).launches.map((launch) => launch.written.conditions.map(({ label }) => label));
    expect(labels).toEqual([["$V0 = 1"], ["$V0 != 1"]]);
  });

  test("has every combination of a few branches and every branch of many, however long it is", () => {
    expect(previews(written(5))).toHaveLength(32);
    expect(previews(written(5, "# waiting\n".repeat(200)))).toHaveLength(32);
    const long = flagsOf(written(7));
    expect(long.length).toBeLessThan(8);
    expect(long).toEqual(expect.arrayContaining(["--f0 --f1 --f2 --f3 --f4 --f5 --f6", ""]));
  });
});

test("the branches behind text that an unknown program reads give no launches of their own", () => {
  const text = `if [ "$A" = 1 ]; then F=--a; else F=--b; fi\n${serve} $(echo "$F" | sed s/a/c/)`;
  expect(open(text).launches.map((launch) => launch.written.conditions)).toEqual([[]]);
});

test.each([
  ["1:2", "b c"],
  ["2:2", "c d"],
  ["5", "d"],
  [" -4", "c d"],
])("the slice %j of an array with gaps", (slice, words) => {
  expect(flagsOf(`L=([1]=b [4]=c [7]=d)\n${serve} "\${L[@]:${slice}}"`)).toEqual([words]);
});

test("launches with the same words are each judged by their own variables", () => {
  const text = `[ "$A" = 1 ] && export «SGLANG_ENABLE_JIT_DEEPGEM»=0\n${serve} --tp «eight»`;
  const { findings } = check(text, { findings: ["unknown-env", "invalid-value"] });
  expect(findings.map(({ launches }) => launches.length)).toEqual([1, 2]);
});

test.each([
  ['[ -z "$A" ]', ["$A is empty", "$A is not empty"]],
  ['[ "$N" -ge 9 ]', ["$N > 8", "$N <= 8"]],
  ["[ -d /model ]", ["-d /model", "not -d /model"]],
])("both sides of %s have a label", (condition, labels) => {
  const text = `F=; ${condition} && F=--a\n${serve} $F`;
  expect(previews(text).flatMap(({ conditions }) => conditions)).toEqual(labels);
});

test.each([
  ['[ "$A" = 1 ] && exit; [ "$A" = 1 ] || exit', 0],
  ["[ -d /model ] && exit; fetch; [ -d /model ] || exit", 1],
])("a launch behind %s is there %i times", (exits, count) => {
  expect(argvs(`${exits}\n${serve}`)).toHaveLength(count);
});

test.each([
  ['[ -z "$A" ] && [ -z "$B" ] && exit\n[ -z "$B" ] || exit', ["--set"]],
  ['case "$A" in "") [ "$N" -gt 4 ] && exit; [ "$N" -lt 8 ] && exit ;; esac', ["--set"]],
  ['case "$A" in "") [ "$N" -gt 8 ] && exit; [ "$N" -lt 4 ] && exit ;; esac', ["--empty", "--set"]],
  ['m=(); for v in A B C D E G; do [ -z "${!v}" ] && m+=($v); done; [ ${#m[@]} -gt 0 ] && exit', ["--set"]],
])("only paths that can get past the exits remain: %s", (exits, flags) => {
  expect(flagsOf(`${exits}\nif [ -z "$A" ]; then F=--empty; else F=--set; fi\n${serve} $F`)).toEqual(flags);
});
