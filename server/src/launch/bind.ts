import { allowsChoice, type Flag, isFieldOption, isSwitch } from "../catalog/flag-set";
import type { Value } from "../catalog/format";
import { isUnknown, sliceText } from "../text/source";
import type { Argument, Binding, Fault, FlagUse } from "./binding";
import { helpFlag, type Parser } from "./entry-options";
import type { DeclaredFlag } from "./option-table";
import { convert } from "./python-values";
import { type Word, wordOf } from "./word";

/** What configuration adds to a parser, for forks and plugins. */
export interface Extras {
  isFlag(spelling: string): boolean;
  isChoice(flag: Flag, value: string): boolean;
  /** A flag that this parser lacks, as another release or another engine declares it. */
  knownElsewhere?(spelling: string): Flag | undefined;
}

const noExtras: Extras = { isFlag: () => false, isChoice: () => false };

/** How argparse sorts a word before it assigns any. An `unknown` word may be a flag or a value. */
type Token =
  | { readonly kind: "value" | "unknown" | "unknown-flag" | "terminator" }
  | { readonly kind: "flag"; readonly spelling: string; readonly matches: readonly DeclaredFlag[] };

/** Assigns words to flags as argparse does, but goes on after a fault. Required flags are the caller's concern. */
export function bind(words: readonly Word[], parser: Parser, extras: Extras = noExtras): Binding {
  return new Binder(words, parser, extras).run();
}

function knownPrefix(word: Word): string {
  const unknownAt = isUnknown(word) ? word.fragments.findIndex(isUnknown) : -1;
  if (unknownAt < 0) return word.text;
  return word.fragments.slice(0, unknownAt).reduce((text, fragment) => text + fragment.text, "");
}

function tokenOf(word: Word, { options }: Parser): Token {
  const text = knownPrefix(word);
  if (text === "" && isUnknown(word)) return { kind: "unknown" };
  if (!text.startsWith("-")) return { kind: "value" };
  const equals = text.indexOf("=");
  if (equals < 0 && isUnknown(word)) return { kind: text.startsWith("--") ? "unknown-flag" : "unknown" };
  if (text === "-") return { kind: "value" };
  if (text === "--") return { kind: "terminator" };
  const spelling = equals < 0 ? text : text.slice(0, equals);
  const all = options.match(spelling);
  const matches = word.isField ? fieldsAmong(all, spelling) : all;
  const isValue = matches.length === 0 && (isNegativeNumber(text) || text.includes(" "));
  return isValue ? { kind: "value" } : { kind: "flag", spelling, matches };
}

function fieldsAmong(options: readonly DeclaredFlag[], spelling: string): DeclaredFlag[] {
  return options.filter(({ flag }) => isFieldOption(flag, spelling));
}

function isNegativeNumber(text: string): boolean {
  return text[1] !== "-" && /^-(?:\p{Nd}+|\p{Nd}*\.\p{Nd}+)\n?$/u.test(text);
}

function valueCounts(flag: Flag): { least: number; most: number } {
  const nargs = isSwitch(flag) ? 0 : (flag.nargs ?? 1);
  if (typeof nargs === "number") return { least: nargs, most: nargs };
  return { least: nargs === "+" ? 1 : 0, most: nargs === "?" ? 1 : Infinity };
}

class Binder {
  private readonly tokens: readonly Token[];
  private readonly uses: FlagUse[] = [];
  private readonly faults: Fault[] = [];
  private readonly foreign: Argument[] = [];
  private lastUnknownWord: Binding["lastUnknownWord"] = undefined;
  private hasModelFlag: boolean | undefined;
  private next = 0;

  constructor(
    private readonly words: readonly Word[],
    private readonly parser: Parser,
    private readonly extras: Extras,
  ) {
    this.tokens = words.map((word) => tokenOf(word, parser));
  }

