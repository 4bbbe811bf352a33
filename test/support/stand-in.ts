import { spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";

/** A checkout of a small imitation of SGLang and its router. */
export const standIn = join(__dirname, "../data/stand-in");

export const hasPython = spawnSync("python3", ["--version"]).status === 0;
if (!hasPython) console.warn("python3 is missing, so the tests of the probe are skipped.");

/** An environment in which the stand-in is the installed SGLang. */
export function withStandIn(more: Record<string, string> = {}) {
  const PYTHONPATH = [join(standIn, "python"), join(standIn, "sgl-router")].join(delimiter);
  return { ...process.env, PYTHONPATH, PYTHONDONTWRITEBYTECODE: "1", ...more };
}

/** stub_imports.py needs Python 3.10. */
export const canStub = hasPython && spawnSync("python3", ["-c", "import sys; sys.stdlib_module_names"]).status === 0;
