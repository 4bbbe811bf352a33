import type { BranchPath } from "../../branches/paths";
import { cached } from "../../text/cached";
import type { Span } from "../../text/place";
import type { CallForm } from "./calls";
import { covers, type Expression, type Routine, type Statement } from "./code";
import { Commands } from "./commands";
import { assign, evaluate } from "./expressions";
import { areEqual, isTruthy, itemsOf, joinTexts } from "./operators";
import type { Outline, Summary, Write } from "./outline";
import { controlsName, correctsState, stateOf } from "./page";
import { deadEnd, Questions } from "./questions";
import { defines, type Exposure, exposureOf, type Purpose, sliceOf } from "./slice";
import {
  type Closure,
  field,
  isCollection,
  isMany,
  listOf,
  noKeywords,
  nothing,
  plain,
  Scope,
  seedOf,
  setField,
  type Table,
  type Unknown,
  unknownOf,
  type Value,
  withFallback,
} from "./values";

/** How a statement ends, if not by going on to the next. */
type Exit = "break" | "continue" | { readonly result: Value } | undefined;

/** Told where values go, to find the text that something other than a launch reads. */
export interface Audit {
  read(node: Expression): void;
  holds(name: string, owner: Routine, value: Value): void;
  escapes(value: Value): void;
}

const deepestCalls = 12;
const mostStepsInRun = 100_000;

/** What the runs of one file share. */
export class Runner {
  readonly entered = new Set<Routine>();
  readonly evaluated = new Set<Expression>();
  /** The steps that a table took, where it is the same on each path. */
  readonly inertTables = new Map<Expression, number | undefined>();
  readonly callForms = new Map<Expression, CallForm>();
  steps = 0;
  private readonly slices = new Map<Routine, Map<Purpose, ReadonlySet<Statement>>>();
  private readonly writes = new Map<Statement | Routine, readonly Write[]>();
  private readonly changes = new Map<Routine, Map<Routine, Map<string, Write[]>>>();
  private readonly exposures = new Map<Statement, Exposure>();

  constructor(
    readonly outline: Outline,
    readonly audit?: Audit,
  ) {}

  slice(routine: Routine, purpose: Purpose): ReadonlySet<Statement> {
    const made = this.slices.get(routine)?.get(purpose);
    if (made) return made;
    const known = cached(this.slices, routine, () => new Map<Purpose, ReadonlySet<Statement>>());
    return cached(known, purpose, () => sliceOf(this.outline, routine, purpose));
  }

  /** Those of its blocks too, less the variables of the functions in it. */
  writesIn(each: Statement, routine: Routine): readonly Write[] {
    return this.writes.get(each) ?? this.findWrites(each, routine);
  }

  private findWrites(each: Statement, routine: Routine): readonly Write[] {
    const { outline } = this;
    const writes = [
      ...outline
        .summaryOf(each)
        .writes.filter(
          (write) =>
            write.routine === routine ||
            (!defines(each) && covers(outline.ownerOf(write.name, write.routine), routine)),
        ),
      ...each.blocks.flat().flatMap((inner) => this.writesIn(inner, routine)),
    ];
    this.writes.set(each, writes);
    return writes;
  }

  effectsOf(routine: Routine): readonly Write[] {
    return cached(this.writes, routine, () => this.outline.effectsOf(routine));
  }

  /** By variable that is `wanted` of an enclosing function, how other code than the one that runs may change it. */
  changesElsewhere(owner: Routine, running: Routine, wanted: Summary): ReadonlyMap<string, readonly Write[]> {
    const known = cached(this.changes, running, () => new Map<Routine, Map<string, Write[]>>());
    return cached(known, owner, () => {
      const all = [...wanted.reads].map((name) => [name, this.outline.changesElsewhere(name, owner, running)] as const);
      return new Map(all.filter(([, writes]) => writes.length > 0));
    });
  }

  exposureOf(each: Statement): Exposure {
    return this.exposures.get(each) ?? cached(this.exposures, each, () => exposureOf(this.outline, each));
  }
}

