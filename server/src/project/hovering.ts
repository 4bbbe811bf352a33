import { type Hover, hoverAt, looseHoverAt } from "../features/hover";
import { imaginedLaunch } from "../features/imagined-launch";
import { type Analysis, launchesWith } from "./analysis";
import type { FileHost } from "./file-host";

/** `file` is the analysed one, or one that it reads. */
export function hoverIn(analysis: Analysis, file: string, offset: number, host: FileHost): Hover | undefined {
  const hover = hoverAt(analysis, file, offset);
  const isOwnScript = file === analysis.document.path && analysis.format?.isScript;
  const text = !hover && isOwnScript ? analysis.files.get(file)?.text : undefined;
  const imagined = text && imaginedLaunch(text, offset);
  if (!imagined) return hover;
  const launches = launchesWith(analysis, { file, text: text + imagined }, host);
  return looseHoverAt({ reading: analysis.reading, launches }, file, offset);
}
