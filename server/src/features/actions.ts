import type { Finding } from "../rules/finding";
import type { TextEdit } from "../text/edits";
import { type Place, placeKey } from "../text/place";
import { filesWithWordsOf, isOutOfContext, type Read } from "./shared-files";

/** Something that can be done about a finding, with edits that a second reading has verified. */
export interface FindingAction {
  readonly title: string;
  readonly kind: "safe-fix" | "unsafe-fix" | "disable";
  readonly edits: readonly TextEdit[];
}

/** The findings that touch a place, each once, from the analyses that read its file. */
export function findingsIn<Analysis extends Read & { readonly findings: readonly Finding[] }>(
  readers: readonly Analysis[],
  { file, start, end }: Place,
): { analysis: Analysis; finding: Finding }[] {
  const hasContext = readers.some((reader) => filesWithWordsOf(reader).has(file));
  const found = new Map<string, { analysis: Analysis; finding: Finding }>();
  for (const analysis of readers) {
    for (const finding of analysis.findings) {
      const { place, rule } = finding;
      if (place.file !== file || place.end < start || end < place.start) continue;
      if (hasContext && analysis.document.path === file && isOutOfContext(finding)) continue;
      const key = `${rule} ${placeKey(place)}`;
      if (!found.has(key)) found.set(key, { analysis, finding });
    }
  }
  return [...found.values()];
}
