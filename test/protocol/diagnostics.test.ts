import { describe, expect, test } from "vitest";
import { startEditor } from "./editor";
import { serve, withConfig } from "./samples";

describe("one file", () => {
  test("findings follow the typing, and go when the file is closed", async () => {
    const editor = await startEditor();
    editor.open("serve.sh", serve("--served-model-name '🚀' --tp eight"));
    const [diagnostic] = await editor.expectFindings("serve.sh", ["invalid-value «eight»"]);
    expect(diagnostic).toMatchObject({ severity: 1, source: "LaunchLint" });
    expect(diagnostic.codeDescription.href).toMatch(/^file:.*\/docs\/rules\/invalid-value\.md$/);
    editor.replace("serve.sh", "--tp eight", "--tq 8");
    await editor.expectFindings("serve.sh", ["unknown-flag «--tq»"]);
    editor.close("serve.sh");
    await expect.poll(() => editor.published("serve.sh").at(-1).diagnostics, { timeout: 30_000 }).toEqual([]);
  });

  test("the page that a finding links to gets no findings for its example", async () => {
    const editor = await startEditor();
    const page = `~~~sh\n${serve("--tp eight")}~~~\n`;
    editor.open("README.md", page);
    const [{ codeDescription }] = await editor.expectFindings("README.md", ["invalid-value «eight»"]);
    editor.open(codeDescription.href, page);
    await editor.expectFindings(codeDescription.href, []);
  });

  test("a finding has its tag and its related places", async () => {
    const editor = await startEditor();
    editor.open("serve.sh", serve("--port 1 --port 2 --cuda-graph-max-bs 8"));
    const expected = ["duplicate-flag «--port»", "deprecated-flag «--cuda-graph-max-bs»"];
    const [{ relatedInformation }, { tags }] = await editor.expectFindings("serve.sh", expected);
    expect(tags).toEqual([2]);
    expect(relatedInformation[0].location.uri).toBe(editor.uriOf("serve.sh"));
  });

  test("edits that are overtaken are never read", async () => {
    const editor = await startEditor();
    editor.open("serve.sh", serve("--port 0"));
    await editor.expectFindings("serve.sh", []);
    let overtaken: Promise<number>;
    await editor.together(async () => {
      for (let port = 0; port < 50; port++) editor.replace("serve.sh", `--port ${port}`, `--port ${port + 1}`);
      overtaken = editor.about("serve.sh", "textDocument/codeLens").catch(({ code }) => code);
      await editor.replace("serve.sh", "--port 50", "--port x");
    });
    await editor.expectFindings("serve.sh", ["invalid-value «x»"]);
    expect(
      editor
        .published("serve.sh")
        .map(({ version }) => version)
        .filter((version) => version > 1),
    ).toEqual([52]);
    expect(await overtaken).toBe(-32801);
  });

  test.each(["untitled:Untitled-1", "file:///C%3A/My%20Recipes/serve", "file://host/share/my%20serve"])(
    "%s is read by its language, and answered in the editor's own spelling",
    async (uri) => {
      const editor = await startEditor();
      editor.open(uri, serve("--tp eight"), "shellscript");
      await editor.expectFindings(uri, ["invalid-value «eight»"]);
      expect(editor.published(uri).at(-1).uri).toBe(uri);
    },
  );

  test("a file that is not about SGLang gets nothing", async () => {
    const editor = await startEditor();
    editor.open("build.sh", "make --tp eight\n");
    await editor.expectFindings("build.sh", []);
    expect(await editor.about("build.sh", "textDocument/codeLens")).toEqual([]);
  });
});

describe("files that read others", () => {
  test("a finding stands once where it is written, and follows the unsaved buffer", async () => {
    const config = "model-path: acme/small\ntp-size: eight\n";
    const editor = await startEditor({ files: { "config.yaml": config, "a.sh": withConfig, "b.sh": withConfig } });
    editor.open("a.sh");
    const [{ relatedInformation }] = await editor.expectFindings("config.yaml", ["invalid-value «eight»"]);
    expect(relatedInformation.at(-1).location.uri).toBe(editor.uriOf("a.sh"));
    editor.open("b.sh");
    editor.open("config.yaml");
    await editor.expectFindings("b.sh", []);
    await editor.about("config.yaml", "textDocument/codeLens");
    await editor.expectFindings("config.yaml", ["invalid-value «eight»"]);
    editor.replace("config.yaml", "model-path: acme/small\ntp-size: eight", "tp-size: 2");
    await editor.expectFindings("config.yaml", []);
    await editor.expectFindings("a.sh", ["missing-model «sglang.launch_server»"]);
    editor.close("config.yaml");
    await editor.expectFindings("a.sh", []);
    await editor.expectFindings("config.yaml", ["invalid-value «eight»"]);
  });

  test("a --config file is judged at the release of the launch that uses it", async () => {
    const config = "model-path: acme/small\ntp-size: 2\ncuda-graph-max-bs: 8\n";
    const editor = await startEditor({ files: { "config.yaml": config } });
    editor.open("config.yaml");
    await editor.expectFindings("config.yaml", ["ambiguous-flag «cuda-graph-max-bs»"]);
    editor.open("serve.sh", withConfig.replace("0.5.14", "0.5.9"));
    await editor.expectFindings("config.yaml", []);
    expect(await editor.actions("config.yaml")).toEqual([]);
    editor.close("serve.sh");
    await editor.expectFindings("config.yaml", ["ambiguous-flag «cuda-graph-max-bs»"]);
  });

  test("a sourced script is followed as it comes, changes and goes on disk", async () => {
    const editor = await startEditor();
    editor.open("serve.sh", 'source ./lib/env.sh\nsglang serve --model-path acme/small --tp "$TP"\n');
    await editor.expectFindings("serve.sh", []);
    editor.changeOnDisk("lib/env.sh", "TP=eight\n");
    await editor.expectFindings("lib/env.sh", ["invalid-value «eight»"]);
    editor.changeOnDisk("lib/env.sh", "TP=nine\n");
    await editor.expectFindings("lib/env.sh", ["invalid-value «nine»"]);
    await expect.poll(() => editor.sent("workspace/codeLens/refresh").length, { timeout: 30_000 }).toBeGreaterThan(0);
    editor.changeOnDisk("lib", undefined);
    await editor.expectFindings("lib/env.sh", []);
  });

  test("buffers find each other on a Windows drive, however its letter is spelt", async () => {
    const [script, config] = ["file:///c%3A/My%20Recipes/serve.sh", "file:///C:/My%20Recipes/config.yaml"];
    const editor = await startEditor({ folders: ["file:///C%3A/My%20Recipes"] });
    editor.open(config, "port: eight\n");
    editor.open(script, withConfig.replace("--config", "--model-path acme/small --config"));
    await editor.expectFindings(config, ["invalid-value «eight»"]);
    expect(editor.published(config).at(-1).uri).toBe(config);
  });
});
