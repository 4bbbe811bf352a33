import type { Span } from "../../text/place";
import {
  type Code,
  covers,
  dottedName,
  type Expression,
  lastName,
  onlyMentions,
  type Routine,
  type Statement,
} from "./code";
import { controlsName } from "./page";
import { type Text, textOf } from "./values";

/** What marks the start of a command. */
export interface Seeds {
  /** Tried on a literal's text, and on the source from its start to a little past its end. */
  isEntryPoint(text: string, written: string): boolean;
  /** Functions that start a server themselves. */
  readonly launchers: ReadonlySet<string>;
  /** Calls, by their dotted names, whose arguments are wanted: `sgl.Engine`, or a step of an image. */
  readonly constructors?: { has(name: string): boolean };
}

export interface Write extends Span {
  readonly name: string;
  /** `pass` hands it to a call, which may change it. */
  readonly kind: "declare" | "assign" | "append" | "change" | "pass";
  readonly routine: Routine;
  /** Equal for writes of one kind to one name. */
  readonly key: string;
}

/** What a statement does itself, apart from its blocks. */
export interface Summary {
  /** With those of the functions in it. */
  readonly reads: Set<string>;
  readonly writes: Write[];
  hasSeed: boolean;
}

export interface Facts {
  readonly parent: Routine | undefined;
  /** The table of which it is a method. */
  readonly holder: Expression | undefined;
  readonly locals: Set<string>;
  /** Its own statements, at any depth. */
  readonly statements: Statement[];
  /** Variables and functions that may hold or give a command. */
  readonly carriers: Set<string>;
  readonly whole: Summary;
}

const appending = /^(?:push|append|extend|add)$/;
const changing =
  /^(?:unshift|insert|pop|shift|splice|remove|clear|sort|reverse|update|set|setdefault|delete|discard|fill)$/;
const mostRounds = 8;
const mostFaults = 50;

/** Who reads and writes what, by name, so that only the code that bears on a command has to be followed. */
export class Outline {
  readonly routines = new Map<Routine, Facts>();
  readonly seeds = new Map<Expression, Text>();
  /** Literals that hold a flag. */
  readonly flags: { readonly node: Expression; readonly routine: Routine }[] = [];
  /** Strings and JSX, in which a comment would be text. */
  readonly texts: Span[] = [];
  /** Each test, with the code that runs only if it holds. */
  readonly guards: { readonly test: Expression; readonly body: Span }[] = [];
  /** The flags of the script's own parser. */
  readonly declaredFlags = new Set<string>();
  readonly reads = new Map<string, { readonly node: Expression; readonly routine: Routine }[]>();
  private readonly summaries = new Map<Statement | Expression, Summary>();
  private readonly writes = new Map<string, Write[]>();
  private readonly alike = new Map<RegExp, readonly string[]>();
  private faulty: Set<Routine | undefined> | undefined;

  constructor(
    readonly code: Code,
    readonly marks: Seeds,
  ) {
    this.addRoutine(code.top, undefined, undefined);
    for (let round = 0; round < mostRounds && this.spreadCarriers(); round++);
  }

  factsOf(routine: Routine): Facts {
    const facts = this.routines.get(routine);
    if (!facts) throw new Error("The function is not part of this file.");
    return facts;
  }

  /** For a statement, or a part of JSX. */
  summaryOf(node: Statement | Expression): Summary {
    return this.summaries.get(node) ?? emptySummary();
  }

  carries({ hasSeed, reads }: Summary, routine: Routine): boolean {
    if (hasSeed) return true;
    for (let at: Routine | undefined = routine; at; at = this.factsOf(at).parent) {
      const { carriers } = this.factsOf(at);
      for (const name of carriers.size < reads.size ? carriers : reads) {
        if (reads.has(name) && carriers.has(name) && (this.ownerOf(name, routine) === at || at.isClass)) return true;
      }
    }
    return false;
  }

  /** The function whose variable a name is, seen from another. */
  ownerOf(name: string, routine: Routine): Routine {
    const { locals, parent } = this.factsOf(routine);
    const isOwn = name.startsWith("self.") ? routine.isClass : locals.has(name);
    return isOwn || !parent ? routine : this.ownerOf(name, parent);
  }

  /** How code that runs at some other time changes a variable: another function, or a subclass. */
  changesElsewhere(name: string, owner: Routine, running: Routine): Write[] {
    return (this.writes.get(name) ?? []).filter(
      ({ kind, routine }) =>
        kind !== "pass" &&
        routine !== owner &&
        !covers(running, routine) &&
        (owner.isClass || this.ownerOf(name, routine) === owner),
    );
  }

