import type { Intent } from "../../fixes/intent";
import type { BoundLaunch } from "../../launch/bound-launch";
import { lineStart } from "../../text/lines";
import { counted } from "../../text/prose";
import { type FileSource, originOf } from "../../text/source";
import type { Report } from "../rule";

/** With a CR behind them, these are no longer the shell's keywords. */
const keywordAtLineEnd = /^[^#\n]*(?<![^\s;])(?:then|fi|do|done|esac|\{)\r$/m;

function certainFailure({ file, text }: FileSource, launches: readonly BoundLaunch[]): string | undefined {
  const extents = launches.map(({ written }) => written.extent).filter((extent) => extent.file === file);
  if (extents.some(({ start, end }) => text.slice(start, end).includes("\\\r\n")))
    return "no backslash continues a line";
  if (/^#![^\n]*\r\n/.test(text)) return "the interpreter on the first line is not found";
  return !text.includes("<<") && keywordAtLineEnd.test(text) ? "it stops at a syntax error" : undefined;
}

/** One finding for all the CRLF line ends of a script. */
export function reportCarriageReturns(source: FileSource, launches: readonly BoundLaunch[]): Report {
  const { file, text } = source;
  const offsets = [...text.matchAll(/\r\n/g)].map(({ index }) => index);
  const [first = 0] = offsets;
  const start = lineStart(text, first);
  const failure = certainFailure(source, launches);
  const intents = offsets.map((at): Intent => ({ kind: "edit", at: originOf(source, at, at + 1), text: "" }));
  return {
    place: { file, start, end: Math.max(first, start + 1) },
    message:
      `This script has CRLF on ${counted(offsets.length, "line")}, and bash keeps the CR, so ` +
      `${failure ?? "it becomes part of a line's last word"}. Save the file with LF line ends.`,
    severity: failure ? "error" : "warning",
    fixes: [{ title: "Change the line ends to LF", safe: true, intents }],
  };
}
