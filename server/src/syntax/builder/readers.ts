import { overlap, type Place, touches } from "../../text/place";
import { locate } from "../../text/source";
import type { Expression, Routine } from "./code";
import { commandsIn } from "./index";
import type { Outline } from "./outline";
import { type Piece, piecesIn, type Value } from "./values";

/** The code that builds a launch's command, for the fixes that edit it. */
export class Builder {
  private shared: readonly Place[] | undefined;

  constructor(readonly outline: Outline) {}

  onlyCommandsRead(edit: Place): boolean {
    this.shared ??= sharedText(this.outline);
    return !this.shared.some((place) =>
      edit.start === edit.end ? touches(place, edit.file, edit.start) : overlap(place, edit),
    );
  }
}

/**
 * The text that something other than a command may read: it reaches an unknown call or a comparison, or lies in a
 * variable that is also read by code that was not followed.
 */
function sharedText(outline: Outline): Place[] {
  const read = new Set<Expression>();
  const held = new Map<Routine, Map<string, Set<Value>>>();
  const shared = new Set<Piece>();
  const share = (value: Value): void => {
    for (const piece of piecesIn(value)) shared.add(piece);
  };
  commandsIn(outline, {
    read: (node) => read.add(node),
    escapes: share,
    holds(name, owner, value) {
      const variables = held.get(owner) ?? new Map<string, Set<Value>>();
      held.set(owner, variables.set(name, (variables.get(name) ?? new Set()).add(value)));
    },
  });
  for (const [owner, variables] of held) {
    for (const [name, values] of variables) {
      const isReadElsewhere = outline.reads
        .get(name)
        ?.some(({ node, routine }) => !read.has(node) && outline.ownerOf(name, routine) === owner);
      if (isReadElsewhere) for (const value of values) share(value);
    }
  }
  return [...shared].flatMap(({ origin, doubt }) => (origin && doubt !== "words" && locate(origin)) || []);
}
