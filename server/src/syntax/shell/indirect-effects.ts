import { readsOwnValue } from "./conditions";
import type { Functions } from "./functions";
import type { State } from "./state";
import { type Assignment, type SyntaxNode, walk } from "./syntax";

// Ways in which a command that is understood may still assign a variable or end the script. They are only doubted.

/** An operator that assigns, ahead of any substitution. */
const assigning = /^(?:[^$`]|\$\{\w+\}|\$(?=\w))*?(?:=|\+\+|--)/;
const failing = /(?:^|[;&|{(]|\bthen|\belse|\))[ \t]*(?:false\b|(?:exit|return) +[1-9$])/m;

/** Arithmetic evaluates the text of each variable that it names, so `X=TP=2; : $((X))` assigns `TP`. */
export function noteIfExpression({ expressions }: State, { name, value }: Assignment): void {
  if (value.type !== "Word") return;
  const copied = /^"?\$?\{?(\w+)\}?"?$/.exec(value.text)?.[1];
  if (copied ? expressions.has(copied) : assigning.test(value.text.slice(0, 200))) expressions.add(name);
}

/** Whether arithmetic names a variable that may hold an assignment. */
export function namesExpression({ expressions }: State, text: string): boolean {
  return expressions.size > 0 && (text.match(/(?<![#\w])\w+/g) ?? []).some((name) => expressions.has(name));
}

/** Whether a subscript or a comparison of numbers, which are arithmetic too, may assign a variable. */
export function assignsInOperand(state: State, root: SyntaxNode, text: string): boolean {
  if (!text.includes("[")) return false;
  const subscripts = state.expressions.size > 0 ? [...text.matchAll(/\$\{[#!]?(\w+)\[([^[\]]*)\]/g)] : [];
  const { associativeArrays } = state.execution;
  if (subscripts.some(([, name = "", index = ""]) => !associativeArrays.has(name) && namesExpression(state, index)))
    return true;
  if (root.type !== "TestCommand" || !/-(?:eq|ne|[lg][te])/.test(text)) return false;
  let assigns = false;
  walk(root, (node) => {
    if (node.type === "TestBinary" && /^-(?:eq|ne|[lg][te])$/.test(node.operator))
      assigns ||= [node.left, node.right].some(
        (side) => assigning.test(side.text.slice(0, 200)) || namesExpression(state, side.text),
      );
    return node.type !== "Word";
  });
  return assigns;
}

/** Whether a command takes its status from a substitution, or from early in a pipeline, that the script may make fail. */
export function mayFailInside(state: State, root: SyntaxNode, functions: Functions): boolean {
  const mayFail = (node: SyntaxNode | undefined): boolean => {
    switch (node?.type) {
      case "Statement":
      case "Redirected":
        return mayFail(node.command);
      case "BraceGroup":
      case "Subshell":
        return node.body.commands.some(mayFail);
      case "AndOr":
        return node.commands.slice(node.operators.lastIndexOf("||") + 1).some(mayFail);
      case "Pipeline":
        return node.prefixes.length > 0 || node.commands.slice(state.mayPipefail ? 0 : -1).some(mayFail);
      case "Command": {
        if (!node.name) return substitutionFails(node);
        const own = functions.get(node.name.value);
        if (own) return failing.test(own.script.text.slice(own.node.pos, own.node.end));
        if (/^(?:grep|expr)$/.test(node.name.value))
          return readsOwnValue(state.text(root), state.snapshot(), state.host.budget);
        return /^(?:false|test|\[|let|exit|return)$/.test(node.name.value);
      }
      default:
        return node !== undefined && (/^(?:Test|Arithmetic)Command$/.test(node.type) || failing.test(state.text(node)));
    }
  };
  const substitutionFails = (command: SyntaxNode): boolean => {
    let fails = false;
    walk(command, (node) => {
      if (node.type !== "CommandExpansion") return true;
      // The offsets in a substitution that was unescaped first are not the script's.
      fails ||= node.script?.source !== undefined || (node.script?.commands.some(mayFail) ?? false);
      return false;
    });
    return fails;
  };
  const isIndirect = root.type === "Command" ? !root.name : root.type === "Pipeline" && root.prefixes.length === 0;
  return isIndirect && mayFail(root);
}
