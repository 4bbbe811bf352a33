import { execFileSync, spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { Catalog, shipped } from "../../server/src/catalog/catalog";
import { goneModule } from "../../server/src/catalog/modules";
import { VariableCatalog } from "../../server/src/catalog/variables";
import { folderWith } from "../support/cli";
import { canStub, standIn } from "../support/stand-in";

vi.setConfig({ testTimeout: 120_000 });

const repository = join(__dirname, "../..");
const msgspecLayout = `${standIn}-msgspec`;

/** A copy of the catalog, and a clone of the stand-in in the msgspec layout with these tags. */
function cloneWith(...tags: string[]) {
  const folder = folderWith({ "clone/python/sglang/launch_server.py": "" });
  cpSync(join(repository, "schemas/catalog"), folder.path("catalog"), { recursive: true });
  cpSync(standIn, folder.path("clone"), { recursive: true });
  cpSync(join(msgspecLayout, "python"), folder.path("clone/python"), { recursive: true });
  const env = { ...process.env, GIT_COMMITTER_DATE: "2030-01-02T12:00:00Z" };
  const git = (...words) => execFileSync("git", words, { cwd: folder.path("clone"), env, encoding: "utf8" }).trim();
  git("init", "-q");
  git("add", ".");
  git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Release", "--no-gpg-sign");
  for (const tag of tags) git("tag", tag);
  const tool = [join(repository, "node_modules/tsx/dist/cli.mjs"), join(repository, "schemas/tools/sync-releases.ts")];
  const sync = (more = {}, ...words) =>
    spawnSync(process.execPath, [...tool, "clone", "--folder", "catalog", ...words], {
      cwd: folder.path(),
      env: { ...process.env, PYTHONPATH: join(msgspecLayout, "site"), ...more },
      encoding: "utf8",
    });
  return { folder, git, sync, stored: (name) => JSON.parse(folder.read(`catalog/${name}.json`)) };
}

describe.skipIf(!canStub)("catalog:sync", () => {
  test("adds the release tags that the catalog lacks, from the msgspec layout", () => {
    const { git, sync, stored } = cloneWith("v0.3.0", "v0.5.18", "v9.0.0rc1", "v9.0.10", "v9.0.9", "gateway-v1.0.0");
    const { status, stdout, stderr } = sync();
    expect([status, stderr]).toEqual([0, ""]);
    expect(stdout).toMatch(/^To add: 9.0.9, 9.0.10\n/);
    expect(stdout).toMatch(/lacking a description.*:\n +--password\n/);
    expect(stdout).toContain("sglang.bench_serving is gone");

    const server = new Catalog(stored("server"));
    expect(server.file.releases.at(-1)).toEqual({
      version: "9.0.10",
      date: "2030-01-02",
      commit: git("rev-parse", "HEAD"),
    });
    expect(Object.fromEntries(server.at("9.0.9").flags.map((flag) => [flag.name, flag]))).toMatchObject({
      "--attn-dp-size": { type: "int", default: 1 },
      "--attention-backend": { choices: ["triton", "warp"] },
      "--reasoning-parser": { choices: ["auto", "ponder", "muse"] },
      "--enable-dp-attention": { action: "deprecated_store_true", replacement: ["--attn-dp-size"] },
      "--monokernel-backend": { action: "deprecated_store_const", type: "str", choices: ["amd"], const: true },
    });
    expect(goneModule("sglang.bench_serving", "9.0.10", stored("modules"))).toMatchObject({ goneIn: "9.0.9" });
    expect(goneModule("sglang.launch_server", "9.0.10", stored("modules"))).toBeUndefined();
    expect(git("status", "--porcelain")).toBe("");
    expect(sync().stdout).toBe("The catalog has every release of this clone.\n");
  });

  test("replaces a release that was known from a capture, and no other", () => {
    const { git, sync, stored } = cloneWith("v0.5.20");
    expect(sync().status).toBe(0);
    const server = new Catalog(stored("server"));
    expect(server.file.releases).toContainEqual({
      version: "0.5.20",
      date: "2030-01-02",
      commit: git("rev-parse", "HEAD"),
    });
    const { flags } = server.at("0.5.20");
    expect(flags).toHaveLength(8);
    expect(JSON.stringify(flags)).not.toMatch(/uncertain|possibleChoices/);
    for (const other of ["0.5.19", "0.5.21"]) expect(server.at(other).flags).toEqual(shipped.server.at(other).flags);
    expect(new Catalog(stored("router")).newest).toBe("0.5.20");
    const variables = new VariableCatalog(stored("variables"));
    expect(["0.5.20", "0.5.21"].map((each) => variables.reads("SGLANG_USE_ATTN_TP_NGRAM", each))).toEqual([
      false,
      true,
    ]);
  });

  test("only names them with --dry-run", () => {
    const { sync, stored } = cloneWith("v9.0.0");
    expect(sync({}, "--dry-run").stdout).toBe("To add: 9.0.0\n");
    expect(stored("server")).toEqual(shipped.server.file);
  });

  test("does not stub a module that declares flags, and then writes nothing", () => {
    const { sync, stored } = cloneWith("v9.0.0");
    const { status, stdout, stderr } = sync({ STAND_IN: "choices" });
    expect(stderr).toContain("could not be inspected: RuntimeError: no list of backends");
    expect([status, stdout]).toEqual([2, "To add: 9.0.0\n9.0.0 could not be added.\n"]);
    expect(stored("server")).toEqual(shipped.server.file);
  });

  test("says that msgspec is needed", () => {
    const { folder, sync } = cloneWith("v9.0.0");
    folder.write("absent/msgspec.py", "raise ImportError");
    expect(sync({ PYTHONPATH: folder.path("absent") }).stderr).toContain("with msgspec. Install it for");
  });

  test("refuses a clone without tags", () => {
    expect(cloneWith().sync()).toMatchObject({ status: 2, stderr: expect.stringContaining("has no release tags") });
  });
});
