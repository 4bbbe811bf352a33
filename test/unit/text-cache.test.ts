import { expect, onTestFinished, test, vi } from "vitest";
import { toCorePath } from "../../server/src/host/paths";
import { TextCache } from "../../server/src/host/text-cache";
import { folderWith } from "../support/cli";

test.each([0, 60_000])("a rewritten file is read again, %i ms after it was written", (later) => {
  const folder = folderWith({ "a.sh": "TP=2" });
  const now = vi.spyOn(Date, "now").mockReturnValue(Date.now() + later);
  onTestFinished(() => now.mockRestore());
  const [cache, path] = [new TextCache(), toCorePath(folder.path("a.sh"))];
  expect([cache.read(path), cache.read(path)]).toEqual(["TP=2", "TP=2"]);
  const next = later > 0 ? "TP=16" : "TP=4";
  folder.write("a.sh", next);
  expect(cache.read(path)).toBe(next);
});
