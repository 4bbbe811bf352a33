import { endedModules } from "../../catalog/modules";
import type { LaunchContext } from "../../launch/launch";
import type { Word } from "../../launch/word";
import { isUnknown } from "../../text/source";
import type { ReadContext } from "../context";
import { afterPythonOptions, isPython } from "./entry-points";

/** The name in `python -m NAME`, if it is a module that some release of SGLang has dropped. */
export function endedModuleIn(words: readonly Word[]): Word | undefined {
  const [program] = words;
  if (!program || !(isPython(program) || isUnknown(program))) return undefined;
  const at = afterPythonOptions(words, 0);
  const name = words[at]?.text === "-m" ? words[at + 1] : undefined;
  return name && endedModules().includes(name.text) ? name : undefined;
}

export function observeModule(name: Word, { release, unfollowed }: LaunchContext, { reading }: ReadContext): void {
  reading.observations.push({ kind: "module-run", name, release, isCertain: !unfollowed });
}
