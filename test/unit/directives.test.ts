import { expect, test } from "vitest";
import { check, open, previews } from "../support/project";

const mixed = "sglang serve --model-path m --tensor-parallel-size 8 --ep-size 8\n";
const rules = (text, given?) => open(text, given).findings.map(({ rule }) => rule);

test("disable covers the next launch, and disable-file all", () => {
  expect(rules(`# launchlint: disable=flag-style\n${mixed}${mixed}`)).toEqual(["flag-style"]);
  expect(rules(`${mixed}# launchlint: disable-file=flag-style\n${mixed}`)).toEqual([]);
});

test("disable reaches a flag that is defined far from its launch", () => {
  expect(
    rules('A=(--nope)\n# launchlint: disable=unknown-flag # a fork\nsglang serve --model-path m "${A[@]}"\n'),
  ).toEqual([]);
});

test("a release covers the file from its top, and otherwise one launch", () => {
  const text = `#!/bin/bash\n# launchlint: sglang=v0.5.9\n${mixed}# launchlint: sglang=0.5.12\n${mixed}${mixed}`;
  expect(previews(text).map(({ release }) => release.version)).toEqual(["0.5.9", "0.5.12", "0.5.9"]);
  expect(previews(text, { release: "0.5.8" }).map(({ release }) => release.version)).toEqual([
    "0.5.8",
    "0.5.8",
    "0.5.8",
  ]);
});

test("a release newer than the catalog is not exact", () => {
  expect(previews(`# launchlint: sglang=0.6.3\n${mixed}`)[0].release).toMatchObject({
    version: "0.5.23",
    exact: false,
  });
});

test("reports and removes what disables nothing", () => {
  check(`# launchlint: disable=«deprecated-flag»,flag-style\n${mixed}`, {
    findings: ["unused-directive"],
    fixed: `# launchlint: disable=flag-style\n${mixed}`,
  });
  check("# launchlint: disable=«flag-style»\nsglang serve --model-path m\n", {
    findings: ["unused-directive"],
    fixed: "sglang serve --model-path m\n",
  });
  check("# launchlint: sglang=«latest» scenaro=«x»\nsglang serve --model-path m\n", {
    findings: ["unused-directive", "unused-directive"],
  });
});
