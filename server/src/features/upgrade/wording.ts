import type { Value } from "../../catalog/format";
import type { Drift, ImpactKind } from "./impact";

export const impactLabels: Readonly<Record<ImpactKind, string>> = {
  "stops-parsing": "stops parsing",
  "choice-gone": "value refused",
  variable: "variable",
  constraint: "new constraint",
  deprecated: "deprecated",
};

export function describeDrift({ name, before, after }: Drift): string {
  const shown = (value: Value | undefined): string => {
    if (value === undefined) return "not known";
    return value === null ? "unset" : typeof value === "string" && value !== "" ? value : JSON.stringify(value);
  };
  return `${name}: ${shown(before)} → ${shown(after)}`;
}
