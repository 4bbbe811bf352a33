import { expect, test } from "vitest";
import { Trodden } from "../../server/src/syntax/builder/trodden";

const decision = (id, holds, among) => ({ test: { id, among }, holds });

test("a path is known again by its answers, and a choice that was forced is not asked", () => {
  const trodden = new Trodden();
  const last = decision("c", false);
  trodden.add([decision("a", false, 2), decision("b", true, 1), last], 7, false);
  const asked = [];
  const no = ({ id }) => asked.push(id) < 0;
  expect(trodden.endingOf(no)).toEqual({ steps: 7, hasCommands: false, last });
  expect(asked).toEqual(["a", "c"]);
  expect(trodden.endingOf(({ id }) => id === "c")).toBeUndefined();
});
