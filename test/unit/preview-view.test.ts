import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { renderFrame, renderPage } from "../../client/src/preview/render";
import { previewPage } from "../../server/src/features/preview-view";
import { shellQuote } from "../../server/src/text/shell-quote";
import { branches, recipe, serve } from "../protocol/samples";
import { type Given, open } from "../support/project";

function pageOf(text: string, given?: Given) {
  return previewPage(open(text, given).analysis, {});
}

describe("on screen", () => {
  test.each([
    serve("--api-key hunter2"),
    serve("--admin-api=hunter2"),
    serve('--api-key "hunter2$SUFFIX"'),
    serve("--fork-token hunter2"),
    serve("--download-dir https://me:hunter2@host/x"),
    serve(`--model-loader-extra-config '{"secret_key": "hunter2"}'`),
    "HF_TOKEN=hunter2 sglang serve --model-path a/b",
    "export ANY=hf_hunter2aaaaaaaaaaaaaaaa\nsglang serve --model-path a/b",
  ])("the secret of %s is masked, and copied whole", (text) => {
    const page = pageOf(text);
    expect(renderPage(page)).not.toContain("hunter2");
    expect(page.selected.copies.shell).toContain("hunter2");
  });

  test("what only looks like a secret is shown", () => {
    const flags = '--max-total-tokens 9000 --tokenizer-path a/b --api-key "$KEY"';
    expect(pageOf(`SGLANG_PER_TOKEN=1 sglang serve --model-path a/b ${flags}`).selected.hasSecrets).toBe(false);
  });

  test("a file's text stays text", () => {
    const markup = renderPage(pageOf(branches.replace("big", `'"><img>'`).replace("acme/small", "'<script>'")));
    expect(markup).not.toMatch(/<img|<script/);
    expect(markup).toContain("&#60;script&#62;");
    expect(renderFrame("here", "a.css", "a.js")).toMatch(/default-src 'none';.* script-src here;/);
  });

  test("launcher's words, unknown words and ranks are marked", () => {
    expect(renderPage(pageOf(serve('--port "$PORT"')))).toMatch(/class="unknown">&#34;\$PORT/);
    const markup = renderPage(pageOf(recipe("port: 1"), { file: "moe.yaml" }));
    expect(markup).toContain('class="line launcher"');
    expect(markup.match(/class="gpu /g)).toHaveLength(4);
    expect(markup.match(/(?<=>)\w+ server(?=<\/option>)/g)).toEqual(["Prefill server", "Decode server"]);
  });
});

describe("as --config YAML", () => {
  const config = (flags: string, release?: string) => pageOf(serve(flags), { release }).selected.copies.config;
  const keys = (flags: string, release?: string) => config(flags, release).text.split("\n").slice(2, -1);

  test("switches, lists, and text that YAML would take for something else", () => {
    const flags = "--tp 2 --tp 4 --enable-metrics --log-requests-target stdout a --revision 010 --served-model-name no";
    expect(keys(`${flags} --watchdog-timeout 1e5`)).toEqual([
      expect.stringMatching(/^(tp|tensor-parallel)-size: 4$/),
      "enable-metrics: true",
      "log-requests-target: [stdout, a]",
      'revision: "010"',
      'served-model-name: "no"',
      'watchdog-timeout: "1e5"',
    ]);
  });

  test("a new name that the loader refuses is written as the old one", () => {
    expect(keys("--cuda-graph-max-bs-decode 8", "0.5.18")).toEqual(["cuda-graph-max-bs: 8"]);
  });

  test("a flag that no longer does anything is dropped", () => {
    expect(keys("--prefill-round-robin-balance --port 1")).toEqual(["port: 1"]);
  });

  test("variables are named as left out", () => {
    const { text: yaml } = pageOf("A=1 sglang serve --model-path a/b").selected.copies.config;
    expect(yaml).toContain("# To be passed separately: A\n");
  });

  test("a recipe leaves out what its launcher works out at run time", () => {
    const { text: yaml } = pageOf(recipe("port: 1"), { file: "moe.yaml" }).selected.copies.config;
    expect(yaml).toMatch(/^tp-size: 4$/m);
  });

  test.each([
    ['--port "$PORT"', "0.5.14", /--port is known only when/],
    ["$EXTRA", "0.5.14", /\$EXTRA.* may hold flags/],
    ["--lora-paths a", "0.5.14", /refuses --lora-paths in a --config/],
    ["--oops", "0.5.14", /refuses `--oops`/],
    ["", "0.5.2", /has no --config/],
    ["--served-model-name=--x", "0.5.14", /would not read --served-model-name back/],
  ])("%s at %s is refused with the reason", (flags, release, reason) => {
    const text = `python -m sglang.launch_server --model-path a/b ${flags}`;
    expect(pageOf(text, { release }).selected.copies.config.refusal).toMatch(reason);
  });

  test("any text reads back the same", () => {
    const tricky = fc.constantFrom(
      "1.50",
      "-0",
      "0x1F",
      "1_000",
      "12:30",
      "2026-01-01",
      "~",
      "a: b",
      "'",
      "",
      "0.00001",
    );
    const texts = fc
      .oneof(tricky, fc.string({ unit: "binary" }), fc.string())
      .filter((text) => !/^-\D|^-$|\0/.test(text));
    const property = fc.property(texts, (text) => {
      const { text: yaml } = config(`--served-model-name ${shellQuote(text)}`);
      const [launch] = open("python -m sglang.launch_server --config c.yaml", { beside: { "c.yaml": yaml } }).launches;
      expect(launch.flags.text("--served-model-name")).toBe(text);
    });
    fc.assert(property, { seed: 5, numRuns: 150 });
  });
});
