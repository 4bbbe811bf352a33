import { type BranchPath, Lazy } from "../../branches/paths";
import type { Origin } from "../../text/source";
import { bodyOf, Expander } from "./expander";
import { unsplit } from "./fields";
import { inputOf, printedBy } from "./printing";
import { exportMark, type Invocation } from "./state";
import type { Item, ShellFragment, ShellSite } from "./value";

/** A variable that a program inherits. */
export interface Export {
  readonly name: ShellSite;
  readonly pieces: readonly ShellFragment[];
  readonly site?: ShellSite;
  readonly assignment?: Origin;
}

/** The parts of a command. Each is expanded once for all the paths that agree on what it reads. */
export class CommandParts {
  private words: Lazy<unknown[]>[] = [];
  private heredoc: Lazy<ShellFragment[]>[] | undefined;

  constructor(private readonly invocation: Invocation) {}

  /** Its name and arguments. Paths that agree on a word, or on all of them, get the very same result. */
  argv<Word, Result>(convert: (field: Item) => Word, combine: (words: Word[]) => Result): Lazy<Result> {
    const { name, args } = this.invocation.command;
    const known = new Map<Item["pieces"], Word>();
    const wordOf = (field: Item): Word => {
      let word = known.get(field.pieces);
      if (word === undefined) {
        word = convert(field);
        known.set(field.pieces, word);
      }
      return word;
    };
    const written = name ? [name, ...args] : args;
    const parts = written.map((word) => this.lazy((expander) => expander.fields([word]).map(wordOf)));
    this.words = parts;
    return new Lazy((path) => {
      const words: Word[] = [];
      for (const part of parts) for (const word of path.get(part) ?? []) words.push(word);
      return combine(words);
    });
  }

  /** Whether one of its words comes to nothing. */
  hasEmptyWord(path: BranchPath): boolean {
    return this.words.some((word) => !path.get(word)?.length);
  }

  /** The heredoc or here-string that it reads, or what `cat` or `echo` pipes to it. */
  input(path: BranchPath): ShellFragment[] | undefined {
    const { command, feeder, snapshot } = this.invocation;
    const expander = new Expander(snapshot, path);
    const redirect = inputOf(command);
    if (redirect?.type === "HereDoc") {
      const { parts, quoting } = bodyOf(snapshot.script, redirect);
      this.heredoc ??= parts.map((part) => this.lazy((each) => unsplit(each.segments([part], quoting))));
      const pieces: ShellFragment[] = [];
      for (const part of this.heredoc) for (const piece of path.get(part) ?? []) pieces.push(piece);
      return pieces;
    }
    return redirect ? expander.input(redirect) : feeder && printedBy(expander, [feeder], expander.origin(feeder));
  }

  /** The file that its output goes to, and whether at the end. */
  output(path: BranchPath): { readonly name: ShellFragment[]; readonly appends: boolean } | undefined {
    const { command, snapshot } = this.invocation;
    for (const redirect of command.redirects) {
      if (redirect.type !== "Redirect" || redirect.descriptor || !redirect.target) continue;
      const appends = redirect.operator === ">>";
      if (appends || redirect.operator === ">")
        return { name: new Expander(snapshot, path).text(redirect.target), appends };
    }
    return undefined;
  }

  /** The assignments ahead of its name. */
  leading<Result>(convert: (variable: Export) => Result): Lazy<Result>[] {
    return this.invocation.command.prefix.flatMap((each) => {
      if (each.type !== "Assignment" || each.value.type !== "Word") return [];
      const { name, value, pos } = each;
      return this.lazy((expander) =>
        convert({
          name: expander.site({ pos, end: pos + name.length }, "command"),
          pieces: expander.text(value),
          site: expander.site(value, "command"),
          assignment: expander.origin(each),
        }),
      );
    });
  }

  /** Null if the script has taken the variable away, and undefined if it has given it no value for programs. */
  exported<Result>(name: string, isInherited: boolean, convert: (variable: Export) => Result): Lazy<Result | null> {
    return this.lazy((expander) => {
      const mark = expander.read(exportMark(name));
      if (mark.isVague || (mark.items.length === 0 && !isInherited)) return undefined;
      const { items, definition, isArray } = expander.read(name);
      if (!items[0] || isArray) return null;
      const { pieces } = items[0];
      return (
        definition && convert({ name: definition.name, pieces, site: definition.value, assignment: definition.whole })
      );
    });
  }

  private lazy<Result>(compute: (expander: Expander) => Result | undefined): Lazy<Result> {
    return new Lazy((path) => compute(new Expander(this.invocation.snapshot, path)));
  }
}
