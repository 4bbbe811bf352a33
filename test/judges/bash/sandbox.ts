import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** A small project, by relative path. Bash runs each file whose name starts with `run`. */
export type Project = Readonly<Record<string, string>>;

/** One start of a stub program. */
export interface Call {
  readonly argv: string[];
  readonly env: Record<string, string>;
}

/** Variables that the stubs report. */
export const watched = [
  "SGL_ENABLE_JIT_DEEPGEMM",
  "SGLANG_ENABLE_JIT_DEEPGEMM",
  "SGLANG_ENABLE_FLASHINFER_GEMM",
  "NCCL_DEBUG",
];

const record = (name: string) =>
  `printf '%s\\37' ${watched.map((each) => `"\${${each}-}"`).join(" ")} ${name} "$@" >&3; printf '\\36' >&3`;

const stubs = {
  python3: record("python3"),
  docker: record("docker"),
  client: `${record("client")}; [ -z "\${DOWN-}" ]`,
  vllm: record("vllm"),
  // Programs whose status nobody can foretell from the script.
  "has-gpu": '[ -n "${GPU-}" ]',
  "is-even": 'case "${1-}" in 2|4|8) ;; *) false ;; esac',
};

/** Projects on disk, each in a folder named by its index, with stubs for the programs that they start. */
export class Sandbox {
  private readonly root = realpathSync(mkdtempSync(join(tmpdir(), "launchlint-bash-")));

  constructor(
    private readonly projects: readonly Project[],
    private readonly cli: string,
  ) {
    for (const [name, body] of Object.entries(stubs)) this.write(`.stubs/${name}`, `#!/bin/sh\n${body}\n`);
    this.restore();
  }

  restore(): void {
    for (const [index, project] of this.projects.entries()) {
      for (const [name, text] of Object.entries(project)) this.write(`${index}/${name}`, text);
    }
  }

  remove(): void {
    rmSync(this.root, { recursive: true, force: true });
  }

  /** A project as it is on disk. */
  read(index: number): Project {
    const names = Object.keys(this.projects[index]);
    return Object.fromEntries(names.map((name) => [name, readFileSync(join(this.root, `${index}/${name}`), "utf8")]));
  }

  /** Runs the built command on all projects. */
  launchlint(...args: string[]): string {
    const options = { cwd: this.root, encoding: "utf8", maxBuffer: 2 ** 30 } as const;
    const { status, stdout, stderr } = spawnSync(process.execPath, [this.cli, ...args], options);
    if (status !== 0 && status !== 1) throw new Error(`launchlint ${args.join(" ")} gave ${status}: ${stderr}`);
    return stdout;
  }

  /** For each of some projects, the calls of each run. `callers` are commands that set variables and arguments. */
  run(indices: readonly number[], callers: readonly string[]): Call[][][] {
    // As functions, the stubs cost no process. Wrappers and other shells find the files.
    const functions = Object.entries(stubs).map(([name, body]) => `${name}() { ${body}; }`);
    const runs = indices.map((index) => {
      const scripts = Object.keys(this.projects[index]).filter((name) => name.startsWith("run"));
      const each = scripts.flatMap((script) => callers.map((caller) => `(${caller}; . ./${script}; wait)`));
      return `cd ${this.root}/${index}\n${each.join("; printf '\\35' >&3\n")}; printf '\\34' >&3`;
    });
    this.write(".stubs/all", [...functions, ...runs, ""].join("\n"));
    const { output, error } = spawnSync("bash", ["--norc", join(this.root, ".stubs/all")], {
      encoding: "utf8",
      env: { PATH: `${join(this.root, ".stubs")}:${process.env.PATH}`, HOME: this.root },
      stdio: ["ignore", "ignore", "ignore", "pipe"],
      maxBuffer: 2 ** 30,
    });
    if (error) throw error;
    const projects = String(output[3]).split("\x1c").slice(0, -1);
    if (projects.length !== indices.length) throw new Error("Bash did not run every project.");
    return projects.map((project) => project.split("\x1d").map((run) => run.split("\x1e").slice(0, -1).map(callOf)));
  }

  private write(name: string, text: string): void {
    const path = join(this.root, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode: 0o755 });
  }
}

function callOf(record: string): Call {
  const fields = record.split("\x1f").slice(0, -1);
  const env = watched.flatMap((name, index) => (fields[index] ? [[name, fields[index]]] : []));
  return { argv: fields.slice(watched.length), env: Object.fromEntries(env) };
}

export interface Verdict {
  readonly failures: string[];
  /** What was tried, which shows that the property had something to judge. */
  readonly counts: Record<string, number>;
}

export function shown(project: Project): string {
  return Object.entries(project)
    .map(([name, text]) => `--- ${name}\n${text}`)
    .join("");
}
