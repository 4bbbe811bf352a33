import type { GluedFlag } from "../../launch/python-observations";
import { type Word, wordOf } from "../../launch/word";
import { endOfContent, isString, literalFragments, stringPieces } from "../../syntax/python/strings";
import type { PythonNode, PythonTree } from "../../syntax/python/tree";
import { splitWords } from "../../syntax/split-words";
import { type Fragment, mappedText, type Origin, originOf } from "../../text/source";
import { unknownAt } from "../../text/substitute";

/** Words as the author meant them: two that run together are kept apart, and noted. */
export interface Words {
  readonly words: Word[];
  readonly glued: GluedFlag[];
}

interface Piece {
  readonly node: PythonNode;
  readonly fragments: readonly Fragment[];
  readonly startsFlag: boolean;
  /** Whether it ends so that a flag right behind it cannot be meant as part of its last word. */
  readonly endsInWord: boolean;
}

function piecesOf(tree: PythonTree, expression: PythonNode, doubt: "word" | "words"): Piece[] {
  return stringPieces(tree, expression).map((node) => {
    const fragments = isString(node) ? literalFragments(tree, node, doubt) : [unknownAt(tree.origin(node), doubt)];
    const { text } = mappedText(fragments);
    return { node, fragments, startsFlag: /^--[a-z]/.test(text), endsInWord: /[^\s=\\]$/.test(text) };
  });
}

/** A name that `%` or `.format` completes is not known. */
function wordOfText(fragments: readonly Fragment[]): Word {
  const word = wordOf(fragments);
  return /^-[^=]*[{%$]/.test(word.text) && !word.doubt ? wordOf([unknownAt(originOf(word), "word")]) : word;
}

/** What is added at the end of a string that is never closed, or that the parser made up of broken text, lands amiss. */
function isClosed(tree: PythonTree, node: PythonNode): boolean {
  const text = tree.text(node);
  return /^[A-Za-z]*["']/.test(text) && /["']$/.test(text);
}

/** The words of a string that is split at white space. */
export function wordsOfString(tree: PythonTree, expression: PythonNode): Words {
  const fragments: Fragment[] = [];
  const gaps = new Map<number, Origin>();
  let length = 0;
  let previous: Piece | undefined;
  for (const piece of piecesOf(tree, expression, "words")) {
    if (piece.startsFlag && previous?.endsInWord) {
      fragments.push({ text: " " });
      length++;
      if (isString(previous.node) && isClosed(tree, previous.node)) gaps.set(length, endOfContent(tree, previous.node));
    }
    fragments.push(...piece.fragments);
    length += mappedText(piece.fragments).text.length;
    if (piece.fragments.length > 0) previous = piece;
  }
  const result: Words = { words: [], glued: [] };
  for (const split of splitWords(mappedText(fragments), "joins")) {
    const [before, flag, gap] = [result.words.at(-1), wordOfText(split.fragments), gaps.get(split.start)];
    if (before && gap) result.glued.push({ kind: "glued-flag", before, flag, gap, missing: "space" });
    result.words.push(flag);
  }
  return result;
}

/** Adds the word of a list's item. */
export function addItem(tree: PythonTree, item: PythonNode, { words, glued }: Words): void {
  const groups: Piece[][] = [];
  for (const piece of piecesOf(tree, item, "word")) {
    const group = groups.at(-1);
    const lacksComma = item.name === "ContinuedString" && piece.startsFlag && group?.at(-1)?.endsInWord;
    if (group && !lacksComma) group.push(piece);
    else groups.push([piece]);
  }
  for (const [index, group] of groups.entries()) {
    const flag = wordOfText(group.flatMap((piece) => piece.fragments));
    const [before, last] = [words.at(-1), groups[index - 1]?.at(-1)?.node];
    const end = last && isClosed(tree, last) && last.to;
    if (before && end) {
      glued.push({ kind: "glued-flag", before, flag, gap: originOf(tree.source, end, end), missing: "comma" });
    }
    words.push(flag);
  }
}
