import type { BranchPath } from "../../branches/paths";
import { isUnknown, type Origin } from "../../text/source";
import { Arithmetic } from "./arithmetic";
import { expandBraces, literalPart, type Part, partsBetweenBraces } from "./braces";
import { type Segment, splitFields, unsplit } from "./fields";
import { literalPieces, type Quoting, quotings } from "./literal";
import { expandParameter } from "./parameter";
import { Pattern } from "./pattern";
import type { Snapshot } from "./snapshot";
import { substitute } from "./substitution";
import {
  type CommandArgument,
  type HereDoc,
  type HereString,
  type Node,
  originIn,
  type Script,
  type Word,
} from "./syntax";
import {
  computed,
  type Item,
  isOpen,
  knownText,
  type ShellFragment,
  type ShellSite,
  type Value,
  withoutFinalNewlines,
} from "./value";

/** Text of a script, with what it takes to expand it again in another shell. */
export interface ShellOrigin extends Origin {
  readonly snapshot: Snapshot;
  /** The type of its node. */
  readonly type: string | undefined;
  readonly isQuoted: boolean;
}

const blanks = " \t\n";
const blankRuns = /[ \t\n]+/g;

export function bodyOf(
  script: Script,
  { body, delimiter, operator }: HereDoc,
): { parts: readonly Part[]; quoting: Quoting } {
  const [raw, expanded] =
    operator === "<<-"
      ? [quotings.indentedRawHeredoc, quotings.indentedHeredoc]
      : [quotings.rawHeredoc, quotings.heredoc];
  return {
    parts: body.parts ?? [literalPart(script, body.pos, body.end)],
    quoting: delimiter?.quoted ? raw : expanded,
  };
}

/** Expands words as bash would at one point of a script, along one path. */
export class Expander {
  constructor(
    readonly snapshot: Snapshot,
    readonly path: BranchPath,
  ) {}

  origin(node: Node & { readonly type?: string }, isQuoted = false): ShellOrigin {
    const { snapshot } = this;
    const { source, start, end } = originIn(snapshot.script, node);
    return { source, start, end, snapshot, type: node.type, isQuoted };
  }

  read(name: string): Value {
    return this.snapshot.execution.variables.read(
      this.snapshot.references.get(name) ?? name,
      this.snapshot.time,
      this.path,
    );
  }

  site(node: Node, holder: ShellSite["holder"]): ShellSite {
    const { statement, guard } = this.snapshot;
    return { syntax: "shell", at: this.origin(node), holder, statement, guard };
  }

  /** The words of a command or an array. */
  fields(words: readonly CommandArgument[], holder: ShellSite["holder"] = "command"): Item[] {
    const fields: Item[] = [];
    const characters = this.separators();
    const separators =
      characters === blanks ? blankRuns : new RegExp(`[${characters.replace(/[\\\]^-]/g, "\\$&")}]+`, "g");
    for (const word of words) {
      const site = this.site(word, holder);
      const pieces = word.type === "Word" && !word.parts ? this.literal(word.pos, word.end, quotings.bare).pieces : [];
      // Most words are one literal.
      if (pieces.length > 0 && !pieces.some(isUnknown)) {
        this.path.budget.spend(1);
        fields.push({ pieces, site, isMany: false });
        continue;
      }
      for (const parts of expandBraces(this.snapshot.script, this.partsOf(word))) {
        this.path.budget.spend(1);
        const segments: Segment[] = [];
        for (const part of parts) {
          // Which files match is not known.
          const isGlob = part.type === "Glob" && part.kind === "star";
          for (const segment of isGlob ? this.unknown(part) : this.expand(part, quotings.bare)) segments.push(segment);
        }
        for (const field of splitFields(segments, site, separators)) fields.push(field);
      }
    }
    return fields;
  }

  /** A word that is not split. */
  text(word: Word, quoting: Quoting = quotings.bare): ShellFragment[] {
    return unsplit(this.segments(this.partsOf(word), quoting));
  }

