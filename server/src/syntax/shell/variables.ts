import { type BranchPath, Lazy, type Predicate } from "../../branches/paths";
import { always } from "../../branches/predicate";
import { cached } from "../../text/cached";
import { type Item, type ShellFragment, unknownValue, unset, type Value } from "./value";

type Compute = (path: BranchPath) => Value;

interface Binding {
  readonly time: number;
  readonly guard: Predicate;
  readonly change:
    | { readonly kind: "set" | "append"; readonly value: Lazy<Value> }
    /** The end of a function or subshell: the variable is again what it was at an earlier time. */
    | { readonly kind: "rewind"; readonly to: number };
  /** The variable just after it. */
  readonly state: Lazy<Value>;
}

const noHistory = (): Binding[] => [];

const longestText = 128 * 1024;
const mostParts = 30_000;

/**
 * Every assignment of a script, each with its time and the guard under which it runs. Nothing is expanded until a
 * variable is read, and reading asks only about the guards of that variable, so unrelated branches cost nothing.
 */
export class Variables {
  time = 0;
  private readonly histories = new Map<string, Binding[]>();
  private log: { readonly time: number; readonly name: string }[] = [];
  private readonly overgrown = new Set<string>();
  private readonly emptyAtFirst = new Set<string>();

  constructor(private readonly inherited: (name: string) => Value) {}

  /** Starts with the assignments of another run. Their values are shared, and worked out once for both. */
  goOnFrom(other: Variables): void {
    this.time = other.time;
    for (const [name, history] of other.histories) this.histories.set(name, history.slice());
    for (const name of other.emptyAtFirst) this.emptyAtFirst.add(name);
    this.log = other.log.slice();
  }

  /** Says that a variable is unset on the paths that do not assign it. */
  startEmpty(name: string): void {
    this.emptyAtFirst.add(name);
  }

  /** Changes what is known of each variable that has a name. */
  reviseAll(revise: (value: Value) => Value): void {
    const { time } = this;
    for (const name of this.names()) {
      if (/^\w+$/.test(name)) this.set(name, always, (path) => revise(this.read(name, time, path)));
    }
  }

  names(): string[] {
    return [...this.histories.keys()];
  }

  isAssigned(name: string, time = this.time): boolean {
    return (this.histories.get(name)?.[0]?.time ?? Infinity) <= time;
  }

  /** Tells apart the values that a variable has in the course of the script. */
  version(name: string, time: number): number {
    const history = this.histories.get(name) ?? [];
    return history[indexAt(history, time)]?.time ?? 0;
  }

  set(name: string, guard: Predicate, compute: Compute): void {
    this.bind(name, guard, { kind: "set", value: new Lazy(compute) });
  }

  /** A string is added to the text; an array's elements are added at the end, or at their keys. */
  append(name: string, guard: Predicate, compute: Compute): void {
    this.bind(name, guard, { kind: "append", value: new Lazy(compute) });
  }

  rewind(name: string, to: number): void {
    this.bind(name, always, { kind: "rewind", to });
  }

  /** Undoes all that was assigned after a time. */
  rewindAll(to: number): void {
    for (const name of this.namesSince(to)) this.rewind(name, to);
  }

  /** Runs the body of a loop that repeats any number of times. What it assigns is unknown, inside it and after it. */
  repeat(guard: Predicate, body: () => void): void {
    const start = ++this.time;
    body();
    for (const name of this.namesSince(start)) {
      const kinds = this.changesSince(name, start);
      if (kinds.size === 0) continue;
      const kind = kinds.has("set") ? "set" : "append";
      for (const time of [start, this.time + 1]) {
        this.bind(name, guard, { kind, value: new Lazy(() => unknownValue(name, `${name}@${time}`)) }, time);
      }
    }
  }

  read(name: string, time: number, path: BranchPath): Value {
    const history = this.histories.get(name);
    const binding = history?.[indexAt(history, time)];
    if (!binding) return this.initial(name);
    return path.get(binding.state) ?? unknownValue(name, `${name}@${binding.time}`);
  }

  private initial(name: string): Value {
    return this.emptyAtFirst.has(name) ? unset : this.inherited(name);
  }

