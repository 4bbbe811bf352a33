import type { BreakCause, Remainder } from "../syntax/shell/continuations";
import type { FileSource, Origin } from "../text/source";
import type { Word } from "./word";

/** What was written as one command, and is cut into several where its lines end. */
export interface BrokenCommand {
  readonly kind: "broken-command";
  /** All of it, as it was meant. */
  readonly whole: Origin;
  readonly breaks: readonly LineBreak[];
  /** Whether it would start SGLang if it were whole, as far as its own words tell. */
  readonly meantToLaunch: boolean;
  /** Set where the format that holds the command refuses the lines that are cut off. */
  readonly refusedBy?: "Docker";
}

export interface LineBreak {
  readonly cause: BreakCause;
  readonly fault: Origin;
  /** From the last word before it to the first after it. */
  readonly gap: Origin;
  readonly remainder: Remainder;
}

/** Backslashes that escape a space ahead of a launch's entry point, so that the program is never started. */
export interface EscapedProgram {
  readonly kind: "escaped-program";
  readonly whole: Origin;
  /** Each backslash of the command that starts a word, with its space. */
  readonly escapes: readonly Origin[];
}

/** A word with pasted characters, ahead of a launch's entry point or in it. */
export interface PastedProgram {
  readonly kind: "pasted-program";
  readonly word: Origin;
}

/** A script file, some of whose lines end in CRLF. */
export interface CarriageReturns {
  readonly kind: "carriage-returns";
  readonly file: FileSource;
}

/** An item of a container's entry point that holds several words of a launch command. */
export interface JoinedProgram {
  readonly kind: "joined-program";
  readonly word: Word;
}

export type ShellObservation = BrokenCommand | EscapedProgram | PastedProgram | CarriageReturns | JoinedProgram;
