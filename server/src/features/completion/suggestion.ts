import type { Span } from "../../text/place";

export interface Suggestion {
  /** `choosing` is a flag whose `text` ends where one of its choices goes. */
  readonly kind: "flag" | "choosing" | "choice" | "variable" | "directive" | "module" | "snippet";
  readonly label: string;
  /** What replaces the typed word. For a snippet, in the snippet syntax of editors. */
  readonly text: string;
  /** All the names that find it, where there are more than its label. */
  readonly names?: readonly string[];
  readonly detail?: string;
  readonly deprecated?: boolean;
  /** Markdown. It is worked out only for the suggestion that the user looks at. */
  documentation(): string | undefined;
}

export interface Completion {
  /** The word under the cursor, which may be empty. */
  readonly word: Span;
  /** The best first. */
  readonly suggestions: readonly Suggestion[];
}
