import { candidatePaths } from "../../syntax/shell/includes";
import type { FileSource } from "../../text/source";
import type { Workspace } from "../context";
import { launchMarks } from "../nested";

/** Whether a script that never names SGLang sources one that starts it. This is a glance: the script is not parsed. */
export function sourcesLaunch({ file, text }: FileSource, workspace: () => Workspace): boolean {
  const lines = [...text.matchAll(/^[ \t]*(?:source|\.)[ \t]+([^\n#;&|]+)/gm)];
  return lines.some(([, words = ""]) => {
    // What follows the last expansion, as in `"$(dirname "$0")/lib.sh"`.
    const path = /(?:^|[^\w$./-]|\$\w+(?=\/))\/?([\w./-]+\.(?:ba)?sh)\b/.exec(words)?.[1];
    if (!path) return false;
    const others = workspace();
    return candidatePaths(path, file, others.root).some((each) => launchMarks.test(others.read(each)?.text ?? ""));
  });
}
