import type { Parser, SyntaxNode } from "@lezer/common";
import { cached } from "../../text/cached";
import { checkOpenBrackets, withinNesting } from "../../text/limits";
import { maskedText, type Source } from "../../text/source";

export type JavaScriptNode = SyntaxNode;

type Dialect = "ts" | "jsx" | "jsx ts";

const parsers = new Map<Dialect, Parser>();

/** The parser is a file of its own, which is loaded for the first JavaScript text. */
function parserOf(dialect: Dialect): Parser {
  return cached(parsers, dialect, () =>
    (require("@lezer/javascript") as typeof import("@lezer/javascript")).parser.configure({ dialect }),
  );
}

/** Parsed JavaScript, TypeScript or JSX. */
export class JavaScriptTree {
  readonly top: JavaScriptNode;
  readonly faultOffsets: number[] = [];
  readonly comments: JavaScriptNode[] = [];

  /** In a `.ts` file `<T>x` is a cast, and elsewhere it is JSX. */
  constructor(
    readonly source: Source,
    dialect: Dialect,
  ) {
    const text = maskedText(source);
    checkOpenBrackets(text);
    this.top = withinNesting(() => parserOf(dialect).parse(text).topNode);
    const cursor = this.top.cursor();
    while (cursor.next()) {
      const { name, isError } = cursor.type;
      if (name === "LineComment" || name === "BlockComment") this.comments.push(cursor.node);
      // The grammar wants an expression in `{/* … */}`.
      else if (isError && !(cursor.from === cursor.to && cursor.node.parent?.name === "JSXEscape"))
        this.faultOffsets.push(cursor.from);
    }
  }

  text(node: JavaScriptNode): string {
    return this.source.text.slice(node.from, node.to);
  }
}

const inertKinds = new Set([
  ...["LineComment", "BlockComment", "Optional", "Privacy", "Decorator"],
  ...["TypeAnnotation", "TypeArgList", "TypeParamList", "TypePredicate"],
]);

export function childrenOf(node: JavaScriptNode): JavaScriptNode[] {
  const children: JavaScriptNode[] = [];
  for (let child = node.firstChild; child; child = child.nextSibling) {
    if (!inertKinds.has(child.name)) children.push(child);
  }
  return children;
}

/** What stands between the commas, less the brackets around them. */
export function groupsOf(nodes: readonly JavaScriptNode[]): JavaScriptNode[][] {
  const groups: JavaScriptNode[][] = [[]];
  for (const node of nodes) {
    if (node.name === ",") groups.push([]);
    else if (!/^[()[\]{};]$/.test(node.name)) groups.at(-1)?.push(node);
  }
  if (groups.at(-1)?.length === 0) groups.pop();
  return groups;
}
