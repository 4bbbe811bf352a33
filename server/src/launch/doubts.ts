import { quoted } from "../text/prose";
import type { Word } from "./word";

/**
 * Remembers whether anything that was read is only probable. A rule reads what it needs, and its findings are
 * softened if any of that was in doubt, so no rule has to ask.
 */
export class Doubts {
  /** A sentence that says what was assumed. */
  reason: string | undefined;

  note(reason: string | undefined): void {
    this.reason ??= reason;
  }

  noteWord(word: Word): void {
    if (word.doubt === "assumed") this.note(assumptionIn(word));
  }

  /** The doubt so far, or else one about these words, which is not kept. */
  about(words: readonly Word[]): string | undefined {
    const assumed = words.find((word) => word.doubt === "assumed");
    return this.reason ?? (assumed && assumptionIn(assumed));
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
}

function assumptionIn(word: Word): string {
  const use = word.fragments.find((fragment) => fragment.doubt === "assumed")?.usedAt;
  const written = use?.source.text.slice(use.start, use.end);
  return written
    ? `This assumes that ${quoted(written)} keeps its default.`
    : `This assumes the default ${quoted(word.text)}, which the caller may override.`;
}
