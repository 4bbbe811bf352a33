import { directiveMarker, directivesIn } from "../../launch/directive";
import { spanOf } from "../../syntax/builder/code";
import { lowerJavaScript } from "../../syntax/javascript/lower";
import { JavaScriptTree } from "../../syntax/javascript/tree";
import type { Span } from "../../text/place";
import { originOf } from "../../text/source";
import { subjectOfComment } from "../builder/comments";
import { mayBuild, readBuilders } from "../builder/index";
import type { FormatReader, ReadContext } from "../context";
import { checkCellCount, mayHaveCells, readCells } from "../cookbook-page/index";
import type { Format } from "../format";
import { pageRelease } from "./page-release";

/** Nobody edits a minified bundle, and following one takes many seconds. */
function isMinified(text: string): boolean {
  return text.length > 250_000 && text.split("\n").some((line) => line.length > 20_000);
}

const readJavaScript: FormatReader = (source, launchContext, context) => {
  const { text } = source;
  const mayBePage = mayHaveCells(text);
  if (!mayBePage && !mayBuild(text, context) && !text.includes(directiveMarker)) return;
  if (isMinified(text)) return;
  if (mayBePage) checkCellCount(text);
  const dialect = /\.[cm]?ts$/i.test(context.file) ? "ts" : /\.(?:[cm]?js|jsx)$/i.test(context.file) ? "jsx" : "jsx ts";
  const tree = new JavaScriptTree(source, dialect);
  context.reading.syntaxErrors += tree.faultOffsets.length;
  readDirectives(tree, context);
  if (mayBePage && readCells(() => lowerJavaScript(tree), launchContext, context)) return;
  const release = pageRelease(source) ?? launchContext.release;
  readBuilders(() => lowerJavaScript(tree), { ...launchContext, release }, context);
};

function readDirectives(tree: JavaScriptTree, { reading }: ReadContext): void {
  const { source } = tree;
  let first = tree.top.firstChild;
  while (first && /Comment$|^Hashbang$/.test(first.name)) first = first.nextSibling;
  for (const comment of tree.comments) {
    if (!tree.text(comment).includes(directiveMarker)) continue;
    const origin = originOf(source, comment.from, comment.from + tree.text(comment).trimEnd().length);
    const subject = subjectOfComment(source, origin, (start) => largestAt(tree, start));
    reading.directives.push(...directivesIn({ origin, subject, leading: !first || comment.from < first.from }));
  }
}

/** The statement, property or item that starts at an offset. */
function largestAt(tree: JavaScriptTree, start: number): Span | undefined {
  let node = tree.top.resolveInner(start, 1);
  while (node.parent?.parent && node.parent.from === start) node = node.parent;
  return /Statement$|Declaration$|^(?:Property|ObjectExpression)$/.test(node.name) ? spanOf(node) : undefined;
}

export const javascript: Format<"javascript"> = {
  id: "javascript",
  title: "JavaScript",
  read: readJavaScript,
  files: /\.(?:[cm]?[jt]s|[jt]sx)$/i,
  editorIds: ["javascript", "javascriptreact", "typescript", "typescriptreact"],
  marks: /--model-path \{\{MODEL_NAME\}\}/,
  shebang: /^#![^\n]*\b(?:node|deno|bun|tsx)\b/,
  fenceTags: /^(?:javascript|typescript|[cm]?[jt]s|[jt]sx)$/,
  comments: { write: (text) => `// ${text}`, preamble: /^(?:#![^\n]*\n)?/ },
  completion: { forms: ["string", "word"], needsComma: true },
};
