import type { LimitExceeded } from "../text/limits";
import type { Place } from "../text/place";
import { visible } from "../text/prose";
import type { Finding } from "./finding";

/** Findings about LaunchLint itself. Neither says that the launch fails, so neither is an error. */
export const ownFaults = {
  "limit-exceeded": "The file is past one of LaunchLint's limits, and was not checked.",
  "internal-error": "A part of LaunchLint failed on this file. The rest was still checked.",
} as const;

function ownFault(rule: keyof typeof ownFaults, place: Place, message: string): Finding {
  return { rule, category: "syntax", severity: "warning", message, place, related: [], fixes: [], launches: [] };
}

export function limitExceeded(place: Place, limit: LimitExceeded): Finding {
  return ownFault("limit-exceeded", place, `${limit.message}, which is past the limit. It was not checked.`);
}

export function internalError(place: Place, part: string, error: unknown): Finding {
  const cause = visible(error instanceof Error ? error.message : String(error));
  return ownFault("internal-error", place, `${part} failed here: ${cause}. This is a bug in LaunchLint.`);
}
