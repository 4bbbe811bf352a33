import type { TextEdit } from "./edits";
import { indexOfPart } from "./lines";
import type { Place, Span } from "./place";

/** Text that knows where it came from: a file, or fragments of other sources. The maps compose to any depth. */
export type Source = FileSource | MappedText;

export interface FileSource {
  readonly file: string;
  readonly text: string;
}

export interface MappedText {
  readonly text: string;
  readonly fragments: readonly Fragment[];
}

/** A span of a source. */
export interface Origin extends Span {
  readonly source: Source;
}

export interface Comment {
  /** With its `#`, `//` or `<!-- -->`. */
  readonly origin: Origin;
  /** The statement, key or fence that it stands above, or the line that it ends. */
  readonly subject?: Origin;
  /** Whether it comes ahead of all code or keys of its source. */
  readonly leading: boolean;
}

/** Writes text so that it reads back the same at an origin (escapes, indentation). Undefined if it cannot. */
export type Encoder = (text: string) => string | undefined;

/**
 * `assumed`: probably this text (`${V:-x}`). `word`: unknown, but within one word (`"$TP"`).
 * `words`: unknown, and any number of words (`$EXTRA`). Unknown text is kept as it was written.
 */
export type Doubt = "assumed" | "word" | "words";

export interface Fragment {
  readonly text: string;
  /** Where it is defined. Of the same length as the text, it maps character by character; otherwise only as a whole. */
  readonly origin?: Origin;
  /** Absent where the text is computed, so that no edit can change it. */
  readonly encode?: Encoder;
  /** The expansion that brought it here, when that is not where it is defined. */
  readonly usedAt?: Origin;
  readonly doubt?: Doubt;
}

export const verbatim: Encoder = (text) => text;

export function mappedText(fragments: readonly Fragment[]): MappedText {
  let text = "";
  for (const fragment of fragments) text += fragment.text;
  return { text, fragments };
}

export function originOf(source: Source, start = 0, end = source.text.length): Origin {
  return { source, start, end };
}

export function textAt({ source, start, end }: Origin): string {
  return source.text.slice(start, end);
}

const startsCache = new WeakMap<MappedText, number[]>();

/** Where each fragment starts, if there are enough of them for a search to pay. */
function startsOf(source: MappedText): readonly number[] | undefined {
  if (source.fragments.length < 16) return undefined;
  let starts = startsCache.get(source);
  if (!starts) {
    let at = 0;
    starts = source.fragments.map(({ text }) => {
      at += text.length;
      return at - text.length;
    });
    startsCache.set(source, starts);
  }
  return starts;
}

interface Overlap {
  readonly fragment: Fragment;
  /** Where the fragment starts in its text. */
  readonly offset: number;
  /** The shared part, as offsets into the fragment. */
  readonly from: number;
  readonly to: number;
}

function overlaps(source: MappedText, start: number, end: number): Overlap[] {
  const { fragments } = source;
  const starts = startsOf(source);
  const found: Overlap[] = [];
  let index = starts ? indexOfPart(starts, start) : 0;
  for (let offset = starts?.[index] ?? 0; offset < end && index < fragments.length; index++) {
    const fragment = fragments[index] as Fragment;
    const { length } = fragment.text;
    const from = Math.max(start - offset, 0);
    const to = Math.min(end - offset, length);
    // Most spans lie in one fragment, and a list that is pushed to takes room for many.
    if (from < to && found.length === 0 && end <= offset + length) return [{ fragment, offset, from, to }];
    if (from < to) found.push({ fragment, offset, from, to });
    offset += length;
  }
  return found;
}

/** The fragments that touch an insertion point, the one before it first. */
function neighbours(source: MappedText, at: number): Overlap[] {
  const beside = overlaps(source, Math.max(at - 1, 0), at + 1);
  const touching = beside.length > 0 ? beside : source.fragments.map((fragment) => ({ fragment, offset: 0 }));
  return touching.map(({ fragment, offset }) => ({ fragment, offset, from: at - offset, to: at - offset }));
}

