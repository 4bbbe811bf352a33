import { directiveMarker, directivesIn } from "../../launch/directive";
import { enclosing, isStatement, type PythonNode, PythonTree } from "../../syntax/python/tree";
import { lineStart, startsLine } from "../../text/lines";
import { type Origin, originOf } from "../../text/source";
import type { FormatReader } from "../context";
import { type Format, hashComments } from "../format";
import { mayHaveLookups, readFieldLookups } from "./field-lookups";
import { flagMarks, readFlags } from "./flags";

const kinds = [
  "AssignStatement",
  "CallExpression",
  "Comment",
  "FormatString",
  "ImportStatement",
  "String",
  "TypeDef",
  "UpdateStatement",
];

const readPython: FormatReader = (source, launchContext, context) => {
  const { text } = source;
  if (!mayHaveLookups(text, context) && !flagMarks.test(text) && !text.includes(directiveMarker)) return;
  const tree = new PythonTree(source, kinds);
  const { reading } = context;
  reading.syntaxErrors += tree.faults;
  for (const comment of tree.all("Comment")) {
    if (!tree.text(comment).includes(directiveMarker)) continue;
    const origin = originOf(source, comment.from, comment.from + tree.text(comment).trimEnd().length);
    const leading = comment.from < firstCode(tree);
    reading.directives.push(...directivesIn({ origin, subject: subjectOf(tree, comment), leading }));
  }
  readFieldLookups(tree, launchContext, context);
  readFlags(tree, launchContext, context);
};

/** A module's docstring is not code. */
function firstCode(tree: PythonTree): number {
  let node = tree.top.firstChild;
  while (node && (node.name === "Comment" || node.firstChild?.name === "String")) node = node.nextSibling;
  return node?.from ?? tree.source.text.length;
}

/** The line that a comment ends; else the statement, or the line of a longer expression, that it stands above. */
function subjectOf(tree: PythonTree, comment: PythonNode): Origin | undefined {
  const { source } = tree;
  const { text } = source;
  if (!startsLine(text, comment.from)) return originOf(source, lineStart(text, comment.from), comment.from);
  const code = /^[ \t]*(?=[^#\s])(.*)/gm;
  code.lastIndex = comment.to;
  const line = code.exec(text)?.[1];
  if (!line) return undefined;
  const start = code.lastIndex - line.length;
  const statement = enclosing(tree.top.resolveInner(start, 1), isStatement);
  return statement?.from === start ? tree.origin(statement) : originOf(source, start, code.lastIndex);
}

export const python: Format<"python"> = {
  id: "python",
  title: "Python",
  read: readPython,
  files: /\.py$/i,
  editorIds: ["python"],
  shebang: /^#![^\n]*\bpython/,
  fenceTags: /^(?:i?python3?|py)$/,
  fenceContent: /^(?:import \w|from [\w.]+ import |def \w+\()|^[^$#\n"']*(?:get|has)attr\(/m,
  guessOrder: 5,
  comments: hashComments,
  completion: { forms: ["string", "word"], needsComma: true },
};