  /** Undefined unless it is the same in every run. */
  pattern(word: Word): Pattern | undefined {
    if (!word.parts && !word.text.includes("\\") && this.snapshot.script.isFile) return new Pattern(word.text);
    if (word.parts?.some(({ type }) => type === "ExtendedGlob")) return undefined;
    let text = "";
    for (const { pieces, kind } of this.segments(this.partsOf(word), quotings.bare)) {
      for (const piece of pieces) {
        if (isOpen(piece)) return undefined;
        const isEscaped = kind === "literal" && piece.origin?.source.text[piece.origin.start] === "\\";
        text += kind === "quoted" || isEscaped ? Pattern.escape(piece.text) : piece.text;
      }
    }
    return new Pattern(text);
  }

  /** What a command reads from a heredoc or a here-string. */
  input(redirect: HereDoc | HereString): ShellFragment[] {
    if (redirect.type === "HereString") return redirect.target ? this.text(redirect.target) : [];
    const { parts, quoting } = bodyOf(this.snapshot.script, redirect);
    return unsplit(this.segments(parts, quoting));
  }

  /** The same without its final newlines, as a variable gets it. */
  inputText(redirect: HereDoc | HereString): ShellFragment[] {
    return withoutFinalNewlines(this.input(redirect));
  }

  partsOf(word: CommandArgument): readonly Part[] {
    const { script } = this.snapshot;
    if (word.type === "Word") return word.parts ?? [literalPart(script, word.pos, word.end)];
    if (word.value.type !== "Word") return [{ type: "Generated", text: undefined, pos: word.pos, end: word.end }];
    return [literalPart(script, word.pos, word.value.pos), ...this.partsOf(word.value)];
  }

  segments(parts: readonly Part[], quoting: Quoting): Segment[] {
    const segments: Segment[] = [];
    for (const part of parts) for (const segment of this.expand(part, quoting)) segments.push(segment);
    return segments;
  }

  /** The characters of `$IFS`. */
  separators(): string {
    if (!this.snapshot.execution.variables.isAssigned("IFS", this.snapshot.time)) return blanks;
    const pieces = this.read("IFS").items[0]?.pieces;
    return (pieces && knownText(pieces)) ?? blanks;
  }

  private expand(part: Part, quoting: Quoting): Segment[] {
    const { pos, end } = part;
    const kind = quoting.isQuoted ? "quoted" : "expanded";
    switch (part.type) {
      case "Literal":
      case "Glob":
      case "ExtendedGlob":
        return [this.literal(pos, end, quoting)];
      case "BraceExpansion":
        return [
          this.literal(pos, pos + 1, quoting),
          ...this.segments(partsBetweenBraces(this.snapshot.script, part), quoting),
          this.literal(end - 1, end, quoting),
        ];
      case "Generated":
        if (part.text === undefined) return this.unknown(part);
        return [{ kind: "literal", pieces: [{ text: part.text, origin: this.origin(part) }] }];
      case "SingleQuoted":
        return [this.literal(pos + 1, Math.max(end - 1, pos + 1), quotings.single)];
      case "AnsiCQuoted": {
        const written = this.literal(pos + 2, Math.max(end - 1, pos + 2), quotings.ansi);
        if (!part.text.includes("\\") || written.pieces.some(isUnknown)) return [written];
        return [{ kind: "quoted", pieces: [{ text: part.value, origin: this.origin(part) }] }];
      }
      case "DoubleQuoted":
      case "LocaleString":
        if (part.parts.length === 0) return [this.literal(end - 1, end - 1, quotings.double)];
        return this.segments(part.parts, quotings.double);
      case "SimpleExpansion":
      case "ParameterExpansion":
        return expandParameter(this, part, quoting.isQuoted);
      case "ArithmeticExpansion":
        return [{ kind, pieces: [new Arithmetic(this).result(part.expression, part)] }];
      case "CommandExpansion":
        return [{ kind, pieces: substitute(this, part, quoting.isQuoted) }];
      case "ProcessSubstitution":
        return this.unknown(part, "quoted");
    }
  }

  private literal(start: number, end: number, quoting: Quoting): Segment {
    const pieces = literalPieces(this.snapshot.script, start, end, quoting);
    return { kind: quoting.isQuoted ? "quoted" : "literal", pieces };
  }

  private unknown(node: Node, kind: Segment["kind"] = "expanded"): Segment[] {
    return [{ kind, pieces: [computed(undefined, this.origin(node), [], `${this.snapshot.time}:${node.pos}`)] }];
  }
}
