import type { Origin } from "../../text/source";
import { Expander } from "./expander";
import type { Path } from "./paths";
import { exportMark, type Invocation } from "./state";
import { inputOf } from "./substitution";
import type { Item, Piece, ShellSite } from "./value";

/** A variable that a program inherits. */
export interface Export {
  readonly name: string;
  readonly written: Origin;
  readonly pieces: readonly Piece[];
  readonly assignment?: Origin;
}

/** A command along one path. */
export class ExpandedCommand {
  private readonly expander: Expander;

  constructor(
    private readonly invocation: Invocation,
    private readonly path: Path,
  ) {
    this.expander = new Expander(invocation.moment, path);
  }

  words(): Item[] {
    const { name, args } = this.invocation.command;
    return this.expander.fields(name ? [name, ...args] : args);
  }

  /** The heredoc or here-string that it reads, directly or through `cat`. */
  input(): Piece[] | undefined {
    const { command, feeder } = this.invocation;
    const redirect = inputOf(command) ?? (feeder?.name?.text === "cat" ? inputOf(feeder) : undefined);
    return redirect && this.expander.input(redirect);
  }

  /** The file that its output goes to, and whether at the end. */
  output(): { readonly name: Piece[]; readonly appends: boolean } | undefined {
    for (const redirect of this.invocation.command.redirects) {
      if (redirect.type !== "Redirect" || redirect.descriptor || !redirect.target) continue;
      const appends = redirect.operator === ">>";
      if (appends || redirect.operator === ">") return { name: this.expander.text(redirect.target), appends };
    }
    return undefined;
  }

  /** The assignments ahead of its name. */
  leading(): Export[] {
    const { expander } = this;
    return this.invocation.command.prefix.flatMap((each) => {
      if (each.type !== "Assignment" || each.value.type !== "Word") return [];
      const written = expander.origin({ pos: each.pos, end: each.pos + each.name.length });
      return [{ name: each.name, written, pieces: expander.text(each.value), assignment: expander.origin(each) }];
    });
  }

  /** Null if the script has taken the variable away, and undefined if it has given it no value for programs. */
  exported(name: string, isInherited: boolean): Export | null | undefined {
    const { variables } = this.invocation.moment.world;
    const { time } = this.invocation.moment;
    const mark = variables.read(exportMark(name), time, this.path);
    if (mark.isVague || (mark.items.length === 0 && !isInherited)) return undefined;
    const { items, definition, isArray } = this.expander.read(name);
    if (!items[0] || isArray) return null;
    return definition && { name, written: definition.name, pieces: items[0].pieces, assignment: definition.whole };
  }

  site(at: Origin): ShellSite {
    return { syntax: "shell", at, holder: "command", statement: this.invocation.moment.statement };
  }
}