/** Follows one function down one path. Nothing is executed: what the text does not say is an unknown value. */
export class Run {
  readonly questions: Questions;
  readonly commands: Commands;
  readonly outline: Outline;
  readonly isPython: boolean;
  scope: Scope;
  /** What has been learnt or set of unknown objects' members, by symbol. */
  readonly members = new Map<string, Value>();
  /** The functions that are being followed, the outermost first. */
  readonly stack: Routine[] = [];
  private slice: ReadonlySet<Statement> | undefined = undefined;
  private readonly counts = new Map<number, number>();
  private readonly lastStep: number;

  constructor(
    readonly runner: Runner,
    path: BranchPath,
  ) {
    this.outline = runner.outline;
    const { code } = this.outline;
    this.questions = new Questions(path, code.source);
    this.commands = new Commands(this);
    this.isPython = code.isPython;
    this.scope = new Scope(code.top);
    this.lastStep = runner.steps + mostStepsInRun;
  }

  evaluate(node: Expression | undefined): Value {
    return evaluate(this, node);
  }

  step(count = 1): void {
    this.runner.steps += count;
    if (this.runner.steps > this.lastStep) throw deadEnd;
  }

  hasSteps(count: number): boolean {
    return this.runner.steps + count <= this.lastStep;
  }

  /** A value that is like no other. */
  unknown({ start, end }: Span, isMany?: boolean, spoils?: boolean): Unknown {
    const count = this.counts.get(start) ?? 0;
    this.counts.set(start, count + 1);
    return unknownOf(`${start}#${count}`, { start, end }, isMany, spoils);
  }

  /** One that comes from outside, so that any answer about it may occur. */
  input(at: Span): Unknown {
    const value = this.unknown(at);
    return unknownOf(`${value.symbol} given`, value.at);
  }

  many(at: Span, spoils = false): Unknown {
    return this.unknown(at, true, spoils);
  }

  escape(value: Value): void {
    this.runner.audit?.escapes(value);
  }

  /** Follows a function as if something outside the file called it. */
  start(routine: Routine): void {
    const { parent, holder, whole } = this.outline.factsOf(routine);
    let self: Value | undefined;
    if (parent) {
      this.commands.quietly(() => {
        const wanted = holder ? this.outline.factsOf(parent).whole : whole;
        this.prepare(parent, wanted, routine);
        if (holder) self = evaluate(this, holder);
      });
      this.commands.clear();
      this.scope = new Scope(routine, this.scope);
    }
    if (self) this.scope.variables.set("this", self);
    for (const [index, parameter] of routine.parameters.entries()) {
      const controls = index === 0 ? field(self, controlsName) : undefined;
      assign(this, parameter, stateOf(this.input(parameter), controls), "declare");
    }
    const exit = this.body(routine, this.runner.slice(routine, "commands"));
    if (typeof exit === "object") this.commands.handOver(exit.result, field(self, controlsName) ? "shown" : "returned");
  }

  /** Gives an enclosing function's variables the values that an inner one finds in them. */
  prepare(routine: Routine, wanted: Summary, inner: Routine): void {
    const { parent, whole } = this.outline.factsOf(routine);
    if (parent) {
      this.prepare(parent, whole, inner);
      this.scope = new Scope(routine, this.scope);
    }
    for (const parameter of routine.parameters) assign(this, parameter, this.input(parameter), "declare");
    this.slice = this.runner.slice(routine, wanted);
    this.stack.push(routine);
    for (const each of routine.body) if (this.slice.has(each) || defines(each)) this.execute(each);
    const maker = routine.isClass ? this.construct(wanted, inner) : undefined;
    const changed = this.runner.changesElsewhere(routine, inner, wanted);
    for (const name of changed.size > 0 ? [...this.scope.variables.keys()] : []) {
      const changes = changed.get(name)?.filter((write) => write.routine !== maker) ?? [];
      if (changes.some(({ kind }) => kind !== "append")) this.scope.variables.delete(name);
      else if (changes[0]) this.forget(changes, changes[0]);
    }
  }

