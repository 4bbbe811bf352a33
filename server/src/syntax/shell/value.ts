import {
  type Doubt,
  type Encoder,
  type Fragment,
  isUnknown,
  mappedText,
  type Origin,
  originOf,
  verbatim,
} from "../../text/source";

export interface ShellSite {
  readonly syntax: "shell";
  /**
   * The word as written, quotes included, where it first became a word of its own: in a command or an array,
   * or (`string`) inside text that is later split at white space, where quotes mean nothing. For `--tp "$TP"` the value's
   * site is `"$TP"`, and so it is for `--tp $TP`; a word of `$FLAGS` has its site in the string that defines it.
   * The source of such a site is the string's value, so an edit there is quoted as the string is.
   */
  readonly at: Origin;
  readonly holder: "command" | "array" | "string";
  /** The innermost statement that holds `at`, in the source of the script. */
  readonly statement?: Origin;
  /** The test of the `if`, `elif` or `&&` whose true branch directly holds that statement. */
  readonly guard?: Origin;
}

export type EnclosingCode = Pick<ShellSite, "statement" | "guard">;

/** A piece of expanded text, with what evaluation needs to know of it. */
export interface ShellFragment extends Fragment {
  /** Names the unknown value that it stands for, or that may replace it. Equal symbols are equal values. */
  readonly symbol?: string;
  /** The value comes from the script's caller, who may well have left it unset. */
  readonly isInput?: boolean;
  /** What it is when the symbol's value is empty. */
  readonly fallback?: string;
  /** Unknown, but never split: a number or a path. */
  readonly isAtomic?: boolean;
  /** For an unknown path, such as the script's own folder: where that is in the workspace. */
  readonly location?: string;
  /** Set once it is part of a variable's string, which its origin then lies in. */
  readonly home?: EnclosingCode & { readonly usedAt?: Origin };
  /** It is the first element of an array that was read without a subscript. */
  readonly firstOf?: { readonly at: Origin; readonly count: number };
  /** It came from a string of words or flags, and so has a place of its own as a word. */
  readonly isListed?: boolean;
}

/** An element of an array, a word of a command, or the whole of a string. */
export interface Item {
  readonly pieces: readonly ShellFragment[];
  readonly site?: ShellSite;
  readonly key?: string;
  /** It stands for any number of elements. */
  readonly isMany?: boolean;
}

export interface Value {
  /** None if it is unset. */
  readonly items: readonly Item[];
  readonly isArray?: boolean;
  /** Nothing is known of it, not even whether it is an array. */
  readonly isVague?: boolean;
  /** Where its name and value are written, and the whole assignment if that can be deleted. */
  readonly definition?: { readonly name: ShellSite; readonly value?: ShellSite; readonly whole?: Origin };
}

export const unset: Value = { items: [] };

export function scalar(pieces: readonly ShellFragment[]): Value {
  return { items: [{ pieces, key: "0" }] };
}

type Draft = { -readonly [Field in keyof ShellFragment]: ShellFragment[Field] };

/** A piece with every field. Pieces are made and read at each expansion, which is far faster if all have one shape. */
export function newPiece(text: string, origin?: Origin, encode?: Encoder, doubt?: Doubt): Draft {
  return {
    text,
    origin,
    encode,
    doubt,
    usedAt: undefined,
    symbol: undefined,
    isInput: undefined,
    fallback: undefined,
    isAtomic: undefined,
    location: undefined,
    home: undefined,
    firstOf: undefined,
    isListed: undefined,
  };
}

export function copyOf(piece: ShellFragment): Draft {
  return {
    text: piece.text,
    origin: piece.origin,
    encode: piece.encode,
    doubt: piece.doubt,
    usedAt: piece.usedAt,
    symbol: piece.symbol,
    isInput: piece.isInput,
    fallback: piece.fallback,
    isAtomic: piece.isAtomic,
    location: piece.location,
    home: piece.home,
    firstOf: piece.firstOf,
    isListed: piece.isListed,
  };
}

export function pieceWith(piece: ShellFragment, changes: Partial<ShellFragment>): ShellFragment {
  return Object.assign(copyOf(piece), changes);
}

export function unknownValue(name: string, symbol: string, isInput?: boolean): Value {
  const piece = newPiece(`$${name}`, undefined, undefined, "word");
  piece.symbol = symbol;
  piece.isInput = isInput;
  return { items: [{ pieces: [piece], key: "0" }], isVague: true };
}

export function withKey({ pieces, site, isMany }: Item, key: string): Item {
  return { pieces, site, key, isMany };
}

