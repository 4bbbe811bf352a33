import type { BoundLaunch } from "../../launch/bound-launch";
import type { Variable } from "../../launch/launch";
import { matchesAny } from "../../launch/options";
import { memoized } from "../../text/cached";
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
  const reached = new Set<Source | undefined>(texts);
  for (const source of reached) {
    if (!source || "file" in source) continue;
    for (const { origin, usedAt } of source.fragments) reached.add(origin?.source).add(usedAt?.source);
  }
  return [...reached].filter((source) => source !== undefined && "file" in source);
}

// `X=${X:-1}` and `-e X=$X` only hand the variable on. The files are in any language, so this errs towards silence.
const handedOn = /\b(SGL\w+)(?:=|: +)["']?\$\{?\1\b|: +"?\$\{SGL\w+:?=/;
const used = /(?:\$[{(]{0,2}[#!]?|(?:environ(?:\.get\(|\[)|getenv\()\\?["']|printenv )(SGL\w+)/;
const reference = new RegExp(`${handedOn.source}|${used.source}`, "g");

const namesUsedIn = memoized(
  (file: FileSource): ReadonlySet<string> =>
    new Set([...file.text.matchAll(reference)].flatMap((match) => match[2] ?? [])),
);

/** Read by programs that share a server's environment: the router, and srt-slurm's benchmark client. */
export const readByOthers: ReadonlySet<string> = new Set([
  "SGLANG_LOG_MS",
  "SGLANG_MCP_CONFIG",
  "SGLANG_ENABLE_THINKING",
  "SGLANG_REASONING_EFFORT",
]);