  private bind(name: string, guard: Predicate, change: Binding["change"], time = this.time + 1): void {
    const history = cached(this.histories, name, noHistory);
    const binding = { time, guard, change, state: new Lazy((path) => this.resolve(name, history, time, path)) };
    if (time <= this.time) {
      history.splice(indexAt(history, time) + 1, 0, binding);
      return;
    }
    history.push(binding);
    this.time = time;
    this.log.push({ time, name });
  }

  private namesSince(time: number): Set<string> {
    return new Set(this.log.slice(indexAt(this.log, time) + 1).map(({ name }) => name));
  }

  private changesSince(name: string, time: number): Set<string> {
    const history = this.histories.get(name) ?? [];
    const kinds = new Set<string>();
    let binding = history.at(-1);
    while (binding && binding.time > time) {
      const { change } = binding;
      if (change.kind !== "rewind") kinds.add(change.kind);
      binding = history[indexAt(history, change.kind === "rewind" ? change.to : binding.time - 1)];
    }
    return kinds;
  }

  private resolve(name: string, history: readonly Binding[], time: number, path: BranchPath): Value {
    const additions: Value[] = [];
    let base: Value | undefined;
    for (let index = indexAt(history, time); !base; index--) {
      path.budget.spend(1);
      const binding = history[index];
      if (!binding) base = this.initial(name);
      else if (path.has(binding.state)) base = path.get(binding.state) ?? unknownValue(name, `${name}@${binding.time}`);
      else if (binding.change.kind === "rewind") index = indexAt(history, binding.change.to) + 1;
      else {
        const holds = path.get(binding.guard);
        if (holds === false) continue;
        const value = (holds && path.get(binding.change.value)) || unknownValue(name, `${name}@${binding.time}`);
        if (binding.change.kind === "set") base = value;
        else if (!value.isVague || !additions.at(-1)?.isVague) additions.push(value);
      }
    }
    const value = additions.length > 0 ? extended(base, additions.reverse()) : base;
    let parts = 0;
    let length = 0;
    for (const { pieces } of value.items) {
      parts += pieces.length;
      for (const { text } of pieces) length += text.length;
    }
    path.budget.spend(parts >> 2);
    // A variable that has burst once would only grow again.
    const share = this.overgrown.has(name) ? 1 / 100 : 1;
    if (parts <= mostParts * share && length <= longestText * share) return value;
    this.overgrown.add(name);
    return unknownValue(name, `${name}@${time}`);
  }
}

/** The index of the last entry that is no later than a time. */
function indexAt(entries: readonly { readonly time: number }[], time: number): number {
  let low = -1;
  let high = entries.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((entries[middle]?.time ?? 0) <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

function extended(base: Value, additions: readonly Value[]): Value {
  const definition = base.definition && { name: base.definition.name };
  if (!base.isArray && !additions.some(({ isArray }) => isArray)) {
    const pieces = [base, ...additions].flatMap(({ items }): readonly ShellFragment[] => items[0]?.pieces ?? []);
    // What an undecided branch adds may have made it an array.
    const isVague = base.isVague || additions.some((each) => each.isVague);
    return { items: [{ pieces, key: "0" }], isVague, definition: definition ?? additions[0]?.definition };
  }
  const items = new Map<string, Item>();
  let next = 0;
  let isShuffled = false;
  for (const value of [base, ...additions]) {
    for (const item of value.items) {
      const key = (value.isVague ? undefined : item.key) ?? String(next);
      const isText = value !== base && !value.isArray && !value.isVague;
      const pieces = isText ? [...(items.get(key)?.pieces ?? []), ...item.pieces] : item.pieces;
      items.set(key, { pieces, site: item.site, key, isMany: item.isMany || value.isVague });
      if (!/^\d+$/.test(key)) continue;
      isShuffled ||= Number(key) < next;
      next = Math.max(next, Number(key) + 1);
    }
  }
  const all = [...items.values()];
  return { isArray: true, items: isShuffled ? all.sort((a, b) => Number(a.key) - Number(b.key) || 0) : all };
}
