import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { argvs } from "../support/project";

const hasBash = spawnSync("bash", ["--norc", "-c", "declare -A a"]).status === 0;

const oneOf = fc.constantFrom;
const list = <Item>(item: fc.Arbitrary<Item>, minLength: number, maxLength: number) =>
  fc.array(item, { minLength, maxLength });

/** `A`, `B` and `N` are never assigned, and only choose branches. These values reach every outcome of the tests below. */
const inputs = 'for A in x y z w ""; do for B in "" 1; do for N in 1 6 8 20; do';
const condition = fc.oneof(
  oneOf(
    '[ "$A" = x ]',
    "[[ $A != y ]]",
    "[[ $A == x || -n $B ]]",
    '[ -z "$B" ]',
    '! test "$A" = y',
    '[ "${A:-x}" = x ]',
  ),
  oneOf('[ "$N" -le 8 ]', "[[ $N -gt 4 && $A == y ]]", "(( N >= 9 ))", '[ "$N" -eq 8 ]', '[ -n "$B" -a "$A" = x ]'),
  oneOf('[ -n "$S" ]', "[[ $S == *--a* ]]", "(( I % 2 ))", "[ ${#L[@]} -gt 2 ]", "is_x"),
);
const word = fc.oneof(
  oneOf(
    "--a",
    "--b=1",
    "'c d'",
    '"e\\"f"',
    "g\\ h",
    '""',
    "{1..3}",
    "p{q,r}",
    "$'t\\tu'",
    "$(seq 2)",
    '$(echo k "$I")',
  ),
  oneOf(
    "$S",
    '"$S"',
    "x${S}y",
    '"${L[@]}"',
    "${L[@]}",
    '"${L[*]}"',
    "$L",
    '"<${L[@]}|"',
    '"${L[1]}"',
    '"${L[@]:1:2}"',
    '"$@"',
    "$#",
  ),
  oneOf(
    "$I",
    "$((I * 2 + 1))",
    "${S:-d e}",
    '"${S:+on}"',
    '"${S#-}"',
    '"${S%% *}"',
    '"${S//a/z}"',
    '"${S^^}"',
    "${#S}",
    '"${M[k]}"',
  ),
);
const words = list(word, 0, 3).map((each) => each.join(" "));
const text = oneOf('""', "--a", '"--a 1"', '" --b  2 "', '"$S --c"', "$S$I", "'--d \"q\"'", '"${L[0]}"');
const launch = words.map((each) => `python3 -m sglang.launch_server ${each}`);

const { block } = fc.letrec<{ statement: string; block: string }>((tie) => ({
  block: list(tie("statement"), 1, 3).map((statements) => statements.join("\n")),
  statement: fc.oneof(
    { maxDepth: 2 },
    fc.oneof(
      text.map((value) => `S=${value}`),
      text.map((value) => `S+=${value}`),
      text.map((value) => `M[k]=${value}`),
      words.map((each) => `L=(${each})`),
      words.map((each) => `L+=(${each})`),
      words.map((each) => `set -- ${each}`),
      words.map((each) => `add ${each}`),
      oneOf("I=$((I + 3))", "((I++))", "let I+=2", "shift", "unset S; S=", "L[1]=z", ": ${S:=--e}"),
      oneOf('eval "S=v$I"', 'eval "python3 -m sglang.launch_server --i $I \\$S"', "I=7 start --s"),
      launch,
    ),
    fc.tuple(condition, tie("block")).map(([test, body]) => `if ${test}; then\n${body}\nfi`),
    fc
      .tuple(condition, tie("block"), condition, tie("block"), tie("block"))
      .map(([a, first, b, second, third]) => `if ${a}; then\n${first}\nelif ${b}; then\n${second}\nelse\n${third}\nfi`),
    fc.tuple(condition, oneOf("&&", "||"), oneOf("exit", "S+=' --g'", "L+=(--j)")).map((parts) => parts.join(" ")),
    fc
      .tuple(tie("block"), oneOf(";;", ";&"), tie("block"), oneOf(":", "exit 1"))
      .map(
        ([first, end, second, rest]) => `case "$A" in\nx) ${first}\n${end}\ny|z) ${second}\n;;\n*) ${rest} ;;\nesac`,
      ),
    fc
      .tuple(condition, oneOf("break", "continue"), tie("block"))
      .map(([test, jump, body]) => `for I in 1 2; do\n${test} && ${jump}\n${body}\ndone`),
    tie("block").map((body) => `(\n${body}\n)`),
  ),
}));

/** In two parts, of which the first may be a library. */
const script = fc.tuple(block, block, launch).map(([first, second, last]) => [
  `S=; I=0; L=(); declare -A M=([k]=v); set --
is_x() { [ "$A" = x ]; }
add() { local S=inner; [ "$A" = y ] && return; L+=("$@" $S); }
start() { python3 -m sglang.launch_server "$@" $I; }
add
${first}\n`,
  `start\n${second}\n${last}\n`,
]);

/** What the stand-in for Python is given, over all the inputs. */
function argvsInBash(source: string) {
  const standIn = `python3() { shift 2; printf '%s\\37' "$#" "$@"; printf '\\36'; }`;
  const { stdout } = spawnSync("bash", ["--norc", "-fc", `${standIn}\n${inputs} (\n${source}) ; done; done; done`], {
    encoding: "utf8",
    env: { PATH: process.env.PATH },
  });
  return stdout
    .split("\x1e")
    .slice(0, -1)
    .map((record) => record.split("\x1f").slice(1, -1));
}

const distinct = (all: (readonly string[])[]) => [...new Set(all.map((argv) => JSON.stringify(argv)))].sort();

test.skipIf(!hasBash)("generated scripts give the launches that bash gives", { timeout: 600_000 }, () => {
  fc.assert(
    fc.property(script, ([library, rest]) => {
      const expected = distinct(argvsInBash(library + rest));
      expect(distinct(argvs(library + rest))).toEqual(expected);
      // The second time, what was worked out for the library is used again.
      for (const _ of [1, 2]) {
        expect(distinct(argvs(`source lib.sh\n${rest}`, { beside: { "lib.sh": library } }))).toEqual(expected);
      }
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 30), endOnFailure: true },
  );
});