function mapsByCharacter({ origin, text }: Fragment): boolean {
  return origin !== undefined && origin.end - origin.start === text.length;
}

/** The part of its origin that an overlap stands for; all of it where no finer map exists. */
function originOfOverlap({ fragment, from, to }: Overlap): Origin | undefined {
  const { origin } = fragment;
  if (!origin) return undefined;
  if (mapsByCharacter(fragment)) return { source: origin.source, start: origin.start + from, end: origin.start + to };
  if (from === to) return from === 0 ? { ...origin, end: origin.start } : { ...origin, start: origin.end };
  return origin;
}

/** A part of mapped text, whose fragments keep their own origins. */
export function sliceText(text: MappedText, start: number, end = text.text.length): MappedText {
  return mappedText(
    overlaps(text, start, end).map((overlap) => {
      const { fragment, from, to } = overlap;
      if (to - from === fragment.text.length) return fragment;
      const encode = mapsByCharacter(fragment) ? fragment.encode : undefined;
      return { ...fragment, text: fragment.text.slice(from, to), origin: originOfOverlap(overlap), encode };
    }),
  );
}

/** Fragments that point at a span of a source, and inherit the doubt of the text there. */
export function fragmentsAt(origin: Origin, encode: Encoder | undefined): Fragment[] {
  const { source, start, end } = origin;
  const parts = "file" in source ? undefined : overlaps(source, start, end);
  if (!parts?.some(isMarked)) {
    return [{ text: source.text.slice(start, end), origin, encode }];
  }
  return parts.map(({ fragment, offset, from, to }) => ({
    text: fragment.text.slice(from, to),
    origin: { source, start: offset + from, end: offset + to },
    encode,
    usedAt: fragment.usedAt,
    doubt: fragment.doubt,
  }));
}

function isMarked({ fragment }: Overlap): boolean {
  return fragment.doubt !== undefined || fragment.usedAt !== undefined;
}

/** A span as a text of its own, through which edits pass unchanged. */
export function excerpt(source: Source, start?: number, end?: number): MappedText {
  return mappedText(fragmentsAt(originOf(source, start, end), verbatim));
}

export function isUnknown(item: { readonly doubt?: Doubt }): boolean {
  return item.doubt === "word" || item.doubt === "words";
}

/** The text with its unknown parts blanked by letters, so that a parser sees plain words at the same offsets. */
export function maskedText(source: Source): string {
  if ("file" in source || !source.fragments.some(isUnknown)) return source.text;
  return source.fragments.map((part) => (isUnknown(part) ? "x".repeat(part.text.length) : part.text)).join("");
}

/** The nearest real text, for underlines. It may approximate: of scattered text it gives the first stretch. */
export function locate(origin: Origin): Place | undefined {
  const { source, start, end } = origin;
  if ("file" in source) return { file: source.file, start, end };
  const parts = start === end ? neighbours(source, start).slice(0, 1) : overlaps(source, start, end);
  if (parts.length === 1) {
    const outer = originOfOverlap(parts[0] as Overlap);
    return outer && locate(outer);
  }
  // Text put together by an expansion is shown where it is used, unless one definition supplies all of it.
  const mixed = parts.some((part) => !part.fragment.usedAt) && parts.some((part) => part.fragment.usedAt);
  let stretch: Origin | undefined;
  for (const part of parts) {
    const next = (mixed && part.fragment.usedAt) || originOfOverlap(part);
    if (!next) continue;
    if (!stretch) stretch = next;
    else if (next.source === stretch.source && next.start >= stretch.start && isNear(stretch, next)) {
      stretch = { ...stretch, end: Math.max(stretch.end, next.end) };
    }
  }
  return stretch && locate(stretch);
}

/** From where its first character is written to where its last is, whatever lies between. */
export function locateEnds(origin: Origin): Place | undefined {
  const { source, start, end } = origin;
  const first = locate({ source, start, end: start + 1 });
  const last = locate({ source, start: end - 1, end });
  if (!first || last?.file !== first.file || last.end <= first.end) return first;
  return { file: first.file, start: first.start, end: last.end };
}

