import { type Argument, wordsOf } from "../launch/binding";
import type { Condition } from "../launch/launch";
import type { Word } from "../launch/word";
import { covers, type Expression, type Statement } from "../syntax/builder/code";
import type { Builder } from "../syntax/builder/readers";
import { indentationAt, lineEnd, lineStart, startsLine } from "../text/lines";
import type { Span } from "../text/place";
import { editAt, originOf, traceTo } from "../text/source";
import { type Edits, insertAt, together } from "./edits";

// What a fix writes in the Python or JavaScript around a command, rather than in the command.

const mostSpellings = 4;

function writtenAt({ outline: { code } }: Builder, word: Word | undefined): Span | undefined {
  return word && traceTo(originOf(word, word.text.length - 1), code.source, "definition");
}

function innermost<Item>(items: readonly Item[], spanOf: (item: Item) => Span, inner: Span): Item | undefined {
  const size = (item: Item): number => spanOf(item).end - spanOf(item).start;
  return items.filter((item) => covers(spanOf(item), inner)).sort((a, b) => size(a) - size(b))[0];
}

/**
 * Narrows the test that the arguments are under, or else puts their statements under a test of their own. Which name
 * the scenario goes by at that place is a guess, and only reading the result proves one.
 */
export function gateInCode(builder: Builder, gated: readonly Argument[], branch: Condition | undefined): Edits[] {
  const { code, guards, routines } = builder.outline;
  const { source, isPython } = code;
  const [value] = branch?.selects?.values ?? [];
  const all = [...routines.values()].flatMap(({ statements }) => statements);
  const spans = gated
    .flatMap(({ word }) => writtenAt(builder, word) ?? [])
    .map((span) => placeOfUse(builder, all, span));
  const [first] = spans;
  if (!branch?.selects || !value || !/^[\w. -]+$/.test(value) || !first || spans.length < gated.length) return [];
  const tests = new Set(spans.map((span) => innermost(guards, ({ body }) => body, span)?.test));
  const statements = new Set(spans.map((span) => innermost(all, (each) => each, span)));
  const line = source.text.slice(lineStart(source.text, [...tests][0]?.start ?? first.start), first.end);
  const quote = /["']/.exec(line)?.[0] ?? '"';
  return spellingsOf(branch.selects.variable, source.text, first.start).flatMap((name) => {
    const exclusion =
      value === "true"
        ? `${isPython ? "not " : "!"}${name}`
        : `${name} ${branch.holds ? "!" : "="}${isPython ? "=" : "=="} ${quote}${value}${quote}`;
    return [
      together([...tests].map((test) => test && narrowed(builder, test, exclusion))),
      together([...statements].map((each) => each && guarded(builder, each, exclusion))),
    ];
  });
}

/** A constant under no test, which is read once, counts as written where it is read. */
function placeOfUse({ outline }: Builder, statements: readonly Statement[], span: Span): Span {
  const definition = innermost(statements, (each) => each, span);
  const [write] = definition ? outline.summaryOf(definition).writes : [];
  const [read, other] = (write?.kind === "declare" && outline.reads.get(write.name)) || [];
  return read && !other && !outline.guards.some(({ body }) => covers(body, span)) ? read.node : span;
}

/** `vals.scenario` may be `scenario` or `values.scenario` in another function. The nearest come first. */
function spellingsOf(variable: string, text: string, near: number): string[] {
  const key = /(\w+)["']?[\])]?$/.exec(variable)?.[1] ?? variable;
  const used = [...text.matchAll(new RegExp(String.raw`(?<![\w."'])(?:\w+\.){0,3}${key}\b(?!["'])`, "g"))];
  const nearest = used.sort((a, b) => Math.abs(a.index - near) - Math.abs(b.index - near)).map(([name]) => name);
  const owners = [...text.slice(Math.max(near - 300, 0), near).matchAll(/\b(\w+)\.\w+ *[=!]=/g)].map(
    ([, owner]) => `${owner}.${key}`,
  );
  return [...new Set([...owners.slice(-1), variable, ...nearest])].slice(0, mostSpellings);
}

function narrowed({ outline: { code } }: Builder, test: Expression, exclusion: string): Edits {
  const written = code.source.text.slice(test.start, test.end);
  const bindsLooser = /\|\||\?[^.]|\b(?:or|if|lambda)\b|[^=!<>]=[^=]/.test(written) && test.name !== "&&";
  const addition = `${code.isPython ? " and" : " &&"} ${exclusion}`;
  return together([
    bindsLooser ? insertAt(code, test.start, "(") : [],
    insertAt(code, test.end, bindsLooser ? `)${addition}` : addition),
  ]);
}

/** Only for a statement that adds to something, and has its lines to itself. */
function guarded({ outline }: Builder, each: Statement, exclusion: string): Edits {
  const { source, isPython } = outline.code;
  const { text } = source;
  const adds = outline.summaryOf(each).writes.some(({ kind }) => kind === "append") && each.kind === "expression";
  const isAlone =
    startsLine(text, each.start) && /^\s*(?:$|#|\/\/)/.test(text.slice(each.end, lineEnd(text, each.end)));
  // Under a test with no braces, a new `if` would take the old one's `else`.
  const isBraceless =
    !isPython &&
    /(?:\)|\belse)\s*$/.test(text.slice(Math.max(each.start - 200, 0), each.start)) &&
    /^\s*else\b/.test(text.slice(each.end, each.end + 200));
  if (!adds || !isAlone || isBraceless) return undefined;
  const indentation = indentationAt(text, each.start);
  const step = indentation.includes("\t") ? "\t" : "    ";
  return editAt(
    originOf(source, each.start, each.start),
    isPython ? `if ${exclusion}:\n${indentation}${step}` : `if (${exclusion}) `,
  );
}

/** The start of the nearest line, at or above a word's, before which a comment can stand. */
function lineFor(builder: Builder, word: Word | undefined): number | undefined {
  const { code, texts } = builder.outline;
  const { text } = code.source;
  const span = writtenAt(builder, word);
  if (!span) return undefined;
  let at = lineStart(text, span.start);
  const isInside = (): boolean =>
    texts.some(({ start, end }) => start < at && at < end) || /\\\r?\n$/.test(text.slice(Math.max(at - 3, 0), at));
  while (at > 0 && isInside()) at = lineStart(text, at - 1);
  return at;
}

export function commentInCode(builder: Builder, argument: Argument, comment: string): Edits {
  const { code } = builder.outline;
  const at = lineFor(builder, wordsOf(argument).at(-1));
  return at === undefined
    ? undefined
    : insertAt(code, at, `${indentationAt(code.source.text, at)}${code.isPython ? "#" : "//"} ${comment}\n`);
}

/** Whether a comment speaks of an argument: any beside a line that it has to itself, or one that matches `topic` nearby. */
export function hasCommentInCode(builder: Builder, argument: Argument, topic: RegExp): boolean {
  const { text } = builder.outline.code.source;
  const comment = /(?:^|\s)(?:#|\/\/|\/?\*)(?!\s*launchlint:).*/g;
  return wordsOf(argument).some((word) => {
    const at = lineFor(builder, word);
    if (at === undefined) return false;
    const end = lineEnd(text, writtenAt(builder, word)?.end ?? at);
    const beside = text.slice(at === 0 ? 0 : lineStart(text, at - 1), end);
    const isAlone = !/--\w.*--\w/s.test(text.slice(at, end));
    const nearby = text.slice(0, end).split("\n").slice(-8).join("\n");
    return (isAlone && beside.search(comment) >= 0) || topic.test(nearby.match(comment)?.join("\n") ?? "");
  });
}
