import { expect, test } from "vitest";
import { shipped } from "../../server/src/catalog/catalog";
import { compareVersions } from "../../server/src/catalog/versions";
import { hoverAt } from "../../server/src/features/hover";
import { Configurations } from "../../server/src/project/configuration";
import { localCatalogText, versionOf } from "../../server/src/project/local-catalog";
import { memoryHost } from "../../server/src/project/memory-host";
import { Service } from "../../server/src/service";

const warpFactor = { options: ["--warp-factor"], dest: "warp_factor", action: "store", type: "int", help: "How far." };

/** A known release as the probe would see it, with more flags. */
function inspectionOf(release, more = [warpFactor]) {
  const flags = [...shipped.server.at(release).flags, ...more];
  const declared = [{ name: "SGLANG_WARP_CORES", type: "int", default: 2 }];
  const variables = { dynamic_prefixes: [], declared, deprecated: [], undeclared: [], mentioned: [] };
  return { version: "0.0.0.dev0", server: { flags }, router: null, variables, gaps: [] };
}

const fork = localCatalogText(inspectionOf("0.5.18"), "0.5.19.dev3+gabc");

function analyze(text, { catalog = fork, mapping = "", file = "serve.sh" } = {}) {
  const host = memoryHost("/project", {
    ".launchlint.yaml": `catalogs:\n  - path: ci/fork.json\n    ${mapping}`,
    "ci/fork.json": catalog,
  });
  const configurations = new Configurations(host);
  const path = `/project/${file}`;
  const analysis = new Service(host, (each) => configurations.optionsFor(each)).analyze({ path, text });
  const found = analysis.findings.map(({ rule, severity }) => `${rule}:${severity}`);
  return { analysis, found, release: analysis.launches[0]?.release, problems: configurations.fileFor(path).problems };
}

const serve = "python3 -m sglang.launch_server --model-path m";

test("a mapped launch has an exact release, with the installation's flags, help and variables", () => {
  const text = `SGLANG_WARP_CORES=many SGLANG_USE_AITER=1 ${serve} --warp-factor 2 --warp-speed 9`;
  const { analysis, found, release } = analyze(text);
  expect(release).toMatchObject({ version: "0.5.19.dev3+gabc", exact: true, evidence: "the catalog ci/fork.json" });
  expect(found).toEqual(["invalid-env:warning", "unknown-env:warning", "unknown-flag:error"]);
  expect(hoverAt(analysis, "/project/serve.sh", text.indexOf("factor")).markdown).toContain("How far");
  expect(hoverAt(analysis, "/project/serve.sh", 3).markdown).toContain("integer");
});

test.each([
  ['images: ["*/sglang:fork-*"]', "registry.example/team/sglang:fork-3", "serve.sh", true],
  ['images: ["*/sglang:fork-*"]', "lmsysorg/sglang:v0.5.9", "serve.sh", false],
  ['images: ["lmsysorg/sglang:v0.5.9"]', "lmsysorg/sglang:v0.5.9", "serve.sh", true],
  ['files: ["fork/"]', "lmsysorg/sglang:v0.5.9", "fork/serve.sh", true],
  ['files: ["fork/"]', "lmsysorg/sglang:v0.5.9", "serve.sh", false],
])("%s covers %s in %s: %s", (mapping, image, file, covered) => {
  const { release } = analyze(`docker run ${image} ${serve}`, { mapping, file });
  expect(release.version).toBe(covered ? "0.5.19.dev3+gabc" : "0.5.9");
});

test("a directive beats the catalog, and a router that was not imported is not taken for known", () => {
  expect(analyze(`# launchlint: sglang=0.5.9\n${serve}`).release.version).toBe("0.5.9");
  expect(analyze("python3 -m sglang_router.launch_router").release.exact).toBe(false);
});

test.each([
  ["0.5.18", [], "error"],
  ["0.5.18", [warpFactor], "warning"],
  ["0.5.19.dev3+gabc", [], "warning"],
])("a refusal at %s with the extra flags %j has the severity %s", (version, more, severity) => {
  const catalog = localCatalogText(inspectionOf("0.5.18", more), version);
  const { analysis } = analyze(`${serve} --tp-size 8 --dp-size 3 --enable-dp-attention`, { catalog });
  expect(analysis.findings.filter(({ category }) => category === "startup")).toMatchObject([{ severity }]);
});

test.each([
  ["not valid JSON", fork.slice(0, 500)],
  ["has format 2, but this LaunchLint reads format 1", '{"formatVersion": 2, "anything": []}'],
  ["not an imported catalog", "null"],
  ["not an imported catalog", JSON.stringify(shipped.server.file)],
  ["is damaged: server/flags/", fork.replace('"type":"int"', '"type":"integer"')],
  ["do not describe one installation", fork.replace('"version":"0.5.19', '"version":"0.5.17')],
  ["cannot be read", null],
])("a bad catalog is a mistake in the configuration: %s", (message, catalog) => {
  const host = memoryHost("/project", {
    ".launchlint.yaml": "catalogs:\n  - path: a.json\n",
    ...(catalog && { "a.json": catalog }),
  });
  const configurations = new Configurations(host);
  expect(configurations.fileFor("/project/x.sh").problems).toMatchObject([
    { message: expect.stringContaining(message), place: { start: 20, end: 26 } },
  ]);
  expect(configurations.optionsFor("/project/x.sh").localCatalog(undefined)).toBeUndefined();
});

test("a build without a version is filed under the release that it is most like", () => {
  expect(versionOf(inspectionOf("0.5.9"))).toEqual({ version: "0.5.9+unversioned", isGuess: true });
});

test("development versions come before what they lead to", () => {
  const ordered = [
    "0.5.18",
    "0.5.18.post1.dev2",
    "0.5.18.post1",
    "0.5.19.dev3+gabc",
    "0.5.19rc0",
    "0.5.19rc1.dev1",
    "0.5.19rc1",
    "0.5.19",
  ];
  expect(ordered.toReversed().sort(compareVersions)).toEqual(ordered);
  expect(compareVersions("0.5.18+dev.fork", "0.5.18")).toBe(0);
});
