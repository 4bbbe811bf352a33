import type { BoundLaunch } from "../../launch/bound-launch";
import type { Variable } from "../../launch/launch";
import { matchesAny } from "../../launch/options";
import { type FileSource, isUnknown, type Source } from "../../text/source";

/** SGLang's variables that the file gives a server, less those that configuration claims for a fork. */
export function writtenVariables(launch: BoundLaunch): readonly Variable[] {
  return launch.derived(findWritten);
}

function findWritten(launch: BoundLaunch): Variable[] {
  // A router's version need not be the release's, and it inherits what a script exports for its servers.
  if (launch.program === "router") return [];
  return launch
    .variables()
    .filter(({ name }) => /^SGL(?:ANG)?_\w+$/.test(name.text) && !isUnknown(name) && name.addedBy !== "launcher")
    .filter(({ name }) => !matchesAny(name.text, launch.options.extraVariables));
}

/** Whether the file that sets a variable, or the one with the launch, also uses it: `$X`, `$(X)`, `environ["X"]`. */
export function isUsedByFile(launch: BoundLaunch, variable: Variable): boolean {
  const isUser = (file: FileSource): boolean => namesUsedIn(file).has(variable.name.text);
  return filesOf([variable.name]).some(isUser) || launch.derived(filesWithWords).some(isUser);
}

function filesWithWords({ written }: BoundLaunch): FileSource[] {
  return filesOf(written.words);
}

function filesOf(texts: readonly Source[]): FileSource[] {
  const files: FileSource[] = [];
  const seen = new Set<Source>();
  const reach = (source: Source | undefined): void => {
    if (source && !seen.has(source)) {
      seen.add(source);
      enter(source);
    }
  };
  const enter = (source: Source): void => {
    if ("file" in source) files.push(source);
    else {
      for (const { origin, usedAt } of source.fragments) {
        reach(origin?.source);
        reach(usedAt?.source);
      }
    }
  };
  for (const text of texts) enter(text);
  return files;
}

// `X=${X:-1}` and `-e X=$X` only hand the variable on. The files are in any language, so this errs towards silence.
const handedOn = /\b(SGL\w+)(?:=|: +)["']?\$\{?\1\b|: +"?\$\{SGL\w+:?=/;
const used = /(?:\$[{(]{0,2}[#!]?|(?:environ(?:\.get\(|\[)|getenv\()\\?["']|printenv )(SGL\w+)/;
const reference = new RegExp(`${handedOn.source}|${used.source}`, "g");
const namesByFile = new WeakMap<FileSource, ReadonlySet<string>>();

function namesUsedIn(file: FileSource): ReadonlySet<string> {
  let names = namesByFile.get(file);
  if (!names) {
    names = new Set([...file.text.matchAll(reference)].flatMap((match) => match[2] ?? []));
    namesByFile.set(file, names);
  }
  return names;
}

/** Read by programs that share a server's environment: the router, and srt-slurm's benchmark client. */
export const readByOthers: ReadonlySet<string> = new Set([
  "SGLANG_LOG_MS",
  "SGLANG_MCP_CONFIG",
  "SGLANG_ENABLE_THINKING",
  "SGLANG_REASONING_EFFORT",
]);
