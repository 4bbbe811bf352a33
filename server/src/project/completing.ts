import { completionAt, type Reader } from "../features/completion/complete";
import type { Completion } from "../features/completion/suggestion";
import { shell } from "../formats/shell/format";
import { type Analysis, launchesWith } from "./analysis";
import type { FileHost } from "./file-host";

/** `readers` are the analyses that read the file, its own last. */
export function completionIn(
  readers: readonly Analysis[],
  file: string,
  offset: number,
  trigger: string | undefined,
  host: FileHost,
): Completion | undefined {
  const own = readers.at(-1);
  const source = own?.files.get(file);
  // The text of an ignored file is not kept.
  if (!source || offset > source.text.length) return undefined;
  // A script can source a file of any name.
  const format = own?.format ?? (readers.length > 1 ? shell : undefined);
  const readerOf = (analysis: Analysis): Reader => ({
    launches: analysis.launches,
    launchesWith: (text) => launchesWith(analysis, { file, text }, host),
  });
  return format && completionAt({ source, format, offset, trigger }, readers.map(readerOf));
}
