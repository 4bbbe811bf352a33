import { describe, expect, test } from "vitest";
import { chart, resource, template, values } from "../support/forms";
import { argvs, check, open, root, unmark } from "../support/project";

const [valuesFile, templateFile] = ["values.yaml", "templates/server.yaml"];

function opened(changed, file = valuesFile) {
  const beside = { ...chart, ...changed };
  return open(beside[file], { file, beside });
}

const shown = ({ analysis, findings }) =>
  findings.map(({ rule, severity, place }) => {
    const text = analysis.files.get(place.file).text.slice(place.start, place.end);
    return `${place.file.slice(root.length + 1)} ${severity} ${rule} ${text}`;
  });

function fixed(changed) {
  const { service, analysis } = opened(changed);
  return Object.fromEntries(
    [...service.fixAll(analysis, () => true).texts].map(([file, text]) => [file.slice(root.length + 1), text]),
  );
}

describe.each([valuesFile, templateFile])("from %s", (file) => {
  test("a chart gives the words that `helm template` prints", () => {
    expect(argvs(chart[file], { file, beside: chart }).map((argv) => argv.join(" "))).toEqual([
      "--model-path=acme/small --mem-fraction-static=0.9 --host=0.0.0.0 --enable-metrics --tp-size=2 --cuda-graph-max-bs 64 --schedule-policy lpm",
    ]);
    expect(shown(opened({}, file))).toEqual([]);
  });

  test("values give warnings, and the template's own text errors, also in a branch that is off", () => {
    const changed = {
      [valuesFile]: values.replace("metrics", "metrcs").replace("lpm", "lpn"),
      [templateFile]: template.replace("--enable-lora", "--enable-loar"),
    };
    expect(shown(opened(changed, file))).toEqual([
      "templates/server.yaml error unknown-flag --enable-loar",
      "values.yaml warning unknown-flag enable-metrcs",
      "values.yaml warning invalid-value lpn",
    ]);
    expect(fixed(changed)).toEqual({ [valuesFile]: values, [templateFile]: template });
  });

  test("an upgrade moves the tag with the flags", () => {
    const { service, analysis } = opened({}, file);
    const { texts } = service.planUpgrade(analysis, { version: "0.5.18", assumeUpgraded: false });
    expect([...texts]).toEqual([
      [`${root}/values.yaml`, values.replace("0.5.9", "0.5.18").replace("max-bs", "max-bs-decode")],
    ]);
  });

  test.each([
    { "templates/job.yaml": 'image: {{ include "image" . }}\n' },
    { "templates/job.yaml": "tag: {{ .Values.image.tag }}\n" },
    { "values-old.yaml": "image:\n  tag: v0.5.6\n" },
    { "values-big.yaml": "extraArgs: [--enable-ep-moe]\n" },
  ])("an upgrade leaves all alone beside %j", (changed) => {
    const { service, analysis } = opened(changed, file);
    const plan = service.planUpgrade(analysis, { version: "0.5.18", assumeUpgraded: false });
    expect([plan.texts.size, plan.obstacles.length > 0]).toEqual([0, true]);
  });
});

test.each([
  "{{ toYaml .Values.more }}",
  "{{ range .Values.more }}{{ . }}{{ end }}",
  "{{ if .Values.off }}{{ toJson .Values }}{{ end }}",
])("a value that %s reads too is not edited", (other) => {
  const changed = { [valuesFile]: values.replace("lpm", "lpn"), "templates/other.yaml": `data: ${other}\n` };
  expect([shown(opened(changed)).length, fixed(changed)]).toEqual([1, {}]);
});

test("a flag of the template is not removed for what these values happen to hold", () => {
  const changed = { [valuesFile]: values.replace('"lpm"', '"lpm", "--host=0.0.0.0"') };
  expect(shown(opened(changed)).join()).toContain("duplicate-flag");
  expect(fixed(changed)[templateFile]).toBeUndefined();
});

test("a number is quoted in the template, since Helm drops the quotes of the values", () => {
  const withPort = (item) =>
    template.replace("- --host=0.0.0.0", `- --host=0.0.0.0\n            - --port\n            - ${item}`);
  const changed = { [valuesFile]: `${values}port: 8000\n`, [templateFile]: withPort("{{ .Values.port }}") };
  expect(fixed(changed)).toEqual({ [templateFile]: withPort('"{{ .Values.port }}"') });
});

