import fc from "fast-check";

export const oneOf = fc.constantFrom;

export const listOf = <Item>(item: fc.Arbitrary<Item>, minLength: number, maxLength: number) =>
  fc.array(item, { minLength, maxLength });

export const serve = "python3 -m sglang.launch_server";

/** `A` and `B` are never assigned, and only choose branches. These reach every outcome of the conditions. */
export const branches = ["A=", "A=x"].flatMap((a) =>
  ["B=", "B=1"].flatMap((b) => ["GPU=", "GPU=1"].map((gpu) => `export ${a} ${b} ${gpu}`)),
);

const condition = oneOf('[ "$A" = x ]', "[[ $A != x ]]", '[ -n "$B" ]', '[[ -z $B || $A == "x" ]]', "has-gpu");

/** Lines of simple statements, some of them inside each kind of compound command. */
export function blockOf(simple: fc.Arbitrary<string>, most: number): fc.Arbitrary<string> {
  const { statement } = fc.letrec<{ statement: string; block: string }>((tie) => ({
    block: listOf(tie("statement"), 1, 2).map((statements) => statements.join("\n")),
    statement: fc.oneof(
      { maxDepth: 2 },
      { weight: 8, arbitrary: simple },
      { weight: 3, arbitrary: fc.tuple(condition, oneOf("&&", "||"), simple).map((parts) => parts.join(" ")) },
      fc.tuple(simple, oneOf("; ", " && "), simple).map((parts) => parts.join("")),
      fc.tuple(condition, simple).map(([test, body]) => `if ${test}; then ${body}; fi`),
      fc.tuple(condition, tie("block")).map(([test, body]) => `if ${test}; then\n${body}\nfi`),
      fc
        .tuple(condition, tie("block"), tie("block"))
        .map(([test, yes, no]) => `if ${test}; then\n${yes}\nelse\n${no}\nfi`),
      fc.tuple(simple, tie("block")).map(([yes, no]) => `case "$A" in\nx) ${yes} ;;\n*)\n${no}\n;;\nesac`),
      fc
        .tuple(oneOf("for i in 1 2; do\n%\ndone", "(\n%\n)", "{\n%\n}"), tie("block"))
        .map(([frame, body]) => frame.replace("%", () => body)),
      fc.tuple(fc.nat(1e6), tie("block")).map(([id, body]) => `step${id}() {\n${body}\n}\nstep${id} "$@"`),
    ),
  }));
  return listOf(statement, 1, most).map((statements) => `${statements.join("\n")}\n`);
}