export function arrayOf(items: readonly Item[]): Value {
  return { isArray: true, items: items.map((item, index) => withKey(item, String(index))) };
}

export function joined(pieces: readonly ShellFragment[]): string {
  let text = "";
  for (const piece of pieces) text += piece.text;
  return text;
}

/** The text, if nothing in it is unknown. It may rest on a default. */
export function knownText(pieces: readonly ShellFragment[]): string | undefined {
  return pieces.some(isUnknown) ? undefined : joined(pieces);
}

/** Whether the caller or some program decides it. */
export function isOpen(piece: ShellFragment): boolean {
  return piece.symbol !== undefined || isUnknown(piece);
}

/** The text as a path of the workspace, where `$0` and the like are known. */
export function locatedText(pieces: readonly ShellFragment[]): string | undefined {
  if (pieces.some((piece) => isUnknown(piece) && piece.location === undefined)) return undefined;
  return pieces.map(({ location, text }) => location ?? text).join("");
}

/** Equal for texts that are equal in every run. */
export function keyOf(pieces: readonly ShellFragment[]): string {
  let key = "";
  let previous: ShellFragment | undefined;
  for (const piece of pieces) {
    if (!isOpen(piece)) key += piece.text;
    else if (piece.doubt !== "assumed" || piece.symbol !== previous?.symbol) key += `‹${piece.symbol ?? piece.text}›`;
    previous = piece;
  }
  // Values that are built from themselves would double their symbols too.
  return key.length > 2000 ? `${key.slice(0, 1000)}…${hashOf(key)}` : key;
}

function hashOf(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (hash * 65_599 + text.charCodeAt(at)) % 68_719_476_731;
  return hash;
}

/** Text that an expansion computes from some inputs, whose doubt it takes over. Undefined text is unknown. */
export function computed(
  text: string | undefined,
  at: Origin,
  inputs: readonly ShellFragment[],
  operation: string,
): ShellFragment {
  const doubt = text === undefined ? "word" : inputs.some((piece) => piece.doubt) ? "assumed" : undefined;
  const piece = newPiece(text ?? at.source.text.slice(at.start, at.end), at, undefined, doubt);
  if (text === undefined || inputs.some(isOpen)) piece.symbol = `${operation}(${keyOf(inputs)})`;
  return piece;
}

/** Makes pieces the text of a string, so that their words can later be found and edited inside it. */
export function asStringValue(pieces: readonly ShellFragment[], { statement, guard }: EnclosingCode): ShellFragment[] {
  const text = mappedText(pieces);
  let end = 0;
  return pieces.map((piece) => {
    end += piece.text.length;
    if (piece.isListed) return piece;
    const inString = copyOf(piece);
    inString.origin = originOf(text, end - piece.text.length, end);
    inString.encode = verbatim;
    inString.usedAt = undefined;
    inString.home = { statement, guard, usedAt: piece.usedAt };
    return inString;
  });
}

/** The pieces of a value at the expansion that reads it. */
export function usedAt(pieces: readonly ShellFragment[], at: Origin): ShellFragment[] {
  const isListed = pieces.some((piece, index) => !isUnknown(piece) && (index ? /\s/ : /\s|^--/).test(piece.text));
  return pieces.map((piece) => {
    const used = copyOf(piece);
    if (piece.origin) {
      used.usedAt = at;
      used.isListed = isListed && piece.home !== undefined;
    } else {
      used.origin = at;
      if (isUnknown(piece)) used.text = at.source.text.slice(at.start, at.end);
    }
    return used;
  });
}

export function slicePiece(piece: ShellFragment, start: number, end: number): ShellFragment {
  if (end - start === piece.text.length) return piece;
  const { origin } = piece;
  const slice = copyOf(piece);
  slice.text = piece.text.slice(start, end);
  if (!origin || origin.end - origin.start !== piece.text.length) slice.encode = undefined;
  else slice.origin = originOf(origin.source, origin.start + start, origin.start + end);
  return slice;
}

export function slicePieces(pieces: readonly ShellFragment[], start: number, end: number): ShellFragment[] {
  let offset = 0;
  return pieces.flatMap((piece) => {
    const [from, to] = [Math.max(start - offset, 0), Math.min(end - offset, piece.text.length)];
    offset += piece.text.length;
    return from < to ? slicePiece(piece, from, to) : [];
  });
}

export function withoutFinalNewlines(pieces: readonly ShellFragment[]): ShellFragment[] {
  const text = joined(pieces);
  let end = text.length;
  while (text[end - 1] === "\n") end--;
  return slicePieces(pieces, 0, end);
}
