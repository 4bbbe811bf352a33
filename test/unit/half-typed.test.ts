import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { HalfTyped } from "../../client/src/half-typed";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** A finding is named by its line and a word: `1 old`. */
function editor() {
  const typing = new HalfTyped();
  const shown = {};
  const publish = (uri, ...names) => {
    const findings = names.map((message) => ({ message, range: { start: { line: Number(message[0]) } } }));
    typing.receive(uri, findings, (given) => Object.assign(shown, { [uri]: given.map(({ message }) => message) }));
  };
  publish("a", "1 old");
  typing.typed("a", 1);
  publish("a", "1 old", "1 new", "2 new");
  return { typing, shown, publish };
}

test("only new findings on the typed line wait, until the typing pauses", () => {
  const { typing, shown, publish } = editor();
  publish("b", "1 new");
  vi.advanceTimersByTime(500);
  typing.typed("a", 1);
  vi.advanceTimersByTime(500);
  expect(shown).toEqual({ a: ["1 old", "2 new"], b: ["1 new"] });
  vi.advanceTimersByTime(500);
  expect(shown.a).toEqual(["1 old", "1 new", "2 new"]);
});

test("leaving the line shows them at once", () => {
  const { typing, shown } = editor();
  typing.movedTo("a", 1);
  expect(shown.a).not.toContain("1 new");
  typing.movedTo("a", 2);
  expect(shown.a).toContain("1 new");
});

test("a finding that further typing mends is never shown", () => {
  const { shown, publish } = editor();
  publish("a");
  vi.runAllTimers();
  expect(shown.a).toEqual([]);
});
