import type { BoundLaunch } from "../launch/bound-launch";
import { combineEdits, type TextEdit } from "../text/edits";
import { editAt } from "../text/source";
import type { Change } from "./change";

/** The ways in which changes can be written, the most natural first. None if a writer declines. */
export function writeChanges(changes: readonly Change[], _launches: readonly BoundLaunch[]): TextEdit[][] {
  const all = changes
    .flatMap(({ intents }) => intents)
    .map((intent) => intent.kind === "edit" && editAt(intent.at, intent.text));
  const edits = all.every((each) => !!each) ? combineEdits(all.flat()) : undefined;
  return edits ? [edits] : [];
}
