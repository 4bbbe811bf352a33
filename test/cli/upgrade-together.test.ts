import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { folderWith, serve } from "../support/cli";

const user = (release: string) => `# launchlint: sglang=${release}\nsource ./flags.sh\n${serve} $FLAGS\n`;
const files = { "flags.sh": 'FLAGS="--cuda-graph-max-bs 8"\n', "a.sh": user("0.5.9"), "b.sh": user("0.5.9") };
const upgrade = (path: string) => ["upgrade", path, "--to", "0.5.18", "--write"];
const texts = ({ read }) => Object.fromEntries(Object.keys(files).map((name) => [name, read(name)]));

test("a sourced file changes only along with all of its users", () => {
  const folder = folderWith(files);
  expect(folder.run(upgrade("a.sh")).stdout).toContain("b.sh, which is not among the given files");
  expect(texts(folder)).toEqual(files);
  expect(folder.run(upgrade(".")).status).toBe(0);
  const flags = 'FLAGS="--cuda-graph-max-bs-decode 8"\n';
  expect(texts(folder)).toEqual({ "flags.sh": flags, "a.sh": user("0.5.18"), "b.sh": user("0.5.18") });
});

// Root writes to read-only files.
test.skipIf(process.getuid?.() === 0).each(["flags.sh", "b.sh"])("nothing changes if %s is read-only", (name) => {
  const folder = folderWith(files);
  chmodSync(folder.path(name), 0o444);
  const { status, stdout, stderr } = folder.run(upgrade("."));
  expect(texts(folder)).toEqual(files);
  expect(stderr).toContain(`Cannot write ${name}`);
  expect(stdout).toContain("0 migrated");
  expect(status).toBe(2);
});
