import { memoized } from "../text/cached";
import { quoted } from "../text/prose";
import { type Origin, textAt } from "../text/source";
import type { Unfollowed } from "./launch";
import type { Word } from "./word";

/**
 * Remembers whether anything that was read is only probable. A rule reads what it needs, and its findings are
 * softened if any of that was in doubt, so no rule has to ask.
 */
export class Doubts {
  /** A sentence that says what was assumed. */
  reason: string | undefined = undefined;

  /** Words that are written out, but whose fault may come from an expansion. */
  private readonly exposed = new Set<Word>();

  /** Counts a word among those that rest on an expansion. */
  expose(word: Word): void {
    this.exposed.add(word);
  }

  restsOnExpansion(word: Word): boolean {
    return this.exposed.has(word) || word.fragments.some(({ usedAt }) => usedAt);
  }

  note(reason: string | undefined): void {
    this.reason ??= reason;
  }

  /** `unfollowed` is that of the word's launch. */
  noteWord(word: Word, unfollowed: Origin | undefined): void {
    this.reason ??= this.doubtAbout(word, unfollowed);
  }

  /** The doubt so far, or else one about these words, which is not kept. */
  about(words: readonly Word[], unfollowed: Origin | undefined): string | undefined {
    return words.reduce<string | undefined>((reason, word) => reason ?? this.doubtAbout(word, unfollowed), this.reason);
  }

  /** Reads what no finding rests on, such as a number for a message or a fix. Its doubts are dropped. */
  withoutDoubts<Result>(compute: () => Result): Result {
    const { reason } = this;
    const result = compute();
    this.reason = reason;
    return result;
  }

  /** Computes a value once. Its doubts are noted again at each later read. */
  memo<Result>(compute: () => Result): () => Result {
    let known: { result: Result; reason: string | undefined } | undefined;
    return () => {
      if (!known) {
        const outer = this.reason;
        this.reason = undefined;
        known = { result: compute(), reason: this.reason };
        this.reason = outer;
      }
      this.note(known.reason);
      return known.result;
    };
  }

  private doubtAbout(word: Word, unfollowed: Origin | undefined): string | undefined {
    if (unfollowed && this.restsOnExpansion(word)) return doubtFrom(unfollowed);
    return word.doubt === "assumed" ? assumptionIn(word) : undefined;
  }
}

/** Names the first line of some text that was not followed. */
export const doubtFrom = memoized((unfollowed: Unfollowed): string => {
  if (unfollowed.assumption) return `This assumes that ${unfollowed.assumption}.`;
  const [line = ""] = textAt(unfollowed).split(/\r?\n/, 1);
  return `This assumes that ${quoted(line)} does not change the launch.`;
});

function assumptionIn(word: Word): string {
  const use = word.fragments.find((fragment) => fragment.doubt === "assumed")?.usedAt;
  const written = use && textAt(use);
  return written
    ? `This assumes that ${quoted(written)} keeps its default.`
    : `This assumes the default ${quoted(word.text)}, which the caller may override.`;
}
