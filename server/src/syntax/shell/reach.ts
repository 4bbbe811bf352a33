import type { Functions } from "./functions";
import type { State } from "./state";
import { type Script, type SyntaxNode, textOf, walk } from "./syntax";

/** What can be told of some code without following it. */
interface Reach {
  /** One of its commands has a mark, or brings in more code. */
  mayLaunch: boolean;
  /** The names of its commands, as written. */
  readonly calls: Set<string>;
  /** Its expansions, as far as their names. */
  reads: string;
  readonly assigns: Set<string>;
}

const known = new WeakMap<SyntaxNode, Reach>();

function reachOf(root: SyntaxNode, script: Script, marks: RegExp): Reach {
  const found = known.get(root);
  if (found) return found;
  const reach: Reach = { mayLaunch: false, calls: new Set(), reads: "", assigns: new Set() };
  known.set(root, reach);
  const reads = new Set<string>();
  walk(root, (node) => {
    if (node.type === "Assignment") reach.assigns.add(node.name);
    if (node.type === "Command") {
      const name = node.name?.text ?? "";
      reach.calls.add(name);
      reach.mayLaunch ||= /^(?:eval|source|\.)$/.test(name) || marks.test(textOf(script, node));
    }
    if (node.type !== "Word" && node.type !== "HereDocBody") return true;
    reach.mayLaunch ||= marks.test(node.text);
    for (const read of node.text.match(/\$\{?(?:\w+|[@*])/g) ?? []) reads.add(read);
    return /\$\(|`/.test(node.text);
  });
  reach.reads = [...reads].join(" ");
  return reach;
}

/** Some code and all that it calls. Undefined if any of it may bear on a launch. */
export function idleReaches(
  state: State,
  code: readonly SyntaxNode[],
  script: Script,
  functions: Functions,
): ReadonlySet<Reach> | undefined {
  const { marks } = state.host;
  const reaches = new Set(code.map((node) => reachOf(node, script, marks)));
  for (const { mayLaunch, calls, reads } of reaches) {
    state.host.budget.spend(1);
    if (mayLaunch || state.mentionsLaunch(reads)) return undefined;
    for (const name of calls) {
      for (let each = functions.get(name); each; each = each.earlier)
        reaches.add(reachOf(each.node, each.script, marks));
    }
  }
  return reaches;
}
