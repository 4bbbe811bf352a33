import { expect, test } from "vitest";
import { shipped } from "../../server/src/catalog/catalog";
import { constraintRules } from "../../server/src/rules/constraints";
import { fixesOf, open } from "../support/project";

test.each(constraintRules.map(({ id, example }) => [id, example]))("each fix of %s removes it", (id, example) => {
  const given = { ...example, release: example.release ?? shipped.server.newest };
  const rulesOf = (text) =>
    open(text, given)
      .findings.filter(({ rule, severity }) => rule === id || severity === "error")
      .map(({ rule }) => rule);
  const others = rulesOf(example.bad).filter((rule) => rule !== id);
  for (const [title, fixed] of Object.entries(fixesOf(example.bad, id, given))) {
    expect(fixed, title).toBeDefined();
    expect(
      rulesOf(fixed).filter((rule) => !others.includes(rule)),
      title,
    ).toEqual([]);
  }
});
