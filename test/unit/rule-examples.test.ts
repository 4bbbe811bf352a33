import { expect, test } from "vitest";
import { shipped } from "../../server/src/catalog/catalog";
import { allRules } from "../../server/src/rules/registry";
import { open } from "../support/project";

test("rule ids are unique", () => {
  expect(new Set(allRules.map(({ id }) => id)).size).toBe(allRules.length);
});

/** The only key that the loader takes is a deprecated one. */
const unavoidable = { "config-key": ["deprecated-flag"] };

test.each(allRules.map((rule) => [rule.id, rule.example]))("%s finds its bad example alone", (id, example) => {
  const given = { ...example, release: example.namesRelease ? undefined : (example.release ?? shipped.server.newest) };
  const rulesOf = (text) => open(text, given).findings.map(({ rule }) => rule);
  expect(rulesOf(example.bad)).toEqual([id]);
  expect(rulesOf(example.good)).toEqual(unavoidable[id] ?? []);
});