  run(): Binding {
    for (let word = this.words[0]; word; word = this.words[this.next]) {
      const index = this.next++;
      const token = this.tokens[index];
      if (token?.kind === "flag") this.bindFlag(word, index, token.spelling, token.matches);
      else if (token?.kind === "terminator") this.stray([word, ...this.take(Infinity, () => true)], index);
      else if (!this.bindPositionalModel(word, index)) {
        if (token?.kind === "value") this.stray([word, ...this.takeLiteralValues()], index);
        else this.open(word, index);
      }
    }
    const { uses, foreign, lastUnknownWord } = this;
    // No parser converts or checks a field's value.
    const faults = this.faults.filter(
      (fault) => fault.kind === "unknown" || !(fault.kind === "stray" ? fault.after : fault.argument)?.word.isField,
    );
    return { uses, faults, foreign, lastUnknownWord, asksForHelp: uses.some((use) => use.flag === helpFlag) };
  }

  private take(most: number, accepts: (token: Token) => boolean): Word[] {
    const start = this.next;
    for (let token = this.tokens[start]; token && this.next - start < most && accepts(token); ) {
      token = this.tokens[++this.next];
    }
    return this.words.slice(start, this.next);
  }

  private takeLiteralValues(): Word[] {
    return this.take(Infinity, (token) => token.kind === "value");
  }

  /** The word may hold flags, and the values that follow may be theirs. */
  private open(word: Word, index: number): void {
    this.lastUnknownWord = { word, index };
    this.takeLiteralValues();
  }

  private stray(words: Word[], index: number): void {
    const previous = this.words[index - 1];
    // Unknown words just before may be none at all, or end in a flag.
    if (previous?.doubt === "words") this.lastUnknownWord = { word: previous, index: index - 1 };
    else if (this.parser.entry !== "trainer" || this.followsUse(previous)) {
      this.faults.push({ kind: "stray", words, after: this.followsUse(previous) });
    }
  }

  private followsUse(previous: Word | undefined): FlagUse | undefined {
    const last = this.uses.at(-1);
    return last && (last.word === previous || last.values.at(-1) === previous) ? last : undefined;
  }

  /** `sglang serve MODEL`: the first word that is left once `--model-type` is taken out. */
  private bindPositionalModel(word: Word, index: number): boolean {
    const { entry, flags, options } = this.parser;
    const option = options.find("--model-path");
    if (entry !== "serve" || !flags.traits.serve?.positionalModel || !option || word.text.startsWith("-")) return false;
    const isTakenOut = (use: FlagUse): boolean => use.option.exactOnly === true || use.word.addedBy === "config";
    const isFirst =
      !this.lastUnknownWord && this.faults.length + this.foreign.length === 0 && this.uses.every(isTakenOut);
    if (!isFirst || word.addedBy === "config") return false;
    if (this.tokens[index]?.kind === "unknown") {
      // It is only taken for the model while no flag names one.
      if (this.words.some(({ text }) => /^--model(?:-path)?(?:=|$)/.test(text))) return false;
      if (word.doubt === "words") this.open(word, index);
    }
    const value = isUnknown(word) ? undefined : word.text;
    this.uses.push({ word, spelling: "", values: [word], inline: false, flag: option.flag, option, value, index });
    return true;
  }

  private bindFlag(word: Word, index: number, spelling: string, matches: readonly DeclaredFlag[]): void {
    const inline = spelling.length < word.text.length;
    const inlineValues = inline
      ? [wordOf(sliceText(word, spelling.length + 1).fragments, word.site, word.addedBy)]
      : [];
    const { 0: option, 1: rival } = matches;
    const isExtra = option?.text !== spelling && this.extras.isFlag(spelling);
    if (option && !rival && !isExtra) {
      const values = inline ? inlineValues : this.takeValuesOf(option.flag);
      this.bindUse({ word, spelling, values, inline }, option, index);
      return;
    }
    const known = inline || word.site?.syntax === "pair" ? undefined : this.extras.knownElsewhere?.(spelling);
    const values = inline ? inlineValues : known ? this.takeValuesOf(known) : this.takeValuesOfUnknownFlag();
    const isGuessed = !inline && !known && word.site?.syntax !== "pair" && this.mayBeOthers(values);
    const argument = { word, spelling, inline, values, isGuessed };
    if (isExtra || this.parser.options.isForeign(spelling)) this.foreign.push(argument);
    else this.faults.push(rival ? { kind: "ambiguous", argument, matches } : { kind: "unknown", argument });
  }

