import { matchesIn } from "../../text/matches";
import { isUnknown, originOf } from "../../text/source";
import { type Item, pieceWith, type ShellFragment, type ShellSite, slicePiece } from "./value";

/** A stretch of a word after expansion, before it is split. */
export interface Segment {
  readonly pieces: readonly ShellFragment[];
  /** Only `expanded` text is split, and only `quoted` text makes a word when it is empty. */
  readonly kind: "literal" | "quoted" | "expanded";
  /** The element of an array that it is. */
  readonly element?: Item;
  /** It starts a new word, as each element of `"${A[@]}"` but the first does. */
  readonly startsWord?: boolean;
}

/** The segments as one text, as in an assignment. */
export function unsplit(segments: readonly Segment[]): ShellFragment[] {
  const all: ShellFragment[] = [];
  for (const { pieces, startsWord } of segments) {
    if (startsWord) all.push({ text: " " });
    for (const piece of pieces) all.push(piece);
  }
  return all;
}

/** Splits a word into fields. `site` is where the word is written, and `separators` matches a run of `$IFS`. */
export function splitFields(segments: readonly Segment[], site: ShellSite, separators: RegExp): Item[] {
  if (segments.every(isWholeWord)) {
    return segments.map(({ pieces, element }) => ({ pieces, site: element?.site ?? site, isMany: false }));
  }
  const fields: Item[] = [];
  let pieces: ShellFragment[] = [];
  let sources: Segment[] = [];
  let isCut = false;
  const finish = (): void => {
    if (sources.length > 0) fields.push(fieldOf(pieces, sources, site, isCut));
    pieces = [];
    sources = [];
  };
  const add = (piece: ShellFragment, segment: Segment): void => {
    pieces.push(piece);
    if (sources.at(-1) !== segment) sources.push(segment);
  };
  for (const segment of segments) {
    const { kind, element } = segment;
    if (segment.startsWord) {
      finish();
      isCut = false;
    }
    if (kind === "quoted") sources.push(segment);
    for (const piece of segment.pieces) {
      if (isUnknown(piece)) {
        const isMany = element?.isMany || (kind !== "quoted" && !piece.isAtomic);
        const doubt = isMany ? "words" : "word";
        add(piece.doubt === doubt ? piece : pieceWith(piece, { doubt }), segment);
      } else if (kind !== "expanded") add(piece, segment);
      else {
        let start = 0;
        for (const { 0: gap, index } of matchesIn(piece.text, separators)) {
          if (index > start) add(slicePiece(piece, start, index), segment);
          isCut = true;
          finish();
          start = index + gap.length;
        }
        if (start < piece.text.length) add(slicePiece(piece, start, piece.text.length), segment);
      }
    }
  }
  finish();
  return fields;
}

/** Most words are one literal or one quoted value, and most arrays are passed whole. These need no splitting. */
function isWholeWord({ kind, pieces, element, startsWord }: Segment, index: number): boolean {
  if (kind === "expanded" || (index > 0 && !startsWord) || element?.isMany) return false;
  if (kind === "literal") return pieces.length > 0 && !pieces.some(isUnknown);
  return !pieces.some(({ doubt }) => doubt === "words");
}

function fieldOf(pieces: readonly ShellFragment[], sources: readonly Segment[], site: ShellSite, isCut: boolean): Item {
  const isMany = pieces.some(({ doubt }) => doubt === "words");
  const only = sources.length === 1 ? sources[0] : undefined;
  if (only?.element?.site && !isCut) return { pieces, site: only.element.site, isMany };
  const [first, last] = [pieces[0], pieces.at(-1)];
  if (only?.kind !== "expanded" || !first?.isListed || !first.origin || !last?.origin) return { pieces, site, isMany };
  if (first.origin.source !== last.origin.source) return { pieces, site, isMany };
  const at = originOf(first.origin.source, first.origin.start, last.origin.end);
  return {
    // Seen from the string, only what was expanded into it is defined elsewhere.
    pieces: pieces.map((piece) => pieceWith(piece, { usedAt: piece.home?.usedAt })),
    site: { syntax: "shell", at, holder: "string", statement: first.home?.statement, guard: first.home?.guard },
    isMany,
  };
}
