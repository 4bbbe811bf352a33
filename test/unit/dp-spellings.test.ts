import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const folder = new URL("../../server/src/rules/", import.meta.url);
const dpFlag = /--(?:sglang-)?(?:dp|(?:attn-)?dp-size|(?:attention-)?data-parallel-size|enable-dp-attention)(?![\w-])/;

/** A flag that stands alone in a string is asked for by name. Examples hold whole command lines. */
function spellsDpFlag(line) {
  const isAskedFor = new RegExp(`["'\`]${dpFlag.source}["'\`]`).test(line);
  return isAskedFor || (/\b(?:message|title)\b/.test(line) && dpFlag.test(line));
}

test("only the rules about the DP switch spell a DP flag", () => {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".ts"));
  const spelling = files.filter((file) => readFileSync(new URL(file, folder), "utf8").split("\n").some(spellsDpFlag));
  expect(spelling.map((file) => file.replaceAll("\\", "/"))).toEqual(["constraints/dp-switch.ts"]);
});
