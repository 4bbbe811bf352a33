import { LimitExceeded, limits } from "./limits";
import { Rewriter } from "./rewriter";
import {
  type Encoder,
  type Fragment,
  fragmentsAt,
  type MappedText,
  mappedText,
  maskedText,
  type Origin,
  originOf,
  type Source,
  textAt,
  verbatim,
} from "./source";

/**
 * A source with the matches of a global pattern replaced. `replace` gives undefined to leave a match as it is, and
 * `encode` writes new text so that the pattern leaves it alone.
 */
export function substitute(
  source: Source,
  pattern: RegExp,
  replace: (match: RegExpExecArray, at: Origin) => readonly Fragment[] | undefined,
  encode: Encoder = verbatim,
): MappedText {
  const copy = new Rewriter(source, encode);
  const { fragments } = copy;
  let added = 0;
  for (const match of maskedText(source).matchAll(pattern)) {
    const end = match.index + match[0].length;
    const replacement = replace(match, originOf(source, match.index, end));
    if (!replacement) continue;
    copy.copyUpTo(match.index, end);
    for (const fragment of replacement) {
      added += fragment.text.length + 1;
      fragments.push(fragment);
    }
    if (added > limits.fileBytes) throw new LimitExceeded("A text in this file expands to more than 5 MB");
  }
  const { length } = source.text;
  copy.copyUpTo(length);
  // An empty text still needs a place.
  return mappedText(fragments.length > 0 ? fragments : fragmentsAt(originOf(source, length, length), encode));
}

/** A variable's value where it is referred to. Undefined for one too big to follow, such as one that keeps doubling. */
export function valueAt(value: MappedText, usedAt: Origin): Fragment[] | undefined {
  if (value.text.length > 10_000 || value.fragments.length > 64) return undefined;
  return value.fragments.map((fragment) => ({ ...fragment, usedAt }));
}

export function unknownAt(origin: Origin, doubt: "word" | "words"): Fragment {
  return { text: textAt(origin), origin, doubt };
}

export function asUnknownWord(fragments: readonly Fragment[]): Fragment[] {
  return fragments.map((fragment) => ({ ...fragment, doubt: "word" }));
}

/** The same text at the same places, which no edit can change. */
export function readOnly(origin: Origin): Origin {
  return originOf(mappedText(fragmentsAt(origin, undefined)));
}

/** A value where it is referred to. Unlike `valueAt`, it keeps the references within the value. */
export function nestedAt(value: MappedText, usedAt: Origin): Fragment[] {
  if (value.text === "") return [];
  const parts = fragmentsAt(originOf(value), verbatim);
  return parts.map(({ text, origin, encode, doubt }) => ({ text, origin, encode, usedAt, doubt }));
}
