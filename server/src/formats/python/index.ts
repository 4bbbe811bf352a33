import { directiveMarker, directivesIn } from "../../launch/directive";
import { spanOf } from "../../syntax/builder/code";
import { lowerPython } from "../../syntax/python/lower";
import { enclosing, isStatement, PythonTree } from "../../syntax/python/tree";
import { unlessPastLimit, withinNesting } from "../../text/limits";
import type { Span } from "../../text/place";
import { originOf, type Source } from "../../text/source";
import { subjectOfComment } from "../builder/comments";
import { builderMarksIn, mayBuild, readBuilders, startsCommand } from "../builder/index";
import type { FormatReader } from "../context";
import { type Format, hashComments } from "../format";
import { mayConstruct } from "./constructors";
import { readEngines } from "./engine";
import { readFieldLookups } from "./field-lookups";
import { hasLookups, notePlainLookups, plainLookupsAmong, plainLookupsIn, statementsOfLookups } from "./lookup-scan";
import { gpuOfModalApp, mayBuildImage, releaseOfModalImage } from "./modal";
import { isInOwnPackage } from "./own-package";

const kinds = [
  "AssignStatement",
  "CallExpression",
  "Comment",
  "ImportStatement",
  "String",
  "TryStatement",
  "TypeDef",
  "WithStatement",
];

const longText = 8000;

const readPython: FormatReader = (source, outer, context) => {
  const constructs = mayConstruct(source.text, outer.prelude);
  const { text } = source;
  const builds = mayBuild(text, context) && (text.length < longText || hasEntryPoint(source));
  const plainLookups = plainLookupsIn(source, context);
  notePlainLookups(plainLookups ?? [], source, context);
  const hasOnlyLookups = !constructs && !builds && !text.includes(directiveMarker);
  const needsNoTree = plainLookups && hasOnlyLookups;
  const isPartial = needsNoTree || (hasOnlyLookups && !context.wantsEveryLookup && !mayBuildImage(text));
  const { reading } = context;
  if (isPartial) {
    reading.uncounted ??= [];
    reading.uncounted.push(() => unlessPastLimit(() => new PythonTree(source, []).faultOffsets.length) ?? 0);
  }
  if (needsNoTree) return;
  const tree = new PythonTree(source, kinds, isPartial ? statementsOfLookups(source) : undefined);
  if (!isPartial) reading.syntaxErrors += tree.faultOffsets.length;
  for (const comment of tree.all("Comment")) {
    if (!tree.text(comment).includes(directiveMarker)) continue;
    const origin = originOf(source, comment.from, comment.from + tree.text(comment).trimEnd().length);
    const leading = comment.from < firstCode(tree);
    reading.directives.push(
      ...directivesIn({
        origin,
        subject: subjectOfComment(source, spanOf(comment), (start) => statementAt(tree, start)),
        leading,
      }),
    );
  }
  const image = releaseOfModalImage(tree);
  const gpuType = gpuOfModalApp(text);
  const launchContext = { ...outer, ...(image && { release: image }), ...(gpuType && { resources: { gpuType } }) };
  if (constructs) readEngines(tree, launchContext, context);
  if (!plainLookups) readFieldLookups(tree, launchContext, context);
  notePlainLookups(plainLookupsAmong(tree.skipped, source, context), source, context);
  if (builds) readBuilders(() => lowerPython(tree), launchContext, context);
};

/** Told from the statements that name one, which in a long text are few. */
function hasEntryPoint(source: Source): boolean {
  const tree = new PythonTree(source, [], { offsets: builderMarksIn(source.text), whole: /(?!)/ });
  return tree.skipped.length === 0 || withinNesting(() => startsCommand(lowerPython(tree)));
}

/** A module's docstring is not code. */
function firstCode(tree: PythonTree): number {
  let node = tree.top.firstChild;
  while (node && (node.name === "Comment" || node.firstChild?.name === "String")) node = node.nextSibling;
  return node?.from ?? tree.source.text.length;
}

function statementAt(tree: PythonTree, start: number): Span | undefined {
  const statement = enclosing(tree.top.resolveInner(start, 1), isStatement);
  return statement && spanOf(statement);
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
  // A page's snippet leaves its imports out.
  marks: /\bsgl\.(?:Engine|Runtime)\(/,
  mayLaunch: ({ file, text }, workspace) => hasLookups(text) && isInOwnPackage(file, workspace()),
  comments: hashComments,
  completion: { forms: ["keyword", "string", "word"], needsComma: true },
};
