import { expect, test } from "vitest";
import { startEditor } from "./editor";
import { recipe, serve, withConfig } from "./samples";

const typo = serve("--trust-remote-cod3");
const mixed = "--tp-size 4 --ep-size 4 --pipeline-parallel-size 1";

test("offers the fix first, and then the ways to disable the rule", async () => {
  const editor = await startEditor();
  editor.open("serve.sh", typo);
  const [fix, ...others] = await editor.actions("serve.sh");
  expect(fix).toMatchObject({ kind: "quickfix", isPreferred: false, diagnostics: [{ code: "unknown-flag" }] });
  expect(await editor.textAfter("serve.sh", fix)).toBe(serve("--trust-remote-code"));
  expect(others.map(({ title }) => title)).toEqual([
    "Disable unknown-flag for this launch",
    "Disable unknown-flag for this file",
  ]);
  const elsewhere = { start: { line: 1, character: 0 }, end: { line: 1, character: 3 } };
  const request = { range: elsewhere, context: { diagnostics: [], only: ["quickfix"] } };
  expect(await editor.about("serve.sh", "textDocument/codeAction", request)).toEqual([]);
});

test("a fix is refused once the text has changed", async () => {
  const editor = await startEditor();
  editor.open("serve.sh", typo);
  const [fix] = await editor.actions("serve.sh");
  expect(fix.edit).toBeUndefined();
  editor.replace("serve.sh", "acme/small", "acme/smaller");
  await expect(editor.request("codeAction/resolve", fix)).rejects.toMatchObject({ code: -32801 });
});

test("a fix is refused once a file that it rests on has changed on disk", async () => {
  const editor = await startEditor({ files: { "env.sh": "PORT=1\n" } });
  editor.open("serve.sh", `source ./env.sh\n${typo}`);
  const [fix] = await editor.actions("serve.sh");
  editor.write("env.sh", "PORT=2\n");
  await expect(editor.request("codeAction/resolve", fix)).rejects.toMatchObject({ code: -32801 });
});

test("an editor that cannot resolve gets the edit at once, with its version if it can use one", async () => {
  const versioned = await startEditor({ capabilities: { workspace: { workspaceEdit: { documentChanges: true } } } });
  versioned.open("serve.sh", typo);
  versioned.replace("serve.sh", "small", "tiny");
  const [{ edit }] = await versioned.actions("serve.sh");
  expect(edit.documentChanges[0].textDocument).toEqual({ uri: versioned.uriOf("serve.sh"), version: 2 });
  const plain = await startEditor({ capabilities: {} });
  plain.open("serve.sh", typo);
  expect(await plain.textAfter("serve.sh", (await plain.actions("serve.sh"))[0])).toBe(serve("--trust-remote-code"));
});

test.each(["source", "source.fixAll", "source.fixAll.launchlint"])("%s applies safe fixes alone", async (kind) => {
  const editor = await startEditor();
  editor.open("serve.sh", serve(`${mixed} --trust-remote-cod3`).replaceAll("\n", "\r\n").replace(/\r\n$/, ""));
  const actions = await editor.actions("serve.sh", [kind]);
  expect(actions.map((action) => action.kind)).toEqual(["source.fixAll.launchlint"]);
  expect(await editor.textAfter("serve.sh", actions[0])).toBe(
    editor.text("serve.sh").replace("--pipeline-parallel-size", "--pp-size"),
  );
  expect(await editor.actions("serve.sh", ["source.organizeImports"])).toEqual([]);
});

test("a quick fix changes a script's line ends to LF", async () => {
  const editor = await startEditor();
  editor.open("serve.sh", serve("--tp 2").replaceAll("\n", "\r\n"));
  const [action] = await editor.actions("serve.sh");
  expect(await editor.textAfter("serve.sh", action)).toBe(serve("--tp 2"));
});

test("saving a file never changes another", async () => {
  const editor = await startEditor({ files: { "env.sh": `ARGS=(${mixed})\n` } });
  editor.open("serve.sh", `source ./env.sh\n${serve('"${ARGS[@]}"')}`);
  await editor.expectFindings("env.sh", ["flag-style «--pipeline-parallel-size»"]);
  expect(await editor.actions("serve.sh", ["source.fixAll"])).toEqual([]);
  editor.open("env.sh");
  const [action] = await editor.actions("env.sh", ["source.fixAll"]);
  expect(await editor.textAfter("env.sh", action)).toBe("ARGS=(--tp-size 4 --ep-size 4 --pp-size 1)\n");
});

test("a script that appears on disk is asked before its library is fixed", async () => {
  const editor = await startEditor();
  editor.open("lib.sh", `ARGS=(${mixed})\n${serve('"${ARGS[@]}"')}`);
  await editor.expectFindings("lib.sh", ["flag-style «--pipeline-parallel-size»"]);
  editor.write("lib.sh", editor.text("lib.sh"));
  expect(await editor.actions("lib.sh", ["source.fixAll"])).toHaveLength(1);
  editor.changeOnDisk("jobs/other.sh", 'source ../lib.sh\nvllm serve "${ARGS[@]}"\n');
  editor.replace("lib.sh", "small", "tiny");
  expect(await editor.actions("lib.sh", ["source.fixAll"])).toEqual([]);
});

test("a finding in a --config file is fixed there, and offered once", async () => {
  const editor = await startEditor({ files: { "config.yaml": "model-path: acme/small\ntp-size: 2\nprot: 1\n" } });
  editor.open("serve.sh", withConfig);
  editor.open("config.yaml");
  const actions = await editor.actions("config.yaml");
  expect(new Set(actions.map(({ title }) => title)).size).toBe(actions.length);
  expect(await editor.textAfter("config.yaml", actions[0])).toBe("model-path: acme/small\ntp-size: 2\nport: 1\n");
});

test("the release picker lists the releases, and pins one in the file", async () => {
  const editor = await startEditor();
  const uri = editor.open("moe.yaml", recipe("port: 1")).textDocument.uri;
  const { known, inUse } = await editor.request("launchlint/releases", { uri });
  expect(known.map(({ version }) => version)).toContain("0.5.9");
  expect(inUse).toMatchObject({
    label: "SGLang 0.5.14",
    reasons: [expect.stringContaining("lmsysorg/sglang:v0.5.14")],
  });
  const pinned = await editor.textAfter(
    "moe.yaml",
    await editor.request("launchlint/pinRelease", { uri, version: "0.5.9" }),
  );
  expect(pinned).toBe(`# launchlint: sglang=0.5.9\n${recipe("port: 1")}`);
  editor.open("serve.sh", typo);
  const moved = await editor.request("launchlint/pinRelease", { uri: editor.uriOf("serve.sh"), version: "0.5.9" });
  expect(await editor.textAfter("serve.sh", moved)).toBe(typo.replace("0.5.14", "0.5.9"));
});