/** Only quotes, escapes, indentation and the like lie between the two. */
function isNear(first: Origin, second: Origin): boolean {
  return !/[A-Za-z0-9]/.test(first.source.text.slice(first.end, second.start));
}

/** The span of an outer source that gives an origin's text. An expansion leads to its `definition` or stays at its `use`. */
export function traceTo(origin: Origin, target: Source, follow: "definition" | "use"): Origin | undefined {
  const { source, start, end } = origin;
  if (source === target) return origin;
  if ("file" in source) return undefined;
  const parts = overlaps(source, start, end);
  const [first, last] = (parts.length > 1 ? [parts[0], parts.at(-1)] : parts).map((part) => {
    const outer = part && ((follow === "use" && part.fragment.usedAt) || originOfOverlap(part));
    return outer && traceTo(outer, target, follow);
  });
  return parts.length > 1 ? first && last && { ...first, end: last.end } : first;
}

/** Like `locate`, for text that is known to come from a file. */
export function placeIn(source: Source, start = 0, end = source.text.length): Place {
  const place = locate({ source, start, end }) ?? locate(originOf(source));
  if (!place) throw new Error("The text has no place in any file.");
  return place;
}

/** The exact edits of real files that put `text` in the place of an origin. Undefined where there are none. */
export function editAt(origin: Origin, text: string): TextEdit[] | undefined {
  const { source, start, end } = origin;
  if ("file" in source) return [{ file: source.file, start, end, text: withLineEndsOf(source.text, start, text) }];
  if (start === end) {
    for (const part of neighbours(source, start)) {
      const edits = editOverlap(part, text);
      if (edits) return edits;
    }
    return undefined;
  }
  const edits: TextEdit[] = [];
  const parts = overlaps(source, start, end);
  const whole = singleStretch(parts);
  if (whole) return editOverlap(whole, text);
  for (const [index, part] of parts.entries()) {
    const partEdits = part.fragment.usedAt ? editUse(part, index ? "" : text) : editOverlap(part, index ? "" : text);
    if (!partEdits) return undefined;
    edits.push(...partEdits);
  }
  return parts.length > 0 ? edits : undefined;
}

/** The parts as one, when they are adjacent in one source and written in the same way. */
function singleStretch(parts: readonly Overlap[]): Overlap | undefined {
  const [first] = parts;
  if (!first || parts.length === 1) return first;
  const { encode } = first.fragment;
  let stretch = originOfOverlap(first);
  for (const part of parts) {
    const next = originOfOverlap(part);
    if (!stretch || !next || !isEditable(part) || part.fragment.encode !== encode) return undefined;
    if (part !== first && (next.source !== stretch.source || next.start !== stretch.end)) return undefined;
    stretch = { ...stretch, end: next.end };
  }
  return { fragment: { text: "…", origin: stretch, encode }, offset: 0, from: 0, to: 1 };
}

function isEditable({ fragment, from, to }: Overlap): boolean {
  const atEdges = (from === 0 || from === fragment.text.length) && (to === 0 || to === fragment.text.length);
  return fragment.encode !== undefined && (atEdges || mapsByCharacter(fragment));
}

function editOverlap(part: Overlap, text: string): TextEdit[] | undefined {
  const origin = originOfOverlap(part);
  const encoded = isEditable(part) ? part.fragment.encode?.(text) : undefined;
  return origin && encoded !== undefined ? editAt(origin, encoded) : undefined;
}

/** Deleting across an expansion takes out the reference to it, never its definition. */
function editUse({ fragment, from, to }: Overlap, text: string): TextEdit[] | undefined {
  const whole = from === 0 && to === fragment.text.length;
  return whole && text === "" && fragment.usedAt ? editAt(fragment.usedAt, "") : undefined;
}

function withLineEndsOf(fileText: string, offset: number, text: string): string {
  if (!text.includes("\n")) return text;
  const after = fileText.indexOf("\n", offset);
  const feed = after < 0 ? fileText.lastIndexOf("\n") : after;
  return fileText[feed - 1] === "\r" ? text.replace(/\r?\n/g, "\r\n") : text;
}