  private takeValuesOf(flag: Flag): Word[] {
    const { least, most } = valueCounts(flag);
    const start = this.next;
    const values = this.take(most, (token) => token.kind === "value" || token.kind === "unknown");
    for (let index = start + Math.max(least, 1); index < this.next; index++) {
      if (this.tokens[index]?.kind === "unknown") this.lastUnknownWord = { word: this.words[index] as Word, index };
    }
    return values;
  }

  /** Nothing tells how many values an unknown flag has, so it gets all that could be, and one fault causes no second. */
  private takeValuesOfUnknownFlag(): Word[] {
    const index = this.next;
    const first = this.take(1, (token) => token.kind === "unknown");
    if (first[0]?.doubt === "words") this.lastUnknownWord = { word: first[0], index };
    return [...first, ...this.takeLiteralValues()];
  }

  /** Whether the words after an unknown flag may be more flags, or the model of `sglang serve`. */
  private mayBeOthers(values: readonly Word[]): boolean {
    if (values.length > 1 || values.some(isUnknown)) return true;
    if (values.length === 0 || this.parser.entry !== "serve") return false;
    this.hasModelFlag ??= this.words.some(({ text }) => /^--model(?:-path)?(?:=|$)/.test(text));
    return !this.hasModelFlag && !this.uses.some(({ spelling }) => spelling === "");
  }

  private bindUse(argument: Argument, option: DeclaredFlag, index: number): void {
    const { flag } = option;
    const { word, spelling, values, inline } = argument;
    const use = { word, spelling, values, inline, flag, option, index, value: undefined as Value | undefined };
    this.uses.push(use);
    const { least, most } = valueCounts(flag);
    if (most === 0 && inline) this.faults.push({ kind: "unexpected-value", argument: use });
    else if (flag.action === "deprecated_error") this.faults.push({ kind: "removed", argument: use });
    else if (values.length >= least) use.value = this.storedValue(use);
    else if (!values.some(({ doubt }) => doubt === "words")) this.faults.push({ kind: "missing-value", argument: use });
  }

  private storedValue(use: FlagUse): Value | undefined {
    const { flag } = use;
    if (flag.action === "boolean_optional") return !use.option.bare.startsWith("--no-");
    if (isSwitch(flag)) return flag.const ?? flag.action !== "store_false";
    if (flag.nargs === "?" && use.values.length === 0) return flag.const ?? null;
    const values = use.values.map((word) => this.converted(word, use));
    if (!values.every((value) => value !== undefined)) return undefined;
    if (flag.action === "deprecated_store_const") return flag.const;
    return flag.nargs === undefined || flag.nargs === "?" ? values[0] : values;
  }

  private converted(word: Word, argument: FlagUse): Value | undefined {
    // Python versions disagree about `--x=--`.
    if (isUnknown(word) || word.text === "--") return undefined;
    const { flag } = argument;
    const conversion = convert(word.text, flag, this.parser.flags.traits);
    if ("expected" in conversion) {
      this.faults.push({ kind: "bad-type", argument, value: word, expected: conversion.expected });
      return undefined;
    }
    const { value } = conversion;
    if (allowsChoice(flag, value)) return value;
    if (this.extras.isChoice(flag, word.text)) return value;
    this.faults.push({ kind: "bad-choice", argument, value: word });
    return undefined;
  }
}
