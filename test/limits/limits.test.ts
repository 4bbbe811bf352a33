import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Doubts } from "../../server/src/launch/doubts";
import { allRules } from "../../server/src/rules/registry";
import { runRules } from "../../server/src/rules/run-rules";
import { broken, folderWith, serve } from "../support/cli";
import { open } from "../support/project";
import { limitCases } from "./cases";

test.each(Object.entries(limitCases).filter(([, { heavy }]) => !heavy))("%s", (_, { file, text, outcome }) => {
  const { stdout, stderr, status } = folderWith({ [file]: text() }).run(["check", file]);
  expect((stdout + stderr).slice(0, 100_000)).toMatch(outcome);
  expect(stdout).not.toContain("internal-error");
  expect([0, 1]).toContain(status);
});

describe("a fault costs nothing else", () => {
  test("in one rule", () => {
    const { analysis } = open(broken);
    const faulty = { ...allRules[0], id: "faulty", checkFile: () => JSON.parse("{") };
    const subject = { ...analysis, file: analysis.document.path, doubts: new Doubts() };
    expect(runRules(subject, [faulty, ...allRules]).findings).toMatchObject([
      { rule: "internal-error", severity: "warning", message: expect.stringContaining("The rule faulty failed") },
      { rule: "invalid-value" },
    ]);
  });

  test("in one file", () => {
    const binary = Buffer.from(`${broken}\0\xff\xfe`, "latin1");
    const { run, path } = folderWith({ "binary.sh": binary, "deep.sh": "(".repeat(300) + broken, "serve.sh": broken });
    symlinkSync("loop.sh", path("loop.sh"));
    const { stdout, stderr, status } = run([
      "check",
      "--format",
      "json",
      "binary.sh",
      "deep.sh",
      "loop.sh",
      "/dev/zero",
      "serve.sh",
    ]);
    expect(JSON.parse(stdout).findings.map(({ rule }) => rule)).toEqual(["limit-exceeded", "invalid-value"]);
    for (const reason of [
      "binary.sh: it has a NUL byte",
      "loop.sh: its symbolic links form a loop",
      "zero: it is a device",
    ]) {
      expect(stderr).toContain(reason);
    }
    expect(status).toBe(2);
  });
});

describe("other files", () => {
  function workspace() {
    const secrets = { "flags.sh": "FLAGS='--host secret'\n", "server.yaml": "tp-size: secret\n" };
    const files = Object.entries(secrets).flatMap(([name, text]) =>
      ["out", "in/own", "in-too"].map((folder) => [`${folder}/${name}`, text]),
    );
    const folder = folderWith({ ...Object.fromEntries(files), "in/.launchlint.yaml": "{}\n" });
    symlinkSync("../out", folder.path("in/door"));
    for (const name of Object.keys(secrets)) {
      folder.write("in/links/.keep", "");
      symlinkSync(`../../out/${name}`, folder.path(`in/links/${name}`));
    }
    return folder;
  }

  test("are read inside the workspace, and never outside it", () => {
    const { write, run, path } = workspace();
    const folders = ["own", "../out", "own/../../out", "../in-too", path("out"), "door", "door/../out", "links"];
    for (const [index, folder] of folders.entries()) {
      write(`in/source-${index}.sh`, `source ${folder}/flags.sh\n${serve} --tp "\${FLAGS#* }"\n`);
      write(`in/config-${index}.sh`, `${serve} --config ${folder}/server.yaml\n`);
    }
    const hasRead = (name: string) => run(["check", `in/${name}.sh`]).stdout.includes("secret");
    expect(["source-0", "config-0"].map(hasRead)).toEqual([true, true]);
    const others = folders.slice(1).flatMap((_, index) => [`in/source-${index + 1}.sh`, `in/config-${index + 1}.sh`]);
    for (const command of ["check", "preview"]) expect(run([command, ...others]).stdout).not.toContain("secret");
  });

  test("cannot stall a check as a pipe, a device, a loop of links or a cycle", () => {
    const sources = ["pipe.yaml", "/dev/zero", "loop", "b.sh"].map((name) => `source ${name}\n`).join("");
    const { findings, path } = folderWith({
      "a.sh": `${sources}${serve} --config pipe.yaml --tp eight\n`,
      "b.sh": "source a.sh\n",
    });
    execFileSync("mkfifo", [path("pipe.yaml")]);
    symlinkSync("loop", path("loop"));
    expect(findings(["a.sh"])).toMatchObject([{ rule: "invalid-value" }]);
  });
});
