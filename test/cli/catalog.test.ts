import { spawn, spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { Catalog, shipped } from "../../server/src/catalog/catalog";
import { VariableCatalog } from "../../server/src/catalog/variables";
import { parseLocalCatalog } from "../../server/src/project/local-catalog";
import { cliPath, folderWith } from "../support/cli";
import { canStub, hasPython, standIn, withStandIn } from "../support/stand-in";

vi.setConfig({ testTimeout: 60_000 });

const repository = join(__dirname, "../..");
const importing = ["catalog", "import", "--python", "python3"];
let folder: ReturnType<typeof folderWith>;
let cwd: string;

beforeEach(() => {
  folder = folderWith();
  cwd = folder.path();
});

const node = (words, env) => spawnSync(process.execPath, words, { cwd, env: withStandIn(env), encoding: "utf8" });
const run = (words, env = {}) => folder.run(words, { env: withStandIn(env) });
const read = (name) => folder.read(name);
const write = (name, text) => folder.write(name, text);
const imported = () => parseLocalCatalog("", read("sglang-catalog.json"));
const isAlive = (pid) => !/^(Z.*)?$/.test(spawnSync("ps", ["-o", "stat=", "-p", pid]).stdout.toString().trim());

test("catalog list names every shipped release", () => {
  const { releases } = JSON.parse(run(["catalog", "list", "--format", "json"]).stdout);
  expect(releases.map(({ version }) => version)).toEqual(shipped.server.versions);
  expect(run(["catalog", "list"]).stdout).toMatch(/^0\.5\.18 +2026-08-20 +488 flags$/m);
});

test("catalog list says how each release is known", () => {
  const { releases } = JSON.parse(run(["catalog", "list", "--format", "json"]).stdout);
  expect(releases).toContainEqual({
    version: "0.4.9",
    date: "2025-07-05",
    flags: 166,
    knownFrom: "its parser",
    hasRouter: true,
  });
  expect(run(["catalog", "list"]).stdout).toMatch(
    /^0\.5\.23 +2026-11-02 +531 flags +\(known from a table.*; router unknown\)$/m,
  );
});

test.each([
  [[], "Say which SGLang to import"],
  [["--python", "python3", "--exec", "python3"], "cannot be used with"],
  [["--python", "python3", "--timeout", "soon"], "--timeout takes a number"],
  [["--python", "./no-python"], "Cannot run ./no-python: no such file"],
  [["--python", "python3", "--output", "nowhere/x.json"], "Cannot write nowhere/x.json: no such file"],
  [["--python", "python3", "--output", "notes.txt"], "it exists, and is not a catalog"],
  [["--exec", "true"], "must hand standard input to Python"],
  [["--exec", "echo no such image >&2; exit 125"], /\| no such image\n.*status 125/],
  [["--exec", "echo 'launchlint-probe:{\"server\"'"], "arrived damaged"],
])("catalog import %j fails clearly", (words, message) => {
  write("notes.txt", "mine");
  const { status, stdout, stderr } = run(["catalog", "import", ...words]);
  expect(stderr).toMatch(message);
  expect([status, stdout, readdirSync(cwd), read("notes.txt")]).toEqual([2, "", ["notes.txt"], "mine"]);
});

describe.skipIf(!hasPython)("catalog import", () => {
  test("learns the flags, the traits, the router and the variables, through noise", () => {
    write("argparse.py", "raise SystemExit('The working directory was imported from.')");
    const { status, stdout, stderr } = run(importing, { STAND_IN_PASSWORD: "hunter2" });
    expect([status, stderr]).toEqual([0, ""]);
    expect(stdout).toContain("SGLang 0.5.19.dev3+gabc, with 15 server flags, 5 router flags");
    expect(read("sglang-catalog.json")).not.toContain("hunter2");

    const { catalogs, variables } = imported();
    const version = catalogs.server.newest;
    const server = catalogs.server.at(version);
    expect(server.traits).toEqual({
      serve: { positionalModel: true, modelTypeFlag: false, modelOptions: ["--model-path"] },
      config: { mappingAsJson: true, dropsEveryFalse: false },
    });
    expect(Object.fromEntries(server.flags.map((flag) => [flag.name, flag]))).toMatchObject({
      "--model-path": { aliases: ["--model"], type: "str", required: true },
      "--attention-backend": { choices: ["triton", "warp"], openChoices: true },
      "--warp-factor": { type: "float", default: 1.5, help: "How far to warp, up to 100% (default 1.5)." },
      "--warp-sizes": { nargs: "+", hidden: true, noConfigKey: true },
      "--warp": { action: "deprecated_alias", dest: "warp_factor", replacement: ["--warp-factor"] },
      "--impulse": { action: "deprecated_noop", deprecated: true },
      "--sails": { action: "deprecated_error" },
      "--grpc-mode": { deprecated: true, replacement: ["--smg-grpc-mode"] },
    });
    expect(Object.fromEntries(catalogs.router.at(version).flags.map((flag) => [flag.name, flag]))).toMatchObject({
      "--port": { prefixed: [] },
      "--worker-urls": { prefixed: ["--worker-urls"] },
      "--password": { default: null, defaultEnv: "STAND_IN_PASSWORD" },
      "--router-base-port": { launchServerOnly: true },
    });
    expect(Object.fromEntries(variables.names().map((name) => [name, variables.at(name, version)]))).toMatchObject({
      SGLANG_WARP_CORES: { type: "int", default: 2 },
      SGLANG_FORGOTTEN: { unreferenced: true },
      SGLANG_CLOAK: { readAs: ["bool"] },
      SGLANG_KERNEL_LANES: { readAs: ["native"] },
      SGLANG_DEFLECTORS: { renamedTo: "SGLANG_SHIELDS", forwarded: true },
    });
  });

  test("prints a mapping under which check uses the catalog", () => {
    const { stdout } = run(["catalog", "import", "--exec", "echo Welcome; python3 | sed 's/^/0: /'"]);
    write(".launchlint.yaml", stdout.slice(stdout.indexOf("catalogs:")));
    write("serve.sh", "SGLANG_WARP_CORES=4 python3 -m sglang.launch_server --model m --warp-factor 2 --page-size 1\n");
    const { findings } = JSON.parse(run(["check", "serve.sh", "--format", "json"]).stdout);
    expect(findings).toMatchObject([{ rule: "unknown-flag", severity: "error", column: 79 }]);
    expect(run(["catalog", "list"]).stdout).toMatch(/^sglang-catalog.json: SGLang 0.5.19.dev3\+gabc.*every launch$/m);
    const before = read("sglang-catalog.json");
    expect(run(importing).stdout).toContain("already uses it");
    expect(read("sglang-catalog.json")).toBe(before);
  });

  test("takes an unknown type as unchecked text, and says so", () => {
    expect(run(importing, { STAND_IN: "type" }).stderr).toContain("--mesh has the unknown type mesh_shape");
    const { server } = imported().catalogs;
    expect(server.file.flags["--mesh"][0].set).toEqual({ type: "str" });
  });

  test("does without a router and without a version", () => {
    const env = { PYTHONPATH: join(standIn, "python"), STAND_IN_VERSION: "0.0.0.dev0" };
    expect(run(importing, env).stderr).toContain("states no version");
    expect(imported()).toMatchObject({ hasRouter: false, isKnownRelease: false });
    expect(imported().catalogs.server.newest).toMatch(/^0\.\d+\.\d+(\.post\d)?\+unversioned$/);
    expect(run([...importing, "--sglang", "0.5.14"], env).stdout).toContain("SGLang 0.5.14, with");
  });

  test.each([
    [{ STAND_IN: "action" }, "--shuffle uses an argparse action that LaunchLint does not know: Shuffle."],
    [{ STAND_IN: "crash" }, "RuntimeError: no GPU driver. Nothing was written."],
    [{ STAND_IN: "heavy" }, "No module named 'some_gpu_library'"],
  ])("leaves the old catalog whole with %j", (env, message) => {
    write("sglang-catalog.json", '{"formatVersion": 1}');
    const { status, stderr } = run(importing, env);
    expect(stderr).toContain(message);
    expect([status, read("sglang-catalog.json"), readdirSync(cwd).length]).toEqual([2, '{"formatVersion": 1}', 1]);
  });

  test("says so when SGLang is not installed", () => {
    expect(run(["catalog", "import", "--exec", "python3 -I -S"]).stderr).toContain("SGLang is not installed for");
  });

  test("ends what it started at a time-out", () => {
    const { status, stderr } = run(["catalog", "import", "--exec", "python3; true", "--timeout", "5"], {
      STAND_IN: "hang",
    });
    expect(stderr).toContain("no answer within 5 s");
    expect([status, readdirSync(cwd), isAlive(read("pid"))]).toEqual([2, ["pid"], false]);
  });

  test("ends what it started when it is interrupted", async () => {
    const child = spawn(process.execPath, [cliPath, ...importing], { cwd, env: withStandIn({ STAND_IN: "hang" }) });
    const closed = new Promise((resolve) => child.on("close", resolve));
    await vi.waitUntil(() => existsSync(join(cwd, "pid")) && read("pid"), 30_000);
    child.kill("SIGINT");
    expect([await closed, isAlive(read("pid"))]).toEqual([2, false]);
  });
});

describe.skipIf(!canStub)("catalog:add", () => {
  const tool = [join(repository, "node_modules/tsx/dist/cli.mjs"), join(repository, "schemas/tools/add-release.ts")];
  const add = (env) => {
    cpSync(join(repository, "schemas/catalog"), cwd, { recursive: true });
    return node([...tool, "9.0.0", "--source", standIn, "--date", "2030-01-01", "--folder", cwd], env);
  };

  test("adds a release from a checkout, and lists the flags that lack a description", () => {
    const { status, stdout, stderr } = add({ STAND_IN: "heavy" });
    expect([status, stderr]).toEqual([0, ""]);
    expect(stdout).toMatch(/5 new, and lacking a description.*:\n +--impulse\n +--sails\n +--warp\n/);
    expect(read("server.json")).not.toMatch(/"help"|How far/);
    const server = new Catalog(JSON.parse(read("server.json")));
    expect(server.at("9.0.0").find("--grpc-mode").replacement).toEqual(["--smg-grpc-mode"]);
    expect(server.at(shipped.server.newest).flags).toEqual(shipped.server.at(shipped.server.newest).flags);
    expect(new Catalog(JSON.parse(read("router.json"))).releasesWith("--password")).toEqual(["9.0.0"]);
    expect(new VariableCatalog(JSON.parse(read("variables.json"))).releasesReading("SGLANG_CLOAK")).toEqual(["9.0.0"]);
  });

  test("refuses a release that it cannot describe exactly", () => {
    const { status, stderr } = add({ STAND_IN: "type" });
    expect([status, stderr]).toEqual([2, expect.stringContaining("--mesh has the unknown type")]);
    expect(JSON.parse(read("server.json"))).toEqual(shipped.server.file);
  });
});
