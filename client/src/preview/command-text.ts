import { commandOf } from "../../../server/src/features/preview-command";
import type { PreviewView } from "../../../server/src/features/preview-view";
import { visible } from "../../../server/src/text/prose";

/** The previewed command as it is on screen, for a read-only document. */
export function commandText({ release, lines, hasSecrets }: PreviewView): string {
  const notes = [release.reason, ...(hasSecrets ? ["Secrets are masked. The preview copies them in full."] : [])];
  return `${[...notes.map((note) => `# ${visible(note)}`), commandOf(lines)].join("\n")}\n`;
}
