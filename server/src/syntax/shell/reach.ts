import type { Functions } from "./functions";
import type { State } from "./state";
import { type Script, type SyntaxNode, textOf, walk } from "./syntax";

/** What can be told of some code without following it. */
interface Reach {
  /** One of its commands has a mark, or brings in more code. */
  mayLaunch: boolean;
  /** The names of its commands, as written. */
  readonly calls: Set<string>;
  readonly reads: Set<string>;
  readonly assigns: Set<string>;
}

const known = new WeakMap<SyntaxNode, Reach>();

function reachOf(root: SyntaxNode, script: Script, marks: RegExp): Reach {
  const found = known.get(root);
  if (found) return found;
  const reach: Reach = { mayLaunch: false, calls: new Set(), reads: new Set(), assigns: new Set() };
  known.set(root, reach);
  walk(root, (node) => {
    if (node.type === "Assignment") reach.assigns.add(node.name);
    if (node.type === "Command") {
      const name = node.name?.text ?? "";
      reach.calls.add(name);
      reach.mayLaunch ||= /^(?:eval|source|\.)$/.test(name) || marks.test(textOf(script, node));
    }
    if (node.type !== "Word" && node.type !== "HereDocBody") return true;
    reach.mayLaunch ||= marks.test(node.text);
    for (const [read] of node.text.matchAll(/\$\{?(?:\w+|[@*])/g)) reach.reads.add(read);
    return /\$\(|`/.test(node.text);
  });
  return reach;
}

/** The variables that some code and all that it calls may assign. Undefined if any of it may bear on a launch. */
export function assignedByIdle(
  state: State,
  code: readonly SyntaxNode[],
  script: Script,
  functions: Functions,
): Set<string> | undefined {
  const { marks } = state.host;
  const reaches = new Set(code.map((node) => reachOf(node, script, marks)));
  const assigned = new Set<string>();
  for (const { mayLaunch, calls, reads, assigns } of reaches) {
    state.host.budget.spend(1);
    if (mayLaunch || state.mentionsLaunch([...reads].join(" "))) return undefined;
    for (const name of assigns) assigned.add(name);
    for (const name of calls) {
      for (let each = functions.get(name); each; each = each.earlier)
        reaches.add(reachOf(each.node, each.script, marks));
    }
  }
  return assigned;
}
