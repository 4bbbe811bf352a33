import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Configurations } from "../../server/src/project/configuration";
import { parseConfiguration } from "../../server/src/project/configuration-file";
import { matchesGlobs } from "../../server/src/project/globs";
import { memoryHost } from "../../server/src/project/memory-host";
import { defaultUserConfig, userConfigFrom } from "../../server/src/project/user-config";

function configured(files, settings = {}) {
  return new Configurations(memoryHost("/project", files), { settingsFor: () => userConfigFrom(settings) });
}

test("overrides beat the file, which beats the editor, and lists add up", () => {
  const text = `
sglang: v0.5.14
rules: {flag-style: off}
extraFlags: [--b]
overrides:
  - files: [fork/]
    sglang: 0.5.12
    extraFlags: [--c]
    extraChoices: {attention-backend: [acme]}
`;
  const settings = { sglang: "0.5.9", extraFlags: ["--a"], flagStyle: "long", rules: { "unknown-flag": "hint" } };
  const configurations = configured({ ".launchlint.yaml": text }, settings);
  expect(configurations.optionsFor("/project/fork/a/serve.sh")).toMatchObject({
    defaultRelease: { version: "0.5.12" },
    severities: { "flag-style": "off", "unknown-flag": "hint" },
    extraFlags: ["--a", "--b", "--c"],
    extraChoices: { "--attention-backend": ["acme"] },
    flagStyle: "long",
  });
  expect(configurations.optionsFor("/project/serve.sh").defaultRelease.version).toBe("0.5.14");
});

test("only the nearest file counts, even an empty one", () => {
  const configurations = configured({ ".launchlint.yaml": "sglang: 0.5.14\n", "a/.launchlint.yaml": "# nothing\n" });
  expect(configurations.optionsFor("/project/a/b/serve.sh").defaultRelease).toBeUndefined();
  expect(configurations.fileFor("/project/a/b/serve.sh").problems).toEqual([]);
});

test("one mistake does not cost the other keys", () => {
  const configurations = configured({ ".launchlint.yaml": "sglang: 0.5.14\nextraFlags: 3\n" });
  expect(configurations.optionsFor("/project/a.sh")).toMatchObject({
    defaultRelease: { version: "0.5.14" },
    extraFlags: [],
  });
  expect(userConfigFrom({ flagStyle: "wide", rules: null, trace: {}, ignore: ["x"] })).toEqual({
    ...defaultUserConfig,
    ignore: ["x"],
  });
});

test.each([
  ["extra-flags: [--a]", "extra-flags", "Did you mean `extraFlags`?"],
  ["release: 0.5.14", "release", "The keys here are `sglang`"],
  ["overrides:\n  - files: [a]\n    rule: {}", "rule", "Did you mean `rules`?"],
  ["overrides:\n  - {sglang: 0.5.14}", "{sglang: 0.5.14}", "needs the key `files`"],
  ["overrides:\n  - files: [a]\n    rules: {flag-styl: off}", "flag-styl", "Did you mean `flag-style`?"],
  ["rules: {flag-style: warn}", "warn", "`warning`"],
  ["sglang: 0.5", "0.5", "a full release number"],
  ["sglang: 0.5.13.post7", "0.5.13.post7", "Unknown SGLang release"],
  ["ignore: old", "old", "`ignore` must be a list."],
  ["extraFlags: [--a, b]", "b", "must start with `--`"],
  ["- a", "- a", "a mapping"],
  ["sglang: 0.5.14\nsglang: 0.5.9", "s", "not valid YAML"],
  ["ignore: [*.md]", "*.md", "quotes"],
  ["sglang: 0.5.14\n---\nsglang: 0.5.9", "---", "one document"],
])("%j is refused at %j", (text, marked, words) => {
  const { problems } = parseConfiguration("/project/.launchlint.yaml", text);
  expect(problems).toMatchObject([{ message: expect.stringContaining(words) }]);
  expect(text.slice(problems[0].place.start, problems[0].place.end).slice(0, marked.length)).toBe(marked);
});

test.each([
  [["*.md"], "docs/.hidden/a.md", true],
  [["old"], "a/old/b.sh", true],
  [["/old"], "a/old/b.sh", false],
  [["./a/*.sh"], "a/b.sh", true],
  [["a/*.sh"], "x/a/b.sh", false],
  [["old/", "!old/keep.sh"], "old/keep.sh", false],
  [["*.{sh,yaml}"], "a.yaml", true],
])("%j on %s is %s", (globs, path, expected) => {
  expect(matchesGlobs(`/project/${path}`, "/project", globs)).toBe(expected);
});

test("the manual's example is valid", () => {
  const page = readFileSync(new URL("../../docs/configuration.md", import.meta.url), "utf8");
  const { content, problems } = parseConfiguration("/project/.launchlint.yaml", /```yaml\n(.*?)```/s.exec(page)[1]);
  expect([content.sglang, problems]).toEqual(["0.5.14", []]);
});
