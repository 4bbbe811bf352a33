import { namesAssignedBy } from "./arithmetic";
import { type Function as FunctionNode, walk } from "./syntax";

/** What can be told of a function without following it. */
export interface Summary {
  /** The variables that it may change for its caller. */
  readonly assigns: ReadonlySet<string>;
  /** The names of its commands, as written. */
  readonly calls: ReadonlySet<string>;
  /** Whether one of its commands has a mark, or brings in more code. */
  readonly mayMatter: boolean;
  readonly size: number;
}

const summaries = new WeakMap<FunctionNode, Summary>();

function ownSummary(node: FunctionNode, text: string, marks: RegExp): Summary {
  const [assigns, locals, calls] = [new Set<string>(), new Set<string>(), new Set<string>()];
  let mayMatter = false;
  walk(node.body, (inner) => {
    if (inner.type === "Assignment") assigns.add(inner.name);
    else if (inner.type === "For") assigns.add(inner.name.text);
    else if (inner.type === "HereDocBody") mayMatter ||= marks.test(inner.text);
    else if (inner.type === "ArithmeticCommand" && inner.expression) {
      for (const name of namesAssignedBy(inner.expression)) assigns.add(name);
    } else if (inner.type === "Command") {
      const name = inner.name?.text ?? "";
      const written = text.slice(inner.pos, inner.end);
      calls.add(name);
      mayMatter ||= name !== "echo" && (name === "eval" || marks.test(written));
      for (const [, assigned = ""] of written.matchAll(/\$\{(\w+):?=/g)) assigns.add(assigned);
      const named = name === "local" ? locals : /^(?:read|mapfile|unset|printf)$/.test(name) ? assigns : undefined;
      for (const word of named ? inner.args : []) named?.add(word.type === "Assignment" ? word.name : word.text);
    }
    return inner.type !== "Word" && inner.type !== "HereDocBody";
  });
  const globals = [...assigns].filter((name) => !locals.has(name) && /^[A-Za-z_]\w*$/.test(name));
  return { assigns: new Set(globals), calls, mayMatter, size: node.end - node.pos };
}

/** A function together with all that it calls. */
export function summaryOf(
  name: string,
  find: (name: string) => { readonly node: FunctionNode; readonly script: { readonly text: string } } | undefined,
  marks: RegExp,
): Summary {
  const all = { assigns: new Set<string>(), calls: new Set([name]), mayMatter: false, size: 0 };
  for (const called of all.calls) {
    const found = find(called);
    if (!found) continue;
    const own = summaries.get(found.node) ?? ownSummary(found.node, found.script.text, marks);
    summaries.set(found.node, own);
    for (const each of own.assigns) all.assigns.add(each);
    for (const each of own.calls) all.calls.add(each);
    all.mayMatter ||= own.mayMatter;
    all.size += own.size;
  }
  return all;
}
