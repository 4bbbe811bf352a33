import type { ReleaseEvidence } from "../launch/release";
import type { FileSource, Source } from "../text/source";
import type { FormatReader, ReadContext, Workspace } from "./context";
import type { Signs } from "./detect";
import type { Language } from "./index";

/** All that the product knows of one language. */
export interface Format<Id extends string = Language> extends Signs {
  readonly id: Id;
  /** What a message calls it: `YAML`, `a Dockerfile`. */
  readonly title: string;
  readonly read: FormatReader;
  /** The tags of its fences in Markdown. */
  readonly fenceTags?: RegExp;
  /** What gives it away in a fence that has no tag. */
  readonly fenceContent?: RegExp;
  /** Its turn for text that has no name: standard input, or a fence with no tag. Without one it is not tried. */
  readonly guessOrder?: number;
  /** Whether a file that does not mention SGLang may launch it through another file. */
  mayLaunch?(source: FileSource, workspace: () => Workspace): boolean;
  /** The release that other files give to a whole file. */
  releaseOf?(context: ReadContext): ReleaseEvidence | undefined;
  /** Another file may source it, so what it leaves unused may still reach a launch. */
  readonly isScript?: boolean;
  /** It may name a file that a launch takes words from: `source`, `--config`, `env_file`. */
  readonly loadsFiles?: boolean;
  /** Without them, no directive is offered. */
  readonly comments?: Comments;
  /** Without it, only a plain word is tried at the cursor. */
  readonly completion?: CompletionSyntax;
}

export interface Comments {
  write(text: string, path: string): string;
  /** The start of a file that other tools need to find first. */
  readonly preamble?: RegExp;
  /** Where comments go into embedded text: that around an offset, or (without one) the first. */
  textAround?(file: FileSource, offset: number | undefined): Source | undefined;
  /** Its code stands in fences, and has `#` comments of its own. */
  readonly hasFences?: boolean;
}

export interface CompletionSyntax {
  /** What may be written at the cursor, the likeliest first. */
  readonly forms: readonly ("word" | "key" | "string" | "keyword")[];
  /** Only a file that has this text holds keys. */
  readonly keysNeed?: string;
  /** A new string in a list needs a comma after it. */
  readonly needsComma?: boolean;
  /** A file that VS Code reads by itself, for the editors that get their snippets from a server. */
  readonly snippets?: Readonly<Record<string, { prefix: string; description: string; body: string[] }>>;
}

export const hashComments: Comments = {
  write: (text) => `# ${text}`,
  preamble: /^(?:(?=#(?:!|cloud-config|.*coding[:=]|[ \t]*(?:(?:syntax|escape|check)[ \t]*=|@package)))[^\n]*\n)*/i,
};

export function inGuessOrder(formats: readonly Format[]): Format[] {
  return formats.filter(({ guessOrder }) => guessOrder).sort((a, b) => (a.guessOrder ?? 0) - (b.guessOrder ?? 0));
}