  /** Follows a class's constructor, if a method reads what it sets. */
  private construct({ reads }: Summary, method: Routine): Routine | undefined {
    const maker = this.scope.variables.get("self.__init__") ?? this.scope.variables.get("self.constructor");
    if (maker?.kind !== "function" || covers(maker.routine, method)) return undefined;
    const { routine } = maker;
    if (!this.runner.effectsOf(routine).some(({ name }) => reads.has(name))) return undefined;
    this.call(
      maker,
      routine.parameters.map((parameter) => this.input(parameter)),
      routine,
    );
    return routine;
  }

  call(
    { routine, scope }: Closure,
    given: readonly Value[],
    at: Span,
    keywords?: Table,
    self?: Value,
    extent?: "whole",
  ): Value {
    if (routine.isClass || this.stack.length > deepestCalls || this.stack.includes(routine) || given.some(isMany)) {
      for (const value of [...given, ...(keywords && keywords !== noKeywords ? [keywords] : [])]) this.lose(value, at);
      this.lose({ kind: "function", routine, scope }, at);
      return this.unknown(at);
    }
    const { scope: outer, slice } = this;
    this.scope = new Scope(routine, scope);
    if (self) this.scope.variables.set("this", self);
    const isBare = keywords === undefined || keywords === noKeywords;
    const rest: Table =
      isBare && !routine.parameters.some(({ name }) => name === "**")
        ? noKeywords
        : { kind: "table", entries: new Map(keywords?.entries), at, isOpen: keywords?.isOpen ?? false };
    let next = 0;
    for (const parameter of routine.parameters) {
      const name = (parameter.kind === "default" ? parameter.parts[0] : parameter)?.name ?? "";
      let value =
        parameter.kind !== "spread"
          ? (given[next++] ?? field(rest, name))
          : name === "**"
            ? rest
            : listOf(given.slice(next));
      if (parameter.kind === "spread") next = given.length;
      if (rest.isOpen) value ??= this.unknown(parameter);
      if (rest !== noKeywords) rest.entries.delete(name);
      assign(this, parameter, value, "declare");
    }
    let takesCommand = false;
    for (const value of this.scope.variables.values()) takesCommand ||= seedOf(value) !== undefined;
    const wanted = takesCommand || extent ? undefined : this.runner.slice(routine, "result");
    const exit = this.commands.aloud(() => this.body(routine, wanted));
    this.scope = outer;
    this.slice = slice;
    return typeof exit === "object" ? exit.result : nothing;
  }

  /** A value goes to code that is not followed, which may change it. */
  lose(value: Value, at: Span, spoils = false): void {
    this.escape(value);
    if (value.kind === "list") value.items.push(this.many(at, spoils));
    else if (value.kind === "function") this.forget(this.runner.effectsOf(value.routine), at, value.scope);
    else if (value.kind === "table") {
      value.isOpen = true;
      for (const { key, value: old } of value.entries.values()) {
        const fallback = old.kind === "text" || old.kind === "scalar" ? old : undefined;
        setField(value, key, withFallback(this.unknown(at), fallback));
      }
    }
  }

  private body(routine: Routine, slice: ReadonlySet<Statement> | undefined): Exit {
    this.runner.entered.add(routine);
    this.commands.enter(routine);
    this.slice = slice;
    this.stack.push(routine);
    const exit = this.statements(routine.body);
    this.stack.pop();
    return exit;
  }

  private statements(block: readonly Statement[]): Exit {
    for (const each of block) {
      const exit = this.execute(each);
      if (exit) return exit;
    }
    return undefined;
  }

  private block(block: readonly Statement[] = [], bind?: () => void): Exit {
    const { scope } = this;
    if (!this.isPython) this.scope = new Scope(scope.routine, scope);
    bind?.();
    const exit = this.statements(block);
    this.scope = scope;
    return exit;
  }

