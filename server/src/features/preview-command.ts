// Apart from preview.ts, so that the client takes no reader with it.
import type { PreviewLine } from "./preview";

export function commandOf(lines: readonly PreviewLine[], layout: "lines" | "one-line" = "lines"): string {
  const texts = lines.map(({ kind, words }) => {
    const indentation = layout === "lines" && (kind === "own" || kind === "launcher") ? "  " : "";
    return indentation + words.map(({ text }) => text).join(" ");
  });
  return texts.join(layout === "lines" ? " \\\n" : " ");
}
