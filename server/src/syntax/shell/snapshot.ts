import { matchesIn } from "../../text/matches";
import type { Origin } from "../../text/source";
import type { Script } from "./syntax";
import type { EnclosingCode } from "./value";
import type { Variables } from "./variables";

/** A point in the run of a script: all that is needed to expand a word there, however much later that is done. */
export interface Snapshot extends EnclosingCode {
  readonly execution: Execution;
  readonly script: Script;
  /** The file that holds the script, if it is one. */
  readonly file: string | undefined;
  readonly time: number;
  /** The variables that `declare -n` names stand for. */
  readonly references: ReadonlyMap<string, string>;
}

/** What all the snapshots of a run share. */
export interface Execution {
  readonly variables: Variables;
  readonly associativeArrays: Set<string>;
  /** The script that was started, if it is a file. */
  readonly file: string | undefined;
  /** The workspace's folder. */
  readonly root: string;
  /** The expansions with a default that were evaluated, by the node that writes them. */
  readonly fallbacks: Map<object, Fallback>;
}

/** A `${V:-x}` that gives `x` for want of an assignment, or a `${V-x}` that does not since `V` is empty. */
interface Fallback {
  readonly reason: "unassigned" | "empty";
  readonly name: Origin;
  readonly expansion: Origin;
  readonly time: number;
}

/** The variables that some text expands, found without parsing it. */
export function namesExpandedIn(text: string): string[] {
  return (text.match(/\$\{?(?:[A-Za-z_]\w*|[\d@*])/g) ?? []).map((found) => found.slice(found[1] === "{" ? 2 : 1));
}

/** Equal for the same text over the same values of the variables that it names. */
export function identityOf(text: string, { execution, time }: Snapshot): string {
  const names = matchesIn(text, /\$\{?[#!]?([A-Za-z_]\w*|[\d@*])/g).map(([, name = ""]) => storedName(name));
  return [text, ...names.map((name) => execution.variables.version(name, time))].join("@");
}

/** Whether an identity is that of some text which reads a variable that the script has assigned. */
export function readsOwnVariable(identity: string): boolean {
  const expansion = identity.indexOf("$");
  return expansion >= 0 && /@[1-9]/.test(identity.slice(expansion));
}

/** The positional parameters are kept as one array. */
export const positionals = "@";
/** `$0`, where the caller gives it. */
export const scriptName = "script name";

/** The name under which the output of a `$(…)` is kept. */
export function outputName({ pos, text }: { readonly pos: number; readonly text: string }): string {
  return `output ${pos} ${text}`;
}

export function storedName(name: string): string {
  return /^(?:[1-9]\d*|[*#])$/.test(name) ? positionals : name;
}