  private execute(each: Statement): Exit {
    this.step();
    const { kind, parts, blocks } = each;
    if (this.slice && !this.slice.has(each) && !defines(each) && !this.mayChangeValues(each)) {
      this.forget(this.runner.writesIn(each, this.scope.routine), each);
      return undefined;
    }
    if (kind === "break" || kind === "continue") return kind;
    if (kind === "throw") throw deadEnd;
    if (kind === "return") return { result: evaluate(this, parts[0]) };
    if (kind === "if") return this.block(blocks[isTruthy(this, evaluate(this, parts[0]), parts[0] ?? each) ? 0 : 1]);
    if (kind === "switch") return this.choose(each);
    if (kind === "each" || kind === "loop") return this.loop(each);
    if (kind === "block") return this.block(blocks[0]);
    if (kind === "maybe") this.forget(this.runner.writesIn(each, this.scope.routine), each);
    else for (const part of parts) evaluate(this, part);
    return undefined;
  }

  /** What names alone do not show: it hands a list or a table to a call, or calls a function with effects. */
  private mayChangeValues(each: Statement): boolean {
    const { effects, callees, passed } = this.runner.exposureOf(each);
    for (const effect of effects) if (correctsState(this, effect)) return true;
    for (const name of callees) {
      const value = this.scope.get(name);
      if (value?.kind === "function" && this.runner.effectsOf(value.routine).length > 0) return true;
    }
    for (const { name, routine } of passed) {
      if (routine === this.scope.routine && isCollection(this.scope.get(name))) return true;
    }
    return false;
  }

  private choose({ parts: [subject, ...labels], blocks }: Statement): Exit {
    const value = evaluate(this, subject);
    const isDefault = ({ kind, name }: Expression): boolean => kind === "unknown" && name === "default";
    let first = labels.findIndex((label) => !isDefault(label) && areEqual(this, value, evaluate(this, label), label));
    if (first < 0) first = labels.findIndex(isDefault);
    const exit = first < 0 ? undefined : this.block(blocks.slice(first).flat());
    return exit === "break" ? undefined : exit;
  }

  private loop(each: Statement): Exit {
    const [pattern, collection] = each.kind === "each" ? each.parts : [];
    const items = collection ? itemsOf(this, evaluate(this, collection), collection) : [this.many(each)];
    const head = { start: each.start, end: each.parts.at(-1)?.end ?? each.start + 1 };
    const writes = this.runner.writesIn(each, this.scope.routine);
    for (const item of items) {
      // Of an unknown number of rounds, one is followed, and what the others do is unknown.
      const isOpen = isMany(item);
      if (isOpen)
        this.forget(
          writes.filter(({ kind, name }) => kind !== "append" || this.scope.get(name)?.kind === "scalar"),
          head,
        );
      const builds = writes.some(({ kind, name }) => kind === "append" && this.scope.get(name) !== undefined);
      if (isOpen && builds && !this.questions.opaque(`loop ${this.unknown(each).symbol}`, head)) continue;
      const exit = this.block(
        each.blocks[0],
        () => pattern && assign(this, pattern, isOpen ? this.unknown(pattern) : item, "declare"),
      );
      if (typeof exit === "object") return exit;
      if (exit === "break") break;
      if (isOpen) this.forget(writes, head);
    }
    return undefined;
  }

  /** Makes unknown what some code that is not followed writes. What is only added to keeps its start. */
  private forget(writes: readonly Write[], at: Span, from = this.scope): void {
    this.step(writes.length >> 2);
    const done = writes.length > 1 ? new Set<string>() : undefined;
    for (const { name, kind, key } of writes) {
      if (kind === "pass" || done?.has(key)) continue;
      const scope = kind === "declare" ? from : from.holding(name);
      if (!scope) continue;
      const value = scope.variables.get(name);
      done?.add(key);
      if (value?.kind === "text" && kind === "append") {
        scope.variables.set(name, joinTexts(this, [value, plain(" "), this.unknown(at)], at));
      } else if (isCollection(value) && (kind === "append" || kind === "change")) {
        this.lose(value, at, kind === "change");
      } else scope.variables.set(name, this.unknown(at));
    }
  }
}
