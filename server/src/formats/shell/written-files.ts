import type { Decision } from "../../branches/decisions";
import type { LaunchContext } from "../../launch/launch";
import { locate, type MappedText } from "../../text/source";
import type { ReadContext } from "../context";
import type { Language } from "../index";
import { readNamesOnly } from "../nested";
import { conditionsAfter, sharedWith } from "./conditions";
import type { Run } from "./runs";
import type { Surroundings } from "./surroundings";

interface Version {
  readonly language: Language;
  readonly text: MappedText;
  /** A later command changes it, so its words are not yet those that run. */
  readonly isDraft: boolean;
  readonly unfollowed: Run["unfollowed"];
  /** What all the paths that write it have in common. */
  decisions: readonly Decision[];
}

/** Reads each version of the scripts and manifests that a script writes, as if they were then run. */
export function readWrittenFiles(
  runs: readonly Run[],
  around: Surroundings,
  outer: LaunchContext,
  context: ReadContext,
): void {
  const versions = new Map<string, Version[]>();
  for (const { effect, decided, invocation, unfollowed } of runs) {
    if (effect.kind !== "write" || !effect.text || !invocation.mentionsLaunch) continue;
    const { name, text } = effect;
    const language = languageOf(name, text.text);
    if (!language) continue;
    const alike = versions.get(text.text) ?? [];
    const same = alike.find((other) => isWrittenAlike(other.text, text));
    if (same) same.decisions = sharedWith(decided, same.decisions);
    else
      versions.set(text.text, [
        ...alike,
        { language, text, unfollowed, isDraft: around.editsLater(name, invocation), decisions: decided.decisions },
      ]);
  }
  for (const { language, text, decisions, isDraft, unfollowed } of [...versions.values()].flat()) {
    const conditions = conditionsAfter(outer, decisions);
    const launchContext = language === "shell" ? { ...outer, group: undefined } : { names: outer.names };
    const read = (): void =>
      context.read(language, text, {
        ...launchContext,
        conditions,
        unfollowed: unfollowed ?? outer.unfollowed,
        hasEmptyExpansion: true,
      });
    if (isDraft) readNamesOnly(context, read);
    else read();
  }
}

/** A heredoc that is sent to a file is mere text, unless it says what it is. */
function languageOf(name: string, text: string): Language | undefined {
  if (/\.(?:sh|sbatch|slurm)$/.test(name) || /^#![^\n]*sh\b/.test(text)) return "shell";
  return /\.ya?ml$/.test(name) && /^(?:apiVersion|services):/m.test(text) ? "yaml" : undefined;
}

function isWrittenAlike(a: MappedText, b: MappedText): boolean {
  if (a.fragments.length !== b.fragments.length) return false;
  return a.fragments.every((mine, index) => {
    const theirs = b.fragments[index];
    if (mine === theirs) return true;
    const [here, there] = [mine.origin, theirs?.origin].map((origin) => origin && locate(origin)?.start);
    return here === there && mine.doubt === theirs?.doubt;
  });
}
