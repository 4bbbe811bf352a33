import { expect, test } from "vitest";
import { withoutMarkup } from "../../server/src/features/markdown";
import { fullCapabilities, startEditor } from "./editor";

const script = `# launchlint: sglang=0.5.18
python3 -m sglang.launch_server --model-path acme/m --cuda-graph‸-max-bs 8 --port 1 --port 1
`;
const findings = ["deprecated-flag «--cuda-graph-max-bs»", "duplicate-flag «--port»"];
const extras = (diagnostics) =>
  ["codeDescription", "tags", "relatedInformation"].filter((key) => diagnostics.some((each) => key in each));

test("a client that declares nothing gets the protocol's plainest forms", async () => {
  const editor = await startEditor({ capabilities: {} });
  const at = editor.open("serve.sh", script);
  expect(extras(await editor.expectFindings("serve.sh", findings))).toEqual([]);
  const { contents } = await editor.request("textDocument/hover", at);
  expect(contents).toEqual({ kind: "plaintext", value: expect.stringMatching(/^`--cuda-graph-max-bs` · [^*\\]+$/) });
  expect(await editor.about("serve.sh", "textDocument/documentSymbol")).toEqual([
    { name: expect.any(String), kind: 12, location: { uri: editor.uriOf("serve.sh"), range: expect.any(Object) } },
  ]);
});

test("a client that declares everything gets it", async () => {
  const editor = await startEditor({ capabilities: fullCapabilities });
  const at = editor.open("serve.sh", script);
  expect(extras(await editor.expectFindings("serve.sh", findings))).toHaveLength(3);
  expect((await editor.request("textDocument/hover", at)).contents.kind).toBe("markdown");
  expect(editor.capabilities.executeCommandProvider).toBeUndefined();
});

test("without code action literals, a fix is a command that the server applies", async () => {
  const editor = await startEditor({ capabilities: { workspace: { applyEdit: true } } });
  editor.open("serve.sh", script);
  const [{ command, arguments: given }] = await editor.actions("serve.sh");
  expect(editor.capabilities).toMatchObject({
    codeActionProvider: true,
    executeCommandProvider: { commands: [command] },
  });
  await editor.request("workspace/executeCommand", { command, arguments: given });
  const [{ edit }] = editor.sent("workspace/applyEdit");
  expect(await editor.textAfter("serve.sh", edit)).toContain("--cuda-graph-max-bs-decode 8");
});

test("requests after shutdown, and a second initialize, are refused", async () => {
  const editor = await startEditor();
  const at = editor.open("serve.sh", script);
  await expect(editor.request("initialize", { capabilities: {} })).rejects.toMatchObject({ code: -32600 });
  expect(await editor.request("textDocument/hover", at)).not.toBeNull();
  await editor.connection.sendRequest("shutdown");
  await expect(editor.request("textDocument/hover", at)).rejects.toMatchObject({ code: -32600 });
  await expect(editor.request("launchlint/releases", {})).rejects.toMatchObject({ code: -32600 });
});

test("a document on a network share is checked", async () => {
  const editor = await startEditor();
  editor.open("file:////host/share/serve.sh", script);
  await editor.expectFindings("file:////host/share/serve.sh", findings);
});

test("plain text keeps what the user wrote", () => {
  expect(withoutMarkup("**`a**\\_`** is `` b`c `` \\*x\\_  \nnext")).toBe("`a**\\_` is `b`c` *x_\nnext");
});
