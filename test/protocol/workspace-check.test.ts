import { expect, test } from "vitest";
import { CancellationTokenSource } from "vscode-languageserver/node";
import { startEditor } from "./editor";
import { serve } from "./samples";

const bad = serve("--tp eight");
const found = ["invalid-value «eight»"];

test("checks the files of every folder, and keeps their findings true", async () => {
  const files = { "a/x.sh": bad, "b/y.sh": bad, "b/good.sh": serve(""), "b/.gitignore": "out\n", "b/out/z.sh": bad };
  const editor = await startEditor({ files, folders: ["a", "b"] });
  editor.open("b/y.sh", serve("--tp 2"));
  const result = await editor.request("launchlint/checkWorkspace", { workDoneToken: "check" });
  expect(result).toEqual({ files: 3, findings: 1, cancelled: false });
  const kinds = editor.sent("$/progress").map(({ token, value }) => `${token} ${value.kind}`);
  expect([kinds[0], kinds.at(-1)]).toEqual(["check begin", "check end"]);
  await editor.expectFindings("a/x.sh", found);
  await editor.expectFindings("b/y.sh", []);
  expect(editor.published("b/out/z.sh")).toEqual([]);

  editor.close("b/y.sh");
  await editor.expectFindings("b/y.sh", found);
  editor.changeOnDisk("b/good.sh", bad);
  await editor.expectFindings("b/good.sh", found);
  editor.changeOnDisk("a/x.sh", undefined);
  await editor.expectFindings("a/x.sh", []);
  editor.changeOnDisk("b/.launchlint.yaml", "rules: {invalid-value: off}\n");
  await editor.expectFindings("b/good.sh", []);
});

test("stops when it is cancelled", async () => {
  const files = Object.fromEntries(Array.from({ length: 400 }, (_, index) => [`${index}.sh`, bad.repeat(50)]));
  const editor = await startEditor({ files });
  const source = new CancellationTokenSource();
  editor.connection.onNotification("textDocument/publishDiagnostics", () => source.cancel());
  const result = await editor.connection.sendRequest("launchlint/checkWorkspace", {}, source.token);
  expect(result.cancelled).toBe(true);
  expect(result.files).toBeLessThan(400);
});
