import { stringOrComment } from "../../syntax/python/lexical";
import { foldersAbove } from "../../text/paths";
import { type Fragment, fragmentsAt, type MappedText, mappedText, originOf, type Source } from "../../text/source";
import type { Workspace } from "../context";

/** Whether a file is part of SGLang's package, under whatever name a fork gives it. */
export function isInOwnPackage(file: string, workspace: Workspace): boolean {
  if (!file.endsWith(".py")) return false;
  return foldersAbove(file).some((folder) => workspace.list(`${folder}/srt`).includes("server_args.py"));
}

const call = String.raw`(?<![\w.])(?:(?:assert\s+|assert(?:True|False)\(\s*)(?:not\s+)?hasattr|(?<name>getattr|hasattr))\s*\(`;

/**
 * A file's `getattr` and `hasattr` calls alone, one to a line, less those that are asserted. A third of the package's
 * files have some, and to parse them whole takes several times as long as all the rest of a check.
 */
export function lookupsAlone(source: Source): MappedText {
  const fragments: Fragment[] = [];
  const calls = new RegExp(`${stringOrComment}|${call}`, "g");
  const brackets = new RegExp(`${stringOrComment}|[()]`, "g");
  for (let match = calls.exec(source.text); match; match = calls.exec(source.text)) {
    if (!match.groups?.name) continue;
    brackets.lastIndex = calls.lastIndex;
    for (let depth = 1; depth > 0; ) {
      const token = brackets.exec(source.text)?.[0];
      if (token === undefined) return mappedText(fragments);
      depth += token === "(" ? 1 : token === ")" ? -1 : 0;
    }
    calls.lastIndex = brackets.lastIndex;
    fragments.push(...fragmentsAt(originOf(source, match.index, calls.lastIndex), undefined), { text: "\n" });
  }
  return mappedText(fragments);
}
