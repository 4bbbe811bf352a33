import { describe, expect, test } from "vitest";
import { argvs, check, open, previews } from "../support/project";

const file = "README.md";
const serve = "sglang serve --model-path acme/small";
const fence = (tag, code) => `\`\`\`${tag}\n${code}\n\`\`\`\n`;
const indent = (text, margin) => text.replace(/^(?=.)/gm, margin);

describe("fences", () => {
  const code = `${serve} \\\n  --tp 2`;
  test.each([
    ["a title after the tag", fence("bash Command", code)],
    ["no tag", fence("", code)],
    ["tildes", `~~~shell\n${code}\n~~~\n`],
    ["a list", `- Run:\n${indent(fence("sh", code), "  ")}`],
    ["the first line of an item", `1. ${indent(fence("sh", code), "   ").trimStart()}`],
    ["a block quote", indent(fence("sh", code), "> ")],
    ["a component", `<Tabs>\n  <Tab title="A">\n${indent(fence("bash", code), "\t\t")}  </Tab>\n</Tabs>\n`],
    ["a longer fence", `\`\`\`\`markdown\n${fence("bash", code)}\`\`\`\`\n`],
    ["a MyST directive", `\`\`\`\`{note}\n${fence("{code-block} bash", code)}\`\`\`\`\n`],
    ["a transcript", fence("console", `$ ${code.replace("\n", "\n> ")}\nsglang serve is up, isn't it\n$ ls`)],
    ["an unclosed fence", `\`\`\`bash\n${code}`],
    ["CRLF", fence("bash", code).replaceAll("\n", "\r\n")],
  ])("%s", (_, text) => {
    expect(argvs(text, { file })).toEqual([["--model-path", "acme/small", "--tp", "2"]]);
    expect(open(text, { file }).findings).toEqual([]);
  });

  test.each([
    ["prose", `Run \`${serve} --tp_size 2\` first.\n`],
    ["another language", fence("go", `${serve} --tp_size 2`)],
    ["a commented-out fence", `<!--\n${fence("bash", `${serve} --tp_size 2`)}-->\n`],
    ["placeholders", fence("bash", "sglang serve --model-path <model path> --tp <N> --port {{ port }} ...")],
    ["capitals as placeholders", fence("bash", "sglang serve --model-path MODEL --tp N --port=YOUR_PORT")],
    ["options in brackets", fence("bash", `${serve} [--tp 2] [other options] --schedule-policy [lpm|fcfs]`)],
    ["a name in brackets", fence("bash", `${serve} --port [server_port]`)],
    ["a plugin's runtime", fence("bash", "sglang serve --model-type my_runtime --config pipeline.yaml")],
    ["a benchmark's own flags", fence("bash", "python bench_engines.py --sglang-api python")],
    ["diffusion", fence("bash", "sglang serve --model-path acme/video --num-gpus 2 --ulysses-degree 2")],
  ])("silent on %s", (_, text) => {
    check(text, { file, findings: [] });
  });
});

test("a diffusion language model is a launch", () => {
  expect(argvs(fence("bash", "sglang serve acme/diffusion-8b --dllm-algorithm X"), { file })).toHaveLength(1);
});

test("headings and tabs name a launch, the nearest first", () => {
  const text = `# Model\n## Old\n## Serving\n<Tab title="Gone">\n</Tab>\n<Tab title="Fast">\n${fence("bash Decode", serve)}</Tab>\n`;
  const { names } = open(text, { file: "a.mdx" }).launches[0].written;
  expect(names.map(({ text }) => text)).toEqual(["Decode", "Fast", "Serving", "Model", "a.mdx"]);
});

test("a directive covers the fence below it, and a leading release covers the page", () => {
  const bad = fence("bash", `${serve} --tp_size 2`);
  const text = `<!-- launchlint: sglang=0.5.12 -->\n<!-- launchlint: disable=unknown-flag -->\n${bad}${bad.replace("--tp_size", "«$&»")}`;
  const { launches } = check(text, { file, findings: ["unknown-flag"] });
  expect(launches.map(({ release }) => release.version)).toEqual(["0.5.12", "0.5.12"]);
});

test.each(['pip install "sglang[all]==0.5.12"', "docker run -it lmsysorg/sglang:v0.5.12 bash"])(
  "%s hints at the release of later fences",
  (setup) => {
    const [{ release }] = previews(`${fence("bash", setup)}## Serve\n${fence("bash", serve)}`, { file });
    expect(release).toMatchObject({ version: "0.5.12", exact: false });
  },
);

test("launches of different fences are no deployment", () => {
  const [first, second] = open(fence("bash", serve).repeat(2), { file }).launches;
  expect(first.written.group).not.toBe(second.written.group);
});

describe.each([
  ["LF", "\n"],
  ["CRLF", "\r\n"],
])("fixes land in shell in YAML in Markdown, with %s", (_, lineEnd) => {
  const page = (margin, ...flags) => {
    const script = [serve, ...flags].join(" \\\n  ");
    const yaml = `command: [bash, -c]\nargs:\n  - |\n${indent(script, "    ")}`;
    return `Intro\n\n${indent(fence("yaml", yaml), margin)}`.replaceAll("\n", lineEnd);
  };
  const given = { file, release: "0.5.18" };

  test.each(["", "   ", "> "])("a rename, behind the margin %j", (margin) => {
    const fixed = page(margin, "--tp-size 2", "--port 80");
    check(page(margin, "«--tp_size» 2", "--port 80"), { ...given, findings: ["unknown-flag"], fixed });
  });

  test.each(["", "   ", "> "])("removals, behind the margin %j", (margin) => {
    check(page(margin, "«--num-prompts» 2", "--port 80", "«--request-rate» 4"), {
      ...given,
      findings: ["unknown-flag", "unknown-flag"],
      fixed: page(margin, "--port 80"),
    });
  });

  test.each(["   ", "> "])("a new line gets the margin %j", (margin) => {
    const flags = ["--tp 8 --dp 8 --enable-dp-attention", "--schedule-conservativeness 3", "--port 80"];
    const { service, analysis } = open(page(margin, ...flags), given);
    const fixed = service.fixAll(analysis, (_, { rule }) => rule === "rounded-conservativeness").analysis;
    const lines = fixed.document.text.split(lineEnd);
    expect(lines.find((line) => line.includes("#"))).toMatch(new RegExp(`^${margin} {4}.*#`));
    expect(lines.filter((line) => /[\r\n]/.test(line))).toEqual([]);
    expect(fixed.launches[0].words.map(({ text }) => text).slice(-3)).toEqual(["3.33", "--port", "80"]);
  });
});
