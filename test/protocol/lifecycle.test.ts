import { once } from "node:events";
import { expect, test } from "vitest";
import { startEditor } from "./editor";

test("announces its features, and exits cleanly when told to", async () => {
  const editor = await startEditor();
  expect(editor.capabilities).toMatchObject({
    hoverProvider: true,
    definitionProvider: true,
    inlayHintProvider: true,
    codeLensProvider: {},
    documentSymbolProvider: {},
    codeActionProvider: { codeActionKinds: expect.arrayContaining(["quickfix", "source.fixAll.launchlint"]) },
  });
  editor.open(".launchlint.yaml", "flagStile: short\n");
  await editor.expectFindings(".launchlint.yaml", ["«flagStile»"]);
  await editor.connection.sendRequest("shutdown");
  const exited = once(editor.child, "exit");
  await editor.connection.sendNotification("exit");
  expect((await exited)[0]).toBe(0);
});

test("answers nothing about a document that is not open", async () => {
  const editor = await startEditor();
  expect(await editor.about("other.sh", "textDocument/hover", { position: { line: 0, character: 0 } })).toBeNull();
  expect(await editor.request("launchlint/preview", { uri: editor.uriOf("other.sh") })).toEqual({ choices: [] });
});