  /** Whether text that could not be parsed lies in a function itself, and not in one inside it. */
  isFaulty(routine: Routine): boolean {
    this.faulty ??= new Set(
      this.code.faults
        .slice(0, mostFaults)
        .map((at) => [...this.routines.keys()].findLast(({ start, end }) => start <= at && at <= end)),
    );
    return this.code.faults.length > mostFaults || this.faulty.has(routine);
  }

  /** The variables with such a name. */
  namesLike(pattern: RegExp): readonly string[] {
    const names = this.alike.get(pattern) ?? [...this.writes.keys()].filter((name) => pattern.test(name));
    this.alike.set(pattern, names);
    return names;
  }

  /** What a function changes outside itself. */
  effectsOf(routine: Routine): Write[] {
    return this.factsOf(routine).whole.writes.filter(
      (write) => write.kind !== "pass" && !covers(routine, this.ownerOf(write.name, write.routine)),
    );
  }

  private addRoutine(routine: Routine, parent: Routine | undefined, holder: Expression | undefined): Summary {
    const whole = emptySummary();
    this.routines.set(routine, { parent, holder, locals: new Set(), statements: [], carriers: new Set(), whole });
    for (const parameter of routine.parameters) this.addPattern(parameter, "declare", routine, whole);
    this.addBlock(routine.body, routine, whole);
    return whole;
  }

  private addBlock(block: readonly Statement[], routine: Routine, whole: Summary): void {
    for (const each of block) {
      const summary = emptySummary();
      this.summaries.set(each, summary);
      this.factsOf(routine).statements.push(each);
      for (const [index, part] of each.parts.entries()) {
        if (each.kind === "each" && index === 0) this.addPattern(part, "declare", routine, summary);
        else if (each.kind !== "throw") this.add(part, routine, summary);
      }
      merge(whole, summary);
      const [test, end] = [each.parts[0], each.blocks[0]?.at(-1)?.end];
      if (each.kind === "if" && test && end) this.guards.push({ test, body: { start: test.end, end } });
      for (const inner of each.blocks) this.addBlock(inner, routine, whole);
    }
  }

  private write(node: Expression, kind: Write["kind"], routine: Routine, summary: Summary): void {
    let base: Expression | undefined = node;
    while (base?.kind === "member") base = base.parts[0];
    if (base?.kind !== "name" || !base.name) return;
    const { name, start, end } = base;
    const how = base === node || kind === "pass" ? kind : "change";
    const write: Write = { name, start, end, routine, kind: how, key: `${how} ${name}` };
    if (write.kind === "declare") this.factsOf(routine).locals.add(name);
    summary.writes.push(write);
    if (!this.writes.get(name)?.push(write)) this.writes.set(name, [write]);
  }

  private addPattern(node: Expression, kind: Write["kind"], routine: Routine, summary: Summary): void {
    if (node.kind === "name" || node.kind === "member") this.write(node, kind, routine, summary);
    for (const [index, part] of node.parts.entries()) {
      const isValue =
        node.kind === "member" || (node.kind === "default" ? index > 0 : node.kind === "pair" && index === 0);
      if (isValue) this.add(part, routine, summary);
      else this.addPattern(part, kind, routine, summary);
    }
  }

  /** In a message or a comparison, text that names an entry point starts nothing. */
  private add(node: Expression, routine: Routine, summary: Summary, isMention = false, holder?: Expression): void {
    const { 0: first, 1: second } = node.parts;
    if (node.kind === "template" || node.kind === "shown" || node.value?.kind === "text") this.texts.push(node);
    if (node.kind === "operator" && (node.name === "?:" || node.name === "&&") && first && second)
      this.guards.push({ test: first, body: second });
    if (node.kind === "literal") this.addLiteral(node, routine, summary, isMention);
    else if (node.kind === "name" && node.name) {
      summary.reads.add(node.name);
      const read = { node, routine };
      if (!isMention && !this.reads.get(node.name)?.push(read)) this.reads.set(node.name, [read]);
    } else if (node.routine) merge(summary, this.addRoutine(node.routine, routine, holder));
    else if (node.kind === "assign" && first) {
      const kind = node.name === "declare" ? "declare" : node.name === "+" ? "append" : "assign";
      this.addPattern(first, kind, routine, summary);
      if (kind === "append") summary.reads.add(dottedName(first));
      if (second) this.add(second, routine, summary, isMention);
    } else if (node.kind === "call" && first) this.addCall(node, first, routine, summary, isMention);
    else if (node.kind === "shown") {
      for (const part of node.parts) {
        const own = emptySummary();
        this.summaries.set(part, own);
        this.add(part, routine, own, isMention);
        merge(summary, own);
      }
    } else {
      const compares = node.kind === "operator" && /^(?:==|in)$/.test(node.name ?? "");
      const inner = node.kind === "table" ? node : node.kind === "pair" ? holder : undefined;
      const key = node.kind === "member" ? second : node.kind === "pair" ? first : undefined;
      for (const part of node.parts)
        this.add(part, routine, summary, isMention || ((compares || part === key) && isConstant(part)), inner);
    }
  }

