import type { Change } from "../fixes/change";
import { mayEdit, onlyLaunchesRead, reachesLaunch } from "../fixes/ownership";
import { writeChanges } from "../fixes/write";
import { editsByFile, type TextEdit } from "../text/edits";
import { overlap, placeKey } from "../text/place";
import type { Analysis } from "./analysis";
import type { FileHost } from "./file-host";
import { otherUsersOf } from "./other-users";

/** The ways to write changes that edit only what they own, as far as this one file shows. */
export function ownedAlternatives(analysis: Analysis, changes: readonly Change[]): TextEdit[][] {
  return writeChanges(changes, analysis.launches).filter((edits) => mayEdit(analysis, changes, edits));
}

/** Another file that needs the text as it is: it passes it to something else, or its launches do not ask for the change. */
export function fileBlocking(
  analysis: Analysis,
  { changes, safe }: { changes: readonly Change[]; safe: boolean },
  edits: readonly TextEdit[],
  host: FileHost,
): string | undefined {
  if (changes.every(({ intents }) => intents.every(({ kind }) => kind === "edit" || kind === "comment")))
    return undefined;
  for (const [file, own] of editsByFile(edits)) {
    const blocking = otherUsersOf(file, analysis, host).find(
      (user) =>
        !onlyLaunchesRead(user, own) || own.some((edit) => reachesLaunch(user, edit) && !asksFor(user, edit, safe)),
    );
    if (blocking) return blocking.document.path;
  }
  return undefined;
}

function asksFor(user: Analysis, edit: TextEdit, safe: boolean): boolean {
  const isSame = (other: TextEdit): boolean =>
    other.text === edit.text && (overlap(other, edit) || placeKey(other) === placeKey(edit));
  return user.findings.some(({ fixes }) =>
    fixes.some((fix) => (fix.safe || !safe) && ownedAlternatives(user, fix.changes).flat().some(isSame)),
  );
}
