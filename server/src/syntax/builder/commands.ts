import type { Decision } from "../../branches/decisions";
import type { Span } from "../../text/place";
import type { Routine } from "./code";
import type { Run } from "./run";
import { type List, listOf, primitive, type Scope, seedOf, type Table, type Text, type Value } from "./values";

/**
 * What became of a command. One that is `run` or `shown` is whole. Something may yet be added to one that is `passed`
 * to an unknown function, `returned`, or `left` in a variable.
 */
export type Fate = "run" | "shown" | "passed" | "returned" | "left";

export interface Command {
  readonly value: Text | List;
  readonly seed: number;
  readonly fate: Fate;
  /** The call that takes it. */
  readonly at?: Span;
  /** Set where the flags go to one of the `launchers`, with the model that it is given. */
  readonly launcher?: { readonly name: string; readonly at: Span; readonly model?: Value; readonly positional?: List };
  readonly env?: Table;
  readonly setting: Setting;
}

/** A command, with the answers that lead to it. */
export interface Built extends Command {
  decisions: readonly Decision[];
  readonly misses: readonly Miss[];
  /** Its words may not all be passed together. */
  readonly isLoose: boolean;
}

/** What was in force where a command was last added to. */
export interface Setting {
  /** The names of the functions, the innermost first. */
  readonly titles: readonly string[];
  /** Variables that name a scenario, with the text that they hold. */
  readonly scenarios: ReadonlyMap<string, string>;
}

/** A key that a table of flags lacks. */
export interface Miss {
  readonly key: Text;
  readonly table: Table;
  readonly name: string;
}

const scenarioVariable = /scenario|optimi[sz]ation|profile|preset|strategy|workload/i;

/** Keeps track of the commands of one run, from the literal that starts each to where it ends up. */
export class Commands {
  readonly finished: Command[] = [];
  readonly misses: Miss[] = [];
  /** Whether a function that was followed has text that could not be parsed. */
  hasFaults = false;
  private readonly open = new Map<Value, Setting>();
  private isQuiet = false;

  constructor(private readonly run: Run) {}

  enter(routine: Routine): void {
    this.hasFaults ||= this.run.outline.isFaulty(routine);
  }

  /** For text that is only talked about: it neither makes nor uses up a command. */
  quietly<Result>(compute: () => Result, isQuiet = true): Result {
    const before = this.isQuiet;
    this.isQuiet = isQuiet;
    const result = compute();
    this.isQuiet = before;
    return result;
  }

  aloud<Result>(compute: () => Result): Result {
    return this.quietly(compute, false);
  }

  /** A value that takes the place of those that it is made from. */
  made<Made extends Value>(value: Made, from: readonly Value[] = []): Made {
    if (this.isQuiet || seedOf(value) === undefined) return value;
    let earlier = this.open.get(value);
    for (const part of from) earlier ??= this.open.get(part);
    for (const part of from) this.open.delete(part);
    this.open.set(value, this.settingAfter(earlier));
    return value;
  }

  handOver(value: Value, fate: Fate, more: Pick<Command, "at" | "env" | "launcher"> = {}): void {
    const seed = more.launcher?.at.start ?? seedOf(value);
    if (seed === undefined || (value.kind !== "text" && value.kind !== "list")) {
      const inner = value.kind === "table" ? [...value.entries.values()].map((entry) => entry.value) : [];
      for (const each of inner) if (seedOf(each) !== undefined) this.handOver(each, fate, more);
      if (!inner.some((each) => seedOf(each) !== undefined)) this.run.escape(value);
      return;
    }
    const setting = this.settingAfter(this.open.get(value));
    this.open.delete(value);
    this.finished.push({
      value: value.kind === "list" ? listOf([...value.items]) : value,
      seed,
      fate,
      setting,
      ...more,
    });
  }

  /** Drops what other functions have built on the way to this one. They are followed in their own turn. */
  clear(): void {
    this.open.clear();
    this.finished.length = 0;
  }

  close(): void {
    for (const value of [...this.open.keys()]) this.handOver(value, "left");
  }

  private settingAfter(earlier: Setting | undefined): Setting {
    const names = this.run.outline.namesLike(scenarioVariable);
    if (earlier && names.length === 0) return earlier;
    const scenarios = new Map(earlier?.scenarios);
    const scope: Scope = this.run.scope;
    for (const name of names) {
      const text = primitive(scope.get(name));
      if (typeof text === "string") scenarios.set(name, text);
    }
    return { scenarios, titles: earlier?.titles ?? this.run.stack.flatMap(({ name }) => name ?? []).reverse() };
  }
}
