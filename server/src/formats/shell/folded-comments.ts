import type { BrokenCommand } from "../../launch/shell-observations";
import type { Invocation } from "../../syntax/shell/state";
import { lineEnd, startsLine } from "../../text/lines";
import { locate, type Origin, originOf, type Source } from "../../text/source";

/** Whether a character opens a line of the file that it is written in. */
function opensLine(source: Source, offset: number, fileText: (file: string) => string | undefined): boolean {
  const place = locate(originOf(source, offset, offset + 1));
  const text = place && fileText(place.file);
  return place !== undefined && text !== undefined && startsLine(text, place.start);
}

/** Where lines are joined before the shell reads them (YAML's `>`, `bash -c "…"`), a comment takes the later ones with it. */
export function foldedCommentAfter(
  { snapshot: { script }, command }: Invocation,
  fileText: (file: string) => string | undefined,
): BrokenCommand | undefined {
  const { source, text, isFile } = script;
  const rest = isFile ? "" : text.slice(command.end, lineEnd(text, command.end));
  if (!/^\s+#/.test(rest)) return undefined;
  const at = (start: number, end: number): Origin => originOf(source, command.end + start, command.end + end);
  const flag = [...rest.matchAll(/(?<=\s)--[a-z]/g)].find(({ index }) =>
    opensLine(source, command.end + index, fileText),
  );
  if (!flag) return undefined;
  const fault = at(rest.indexOf("#"), rest.slice(0, flag.index).trimEnd().length);
  return {
    kind: "broken-command",
    whole: originOf(source, command.pos, command.end + rest.length),
    breaks: [{ cause: "folded-comment", fault, gap: at(0, flag.index), remainder: "unrunnable" }],
    meantToLaunch: false,
  };
}
