import { expect, test } from "vitest";
import { startEditor } from "./editor";

const launch = (flags: string) => `sglang serve --model-path acme/small ${flags}\n`;

test("offers conversions only to an editor that can carry them out", async () => {
  for (const launchlintCommands of [true, false]) {
    const editor = await startEditor({ capabilities: { experimental: { launchlintCommands } } });
    editor.open("serve.sh", launch("--tp 2"));
    const [layout, ...others] = await editor.actions("serve.sh", ["refactor"]);
    expect(await editor.textAfter("serve.sh", layout)).toBe(
      "sglang serve \\\n  --model-path acme/small \\\n  --tp 2\n",
    );
    expect(others.some(({ title }) => title === "Convert to Kubernetes args")).toBe(launchlintCommands);
  }
});

test("converts and compares launches", async () => {
  const editor = await startEditor();
  editor.open("a.sh", launch("--tp 2"));
  editor.open("b.sh", launch("--tp 4"));
  const position = { line: 0, character: 0 };
  const converted = await editor.request("launchlint/convert", { uri: editor.uriOf("a.sh"), position, form: "recipe" });
  expect(converted).toMatchObject({ language: "yaml", text: expect.stringContaining("      tp-size: 2\n") });
  const [a, b] = await Promise.all(
    ["a.sh", "b.sh"].map(async (title) => {
      const uri = editor.uriOf(title);
      return { uri, title, key: (await editor.request("launchlint/preview", { uri })).selected.key };
    }),
  );
  expect(await editor.request("launchlint/compare", { a, b })).toContain("- --tp-size: 2\n+ --tp-size: 4\n");
});

test("proposes an upgrade, and only with a pin that can move or the user's word", async () => {
  const editor = await startEditor();
  editor.open("serve.sh", launch("--cuda-graph-max-bs 8"));
  const propose = (assumeUpgraded) =>
    editor.request("launchlint/upgrade", { uri: editor.uriOf("serve.sh"), version: "0.5.18", assumeUpgraded });
  expect(await propose(false)).toMatchObject({ obstacles: ["it names no release"], files: [] });
  const { files, report } = await propose(true);
  expect(files).toMatchObject([{ after: launch("--cuda-graph-max-bs-decode 8") }]);
  expect(report[0]).toMatch(/^deprecated: line 1/);
});
