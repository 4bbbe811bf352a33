import type { OfferedFix } from "../fixes/change";
import type { BoundLaunch } from "../launch/bound-launch";
import type { Severity } from "../launch/options";
import type { Place } from "../text/place";
import type { Category, Report } from "./rule";

export interface Finding {
  readonly rule: string;
  readonly category: Category;
  readonly severity: Severity;
  /** It would be an error, but rests on a default or on something that was not followed. */
  readonly isDoubtedError?: boolean;
  readonly message: string;
  /** Where the text is written, which may be in a file that the checked one reads. */
  readonly place: Place;
  readonly related: readonly { readonly place: Place; readonly message: string }[];
  /** Not yet written or verified: ask the service which of them can be. */
  readonly fixes: readonly OfferedFix[];
  readonly launches: readonly BoundLaunch[];
  readonly tag?: Report["tag"];
}

const severityOrder: readonly Severity[] = ["hint", "info", "warning", "error"];

export function reaches(severity: Severity, threshold: Severity): boolean {
  return severityOrder.indexOf(severity) >= severityOrder.indexOf(threshold);
}

/** Whether the launch fails, at least as the file stands. */
export function fails({ severity, isDoubtedError }: Pick<Finding, "severity" | "isDoubtedError">): boolean {
  return severity === "error" || isDoubtedError === true;
}

export function atMost(severity: Severity, ceiling: Severity): Severity {
  return reaches(severity, ceiling) ? ceiling : severity;
}
