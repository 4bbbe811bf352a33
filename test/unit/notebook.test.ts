import { describe, expect, test } from "vitest";
import { applyEdits } from "../../server/src/text/edits";
import { argvs, open, unmark } from "../support/project";

const given = { file: "demo.ipynb", release: "0.5.18" };
const serve = "python -m sglang.launch_server --model-path acme/small";
const lines = (text) => text.split(/(?<=\n)/);
const code = (text, more = {}) => ({ cell_type: "code", metadata: {}, outputs: [], source: lines(text), ...more });
const prose = (text) => ({ cell_type: "markdown", metadata: {}, source: lines(text) });
const notebook = (...cells) => JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 5 }, null, 1);
const sources = (text) => JSON.parse(text).cells.map(({ source }) => [source].flat().join(""));
const found = (text, options = given) =>
  open(text, options).findings.map(({ rule, place }) => `${rule} ${text.slice(place.start, place.end)}`);

function fixed(text, options = given) {
  const { service, analysis } = open(text, options);
  return sources(service.fixAll(analysis, () => true).analysis.document.text);
}

const forms = {
  "a ! line": (flags) => code(`import os\n!${serve} ${flags}\nprint(1)`),
  "a continued ! line": (flags) => code(`if True:\n    !nohup ${serve} \\\n      ${flags} &`),
  "an assigned ! line": (flags) => code(`out = !${serve} ${flags}`),
  "%%bash": (flags) => code(`%%bash --bg\n${serve} \\\n  ${flags}\n`),
  "%%writefile": (flags) => code(`%%writefile serve\n#!/bin/bash\n${serve} ${flags}\n`),
  Python: (flags) => code(`%%time\n%pip install rich\nsubprocess.Popen("${serve} ${flags}", shell=True)`),
  Markdown: (flags) => prose(`Run “it”:\n\n\`\`\`bash\n${serve} ${flags}\n\`\`\``),
  "one string": (flags) => ({ cell_type: "code", source: `x = 1\n!${serve} ${flags}` }),
};

describe.each(Object.entries(forms))("%s", (_, cell) => {
  const text = notebook(cell("--mem-fraction-statik 0.8"));

  test("is checked and fixed in place", () => {
    expect(found(text)).toEqual(["unknown-flag --mem-fraction-statik"]);
    expect(fixed(text)).toEqual(sources(notebook(cell("--mem-fraction-static 0.8"))));
  });

  test("takes the comment that disables a finding", () => {
    const { service, analysis, findings } = open(text, given);
    const comments = service.actionsOf(analysis, findings[0]).filter(({ title }) => /^Disable/.test(title));
    expect(comments.length).toBeGreaterThan(0);
    for (const { edits } of comments) {
      const after = applyEdits(text, edits);
      expect([sources(after)[0].includes("launchlint: disable"), found(after)]).toEqual([true, []]);
    }
  });

  test("has hovers and completion", () => {
    const { text, cursor } = unmark(notebook(cell("--mem-fr‸action-static 0.8")));
    const { service, analysis } = open(text, given);
    const { path } = analysis.document;
    expect(service.hoverAt(analysis, path, cursor)).toBeDefined();
    expect(service.completionAt([analysis], path, cursor).suggestions.map(({ label }) => label)).toContain(
      "--page-size",
    );
  });

  test("cut short anywhere, gives no finding", () => {
    for (let end = 0; end < text.length; end += 7) expect(found(text.slice(0, end))).toEqual([]);
  });
});

test("a comment that a fix adds goes above the ! line", () => {
  const line = (value) => `!${serve} --tp 8 --dp 8 --enable-dp-attention --schedule-conservativeness ${value}`;
  const [after] = fixed(notebook(code(line(3))));
  expect(after.split("\n").map((each) => each.replace(/^# .*/, "#"))).toEqual(["#", line(3.33)]);
});

test("a flag that is removed takes its line, and leaves JSON", () => {
  const cell = (middle) => notebook(code(`!${serve} \\\n${middle}  --port 1`));
  expect(fixed(cell("  --schedule-conservativeness 3.33 \\\n"))).toEqual(sources(cell("")));
});

test("outputs, raw cells, strings and other magics are not read", () => {
  const bad = `${serve} --tp eight`;
  const outputs = [{ output_type: "stream", text: [bad], source: bad }];
  const cells = [
    code("import sglang", { outputs }),
    { cell_type: "raw", source: `!${bad}` },
    code(`%%html\n!${bad}`),
    code(`"""\n!${bad}\n"""`),
  ];
  expect(open(notebook(...cells), given).launches).toEqual([]);
});

test("what IPython fills in is unknown", () => {
  const text = notebook(code(`!${serve} --tp {n_gpus} --port $port {" ".join(extra)} --dp {cfg["dp"]}`));
  expect(found(text)).toEqual([]);
  expect(argvs(notebook(code(`!${serve}\\\n--port 1`)), given)[0].slice(-3)).toEqual(["acme/small", "--port", "1"]);
});

test("the release is the one that every cell installs", () => {
  const releaseWith = (...installs) =>
    open(notebook(code(`!${serve}`), ...installs.map((line) => code(line))), { file: given.file }).launches[0].release;
  expect(releaseWith('%pip install -q "sglang[all]==0.5.8"')).toMatchObject({ version: "0.5.8", exact: true });
  expect(releaseWith("!uv pip install sglang==0.5.8", "!pip install sglang==0.5.9").exact).toBe(false);
  expect(releaseWith("!pip install sglang==0.5.8", "!pip install -U sglang").exact).toBe(false);
});

test("a heading names the scenario of the cells under it", () => {
  const cell = code(`!${serve} --tp 8 --dp 8 --enable-dp-attention`);
  const text = notebook(prose("## Low latency"), cell, prose("## High throughput"), cell);
  expect(found(text)).toEqual(["dp-attention-low-latency --enable-dp-attention"]);
});