test("Helm prints a million with an exponent", () => {
  const { findings } = opened({ [valuesFile]: values.replace("tp-size: 2", "context-length: 1048576") });
  expect(findings.map(({ message }) => message)).toEqual([expect.stringMatching(/1\.048576e\+06.*in quotes/)]);
});

test("another values file is laid over values.yaml", () => {
  const changed = { "values-big.yaml": "flags:\n  dp-size: 3\n  enable-dp-attention: true\n" };
  expect(shown(opened(changed, "values-big.yaml")).join()).toContain("dp-attention-tp-not-multiple-of-dp");
});

test.each([
  ["an empty model", { [valuesFile]: values.replace("acme/small", '""') }],
  ["an unknown function", { [templateFile]: template.replace(".Values.share", "(.Values.share | upper)") }],
  ["an unknown test", { [templateFile]: template.replace(".Values.lora.enabled", ".Capabilities.Lora") }],
  [
    "a directive",
    { [valuesFile]: values.replace('more: ["', '# launchlint: disable=unknown-flag\nmore: ["--nonesuch", "') },
  ],
])("%s gives no finding", (_, changed) => {
  expect(shown(opened(changed))).toEqual([]);
});

test("a template that is cut off anywhere among its actions gives no problem", () => {
  for (const { index } of template.slice(template.indexOf("--host")).matchAll(/\{\{|\}\}/g)) {
    const text = template.slice(0, template.indexOf("--host") + index + 2).replace(/- "?--\{\{.*$|- \{\{.*$/, "");
    expect(
      shown(opened({ [templateFile]: text }, templateFile)).filter((each) => / (?:error|warning) /.test(each)),
    ).toEqual([]);
  }
});

test("a directive at the top of the values sets the release", () => {
  const { launches, findings } = opened({ [valuesFile]: `# launchlint: sglang=0.5.10\n${values}` });
  expect([launches[0].release.version, findings]).toEqual(["0.5.10", []]);
});

test("the values have hovers and completion", () => {
  const { text, cursor } = unmark(values.replace("--cuda-graph", "--cuda-‸graph"));
  const { service, analysis } = opened({ [valuesFile]: text });
  const { path } = analysis.document;
  expect(JSON.stringify(service.hoverAt(analysis, path, cursor))).toContain("--cuda-graph-max-bs");
  expect(JSON.stringify(service.completionAt([analysis], path, cursor))).toContain("--cuda-graph-bs");
});

describe("an operator's resource", () => {
  const file = "service.yaml";

  test("has the flags that it lists checked and fixed", () => {
    const marked = `${resource}    - «--enable-metrcs»\n`;
    check(marked, {
      file,
      release: "0.5.18",
      findings: ["unknown-flag:error"],
      fixed: `${resource}    - --enable-metrics\n`,
    });
  });

  test.each([
    resource.replace("runtime: sglang", "runtime: vllm # not sglang"),
    resource.replace("  extraArgs:", "  router:\n   extraArgs:"),
  ])("is left alone where the flags are another program's", (text) => {
    expect(argvs(text.replace("chunked-prefill-size", "max-model-len"), { file })).toEqual([]);
  });
});

test.each([
  ['{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}', /200 levels/],
  [`${"{{ range $.Values.more }}".repeat(40)}${"{{ end }}".repeat(40)}`, /too many steps/],
  [`{{ $a := "x" }}${'{{ $a = printf "%s%s" $a $a }}'.repeat(60)}`, /too many steps/],
  [`{{ ${"(".repeat(5000)} }}`, /200 levels/],
])("a template that would never end is refused", (start, message) => {
  expect(opened({ [templateFile]: start + template }).findings).toMatchObject([
    { rule: "limit-exceeded", message: expect.stringMatching(message) },
  ]);
});

test("values that are not valid YAML do not pass in silence", () => {
  const rules = (text) => opened({ [valuesFile]: text }).findings.map(({ rule }) => rule);
  expect(rules(chart[valuesFile])).not.toContain("unread-launch");
  expect(rules(`${chart[valuesFile]}more:\n\tkey: 1\n`)).toContain("unread-launch");
});
