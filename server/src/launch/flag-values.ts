import type { Flag, FlagSet } from "../catalog/flag-set";
import type { Value } from "../catalog/format";
import { quoted } from "../text/prose";
import type { Binding, FlagUse } from "./binding";
import { type Doubts, doubtFrom } from "./doubts";
import type { LaunchContext } from "./launch";
import type { Owner } from "./option-table";

export type Presence = "set" | "absent" | "maybe";

/**
 * What argparse leaves in the namespace, asked by any declared spelling (`--tp-size`).
 * Ask for a renamed flag by its newest name, which also finds it in the releases before.
 * Undefined means unknown, and must silence whatever depends on it. Null is Python's `None`.
 * A flag that the release lacks is absent, with the value null.
 */
export class FlagValues {
  private readonly byOption = new Map<string, FlagUse>();
  private readonly hasUnknownFlag: boolean;
  /** The index of the last flag that an expansion gives. */
  private lastExpanded: number | undefined = undefined;

  constructor(
    private readonly flags: FlagSet,
    /** By a newer name, the one that this release has for the flag. */
    private readonly formerNames: ReadonlyMap<string, string>,
    private readonly binding: Binding,
    owner: Owner,
    /** Whether flags may come from somewhere that was not read, ahead of these words. */
    private readonly isIncomplete: boolean,
    private readonly doubts: Doubts,
    private readonly launchContext: Pick<LaunchContext, "unfollowed" | "hasEmptyExpansion">,
  ) {
    for (const use of binding.uses) {
      if (use.option.owner === owner)
        for (const option of flags.optionsInto(use.flag.dest)) this.byOption.set(option, use);
    }
    for (const [name, former] of formerNames) {
      const use = this.byOption.get(former);
      if (use) this.byOption.set(name, use);
    }
    this.hasUnknownFlag = binding.faults.some(({ kind }) => kind === "unknown" || kind === "ambiguous");
  }

  flag(name: string): Flag | undefined {
    return this.flags.find(this.formerNames.get(name) ?? name);
  }

  /** The use that decides the value: the last one, in any spelling, deprecated aliases included. */
  use(name: string): FlagUse | undefined {
    return this.byOption.get(name);
  }

  /** Every use that stores where this flag does, in order. */
  uses(name: string): FlagUse[] {
    const last = this.use(name);
    if (!last) return [];
    return this.binding.uses.filter(
      (use) => use.flag.dest === last.flag.dest && use.option.owner === last.option.owner,
    );
  }

  presence(name: string): Presence {
    const use = this.use(name);
    if (!use) return this.flag(name) ? this.absence(name) : "absent";
    this.doubts.noteWord(use.word, this.launchContext.unfollowed);
    return "set";
  }

  private absence(name: string): Presence {
    if (this.isIncomplete || this.binding.lastUnknownWord) return "maybe";
    if (this.hasUnknownFlag) this.doubts.note(`This assumes that no unrecognised flag stands for ${name}.`);
    if (this.launchContext.unfollowed) this.doubts.reason ??= doubtFrom(this.launchContext.unfollowed);
    return "absent";
  }

  /** The written value, or the parser's default. */
  value(name: string): Value | undefined {
    const use = this.use(name);
    if (!use) {
      const flag = this.flag(name);
      if (!flag) return null;
      return this.absence(name) === "maybe" || flag.defaultEnv ? undefined : flag.default;
    }
    const { unfollowed } = this.launchContext;
    this.doubts.noteWord(use.word, unfollowed);
    for (const word of use.values) this.doubts.noteWord(word, unfollowed);
    if (unfollowed && this.doubts.reason === undefined && this.mayBeSetAgain(use))
      this.doubts.note(doubtFrom(unfollowed));
    const { lastUnknownWord } = this.binding;
    // A later flag wins, though nothing turns a plain switch off again.
    if (
      lastUnknownWord &&
      this.doubts.reason === undefined &&
      lastUnknownWord.index > use.index &&
      (use.flag.type || use.flag.action === "boolean_optional")
    ) {
      this.doubts.note(`This assumes that ${quoted(lastUnknownWord.word.text)} does not set ${name} again.`);
    }
    if (use.flag.action !== "append") return use.value;
    const all = this.uses(name).map(({ value }) => value);
    return !lastUnknownWord && all.every((value) => value !== undefined) ? all : undefined;
  }

  /** Whether an expansion gives later flags, or could. */
  private mayBeSetAgain({ index }: FlagUse): boolean {
    this.lastExpanded ??= this.binding.uses.findLast(({ word }) => this.doubts.restsOnExpansion(word))?.index ?? -1;
    return this.launchContext.hasEmptyExpansion || this.lastExpanded > index;
  }

  isOn(name: string): boolean | undefined {
    const value = this.value(name);
    return value === undefined ? undefined : value === true;
  }

  number(name: string): number | null | undefined {
    const value = this.value(name);
    return typeof value === "number" || value === null ? value : undefined;
  }

  text(name: string): string | null | undefined {
    const value = this.value(name);
    return typeof value === "string" || value === null ? value : undefined;
  }

  list(name: string): readonly Value[] | null | undefined {
    const value = this.value(name);
    return Array.isArray(value) || value === null ? value : undefined;
  }
}
