import { expect, test } from "vitest";
import { shipped } from "../../server/src/catalog/catalog";
import { allRules } from "../../server/src/rules/registry";
import { open } from "../support/project";

test("rule ids are unique", () => {
  expect(new Set(allRules.map(({ id }) => id)).size).toBe(allRules.length);
});

test.each(allRules.map((rule) => [rule.id, rule.example]))("%s finds its bad example alone", (id, example) => {
  const given = { ...example, release: example.release ?? shipped.server.newest };
  expect(open(example.bad, given).findings.map(({ rule }) => rule)).toContain(id);
  const remaining = open(example.good, given).findings;
  expect(remaining.filter(({ rule, severity }) => rule === id || severity === "error").map((f) => f.message)).toEqual(
    [],
  );
});
