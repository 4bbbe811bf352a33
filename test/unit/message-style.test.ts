import { expect, test } from "vitest";
import { withBareNames } from "../../server/src/text/prose";
import { serve } from "../protocol/samples";
import { open } from "../support/project";

test("flags and variables stand bare, and other text stays quoted", () => {
  expect(withBareNames("`--tp 8` or `--x=y`, `SGLANG_A=1` and `--dp`.")).toBe("--tp 8 or --x=y, SGLANG_A=1 and --dp.");
  for (const kept of ["`--` or `fp8`", "`--tp `", "`--tp 8,`", "`a`--tp`b`"]) expect(withBareNames(kept)).toBe(kept);
});

test("argument rules and start-up checks write flags alike", () => {
  const messagesOf = (flags) => open(serve(flags)).analysis.findings.map(({ message }) => message);
  const messages = ["--page-sise 1", "--tp 4 --dp 8 --enable-dp-attention"].flatMap(messagesOf).join("\n");
  expect(messages).toMatch(/--page-sise.*--dp(?:-size)? 8/s);
  expect(messages).not.toContain("`--");
});
