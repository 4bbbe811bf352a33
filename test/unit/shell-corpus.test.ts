import { expect, test } from "vitest";
import { dataLines } from "../support/data";
import { previews } from "../support/project";

const asSet = (argvs: (readonly string[])[]) => argvs.map((argv) => JSON.stringify(argv)).sort();

test.each(dataLines("shell.jsonl"))("$name gives the words that bash passes", ({ text, argvs }) => {
  for (const saved of [text, text.replaceAll("\n", "\r\n")]) {
    const servers = previews(saved).filter(({ program }) => program === "server");
    expect(asSet(servers.map(({ argv }) => argv))).toEqual(asSet(argvs));
  }
});
