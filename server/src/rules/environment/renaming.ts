import type { VariableFacts } from "../../catalog/variable-format";
import type { Intent } from "../../fixes/intent";
import type { BoundLaunch } from "../../launch/bound-launch";
import type { Variable } from "../../launch/launch";
import { pythonFloat } from "../../launch/python-values";
import { rounded } from "../../text/prose";
import { declaredSwitch } from "./switch-values";
import { isUsedByFile } from "./written-variables";

/** Another name for the same setting. */
export interface Successor {
  readonly name: string;
  readonly transform?: VariableFacts["transform"];
}

export function describeSuccessor({ name, transform }: Successor): string {
  if (!transform) return name;
  return `${name}, which ${transform === "invert" ? "means the opposite" : "is in seconds"}`;
}

/** Undefined where a rename would lose something: a use of the old name, the new name's own value, or the unit. */
export function renameIntents(launch: BoundLaunch, variable: Variable, to: Successor): Intent[] | undefined {
  if (launch.variable(to.name) || isUsedByFile(launch, variable)) return undefined;
  const rename: Intent = { kind: "rename-variable", variable, to: to.name };
  if (!to.transform) return [rename];
  const value = variable.value.doubt ? undefined : transformed(variable.value.text, to.transform);
  return value === undefined ? undefined : [{ kind: "set-variable", name: variable.name.text, value }, rename];
}

function transformed(text: string, transform: Successor["transform"]): string | undefined {
  if (transform === "invert") return declaredSwitch(text) ? "0" : "1";
  const milliseconds = pythonFloat(text);
  return milliseconds !== undefined && Number.isFinite(milliseconds) ? String(rounded(milliseconds / 1000)) : undefined;
}
