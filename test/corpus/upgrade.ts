import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { shipped } from "../../server/src/catalog/catalog";
import { DiskHost } from "../../server/src/host/disk-host";
import { toCorePath } from "../../server/src/host/paths";
import { defaultOptions } from "../../server/src/launch/options";
import { Service } from "../../server/src/service";
import { parallelismOf } from "../../server/src/sglang";

const cli = join(__dirname, "../../dist/cli.js");
const { newest } = shipped.server;

/** Each file as it is judged at a release, or else at its own. */
function statesOf(folder: string, files: readonly string[], forcedRelease?: string) {
  const service = new Service(new DiskHost({ folders: () => [toCorePath(folder)] }), () => ({
    ...defaultOptions,
    forcedRelease,
  }));
  return files.map((file) => {
    const text = readFileSync(join(folder, file), "utf8");
    const { findings, launches } = service.analyze({ path: toCorePath(join(folder, file)), text });
    return {
      text,
      errors: findings.filter(({ severity }) => severity === "error").map(({ rule }) => rule),
      deprecations: findings.filter(({ rule }) => rule === "deprecated-flag").length,
      layouts: launches.map(parallelismOf).map((each) => `${each.gpus()} GPUs in ${each.attentionDp.value} groups`),
    };
  });
}

function upgrade(folder: string): string[] {
  const args = [cli, "upgrade", ".", "--to", newest, "--write", "--assume-upgraded"];
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: folder, stdio: ["ignore", "ignore", "pipe"] });
  return status === 0 || status === 1 ? [] : [`upgrade ended with status ${status}: ${stderr}`];
}

/** Upgrades a copy to the newest release. That may add no error, change no layout and leave nothing for a second run. */
export function upgradeMismatches(folder: string, files: readonly string[]): string[] {
  const copy = mkdtempSync(join(tmpdir(), "launchlint-corpus-"));
  try {
    cpSync(folder, copy, { recursive: true });
    const [before, unmigrated] = [statesOf(folder, files), statesOf(folder, files, newest)];
    const problems = upgrade(copy);
    const after = statesOf(copy, files, newest);
    problems.push(...upgrade(copy));
    let changed = 0;
    for (const [index, file] of files.entries()) {
      const [old, current] = [before[index], after[index]];
      if (readFileSync(join(copy, file), "utf8") !== current.text)
        problems.push(`${file}: a second upgrade changes it`);
      if (current.text === old.text) continue;
      changed++;
      const count = (rules: string[], rule: string) => rules.filter((each) => each === rule).length;
      for (const rule of new Set(current.errors)) {
        if (count(current.errors, rule) > count(old.errors, rule)) problems.push(`${file}: upgrade adds ${rule}`);
      }
      if (String(current.layouts) !== String(old.layouts))
        problems.push(`${file}: upgrade turns ${old.layouts.join(", ")} into ${current.layouts.join(", ")}`);
    }
    if (changed === 0) problems.push("upgrade changed no file, so NO MIGRATION WAS CHECKED.");
    const [was, is] = [unmigrated, after].map((states) => states.reduce((sum, each) => sum + each.deprecations, 0));
    console.log(`upgrade --to ${newest} changes ${changed} files, and takes deprecated-flag from ${was} to ${is}`);
    return problems;
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}