  private addLiteral(node: Expression, routine: Routine, summary: Summary, isMention: boolean): void {
    const { value, start, end } = node;
    if (value?.kind !== "text" || isMention) return;
    const holdsFlag = /(?:^|\s)--[a-z]/.test(value.text);
    const isSeed = this.marks.isEntryPoint(value.text, this.code.source.text.slice(start, end + 80));
    node.isTelling ||= holdsFlag || isSeed;
    if (holdsFlag) this.flags.push({ node, routine });
    if (!isSeed) return;
    this.seeds.set(node, textOf(value.fragments.map((fragment) => ({ ...fragment, seed: start }))));
    summary.hasSeed = true;
  }

  private addCall(node: Expression, callee: Expression, routine: Routine, summary: Summary, isMention: boolean): void {
    const name = lastName(dottedName(callee));
    const receiver = callee.kind === "member" ? callee.parts[0] : undefined;
    const mentions = onlyMentions(node);
    const searches =
      /^(?:(?:starts|ends)[wW]ith|includes|index(?:Of)?|count|r?find|remove(?:prefix)?|search|match)$/.test(name);
    const appends = appending.test(name);
    if (receiver && (appends || changing.test(name)))
      this.write(receiver, appends ? "append" : "change", routine, summary);
    if (name === "useState") summary.reads.add(controlsName);
    if (this.isLauncher(callee)) summary.hasSeed = true;
    this.add(callee, routine, summary, isMention || (appends && receiver?.kind === "name"));
    for (const argument of node.parts.slice(1)) {
      const passed = argument.kind === "keyword" ? argument.parts[0] : argument;
      if (passed && !mentions) this.write(passed, "pass", routine, summary);
      if (name === "add_argument" && argument.value?.kind === "text") this.declaredFlags.add(argument.value.text);
      const isSought = argument.kind === "literal" && (searches || (name === "replace" && argument === node.parts[1]));
      this.add(argument, routine, summary, isMention || mentions || isSought);
    }
  }

  private isLauncher({ dotted }: Expression): boolean {
    return this.marks.launchers.has(lastName(dotted)) || this.marks.constructors?.has(dotted) === true;
  }

  /** A class, or a process as in `self.engine = Engine(…)`. Code that reads one need not be followed for its sake. */
  private givesNoCommand({ parts: [first] }: Statement): boolean {
    const value = first?.kind === "assign" ? first.parts[1] : undefined;
    if (value?.routine?.isClass) return true;
    const callee = value?.kind === "call" ? value.parts[0] : undefined;
    return callee !== undefined && (this.isLauncher(callee) || callee.dotted.startsWith("subprocess."));
  }

  private spreadCarriers(): boolean {
    let hasGrown = false;
    for (const [routine, { statements }] of this.routines) {
      for (const each of statements) {
        const summary = this.summaryOf(each);
        if (!this.carries(summary, routine) || this.givesNoCommand(each)) continue;
        for (const { name, kind, routine: writer } of summary.writes) {
          if (kind === "pass" || writer !== routine) continue;
          const { carriers } = this.factsOf(this.ownerOf(name, routine));
          hasGrown ||= !carriers.has(name);
          carriers.add(name);
        }
      }
    }
    return hasGrown;
  }
}

function isConstant({ kind, parts }: Expression): boolean {
  return kind === "literal" || (kind === "list" && parts.every(isConstant));
}

function emptySummary(): Summary {
  return { reads: new Set(), writes: [], hasSeed: false };
}

function merge(into: Summary, { reads, writes, hasSeed }: Summary): void {
  for (const name of reads) into.reads.add(name);
  for (const write of writes) into.writes.push(write);
  into.hasSeed ||= hasSeed;
}
