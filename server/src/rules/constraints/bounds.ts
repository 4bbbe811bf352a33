import type { Violation } from "./constraint";
import type { ConstraintInput } from "./input";

/** The numbers that a program takes for a flag, both ends included. */
export interface Bound {
  readonly flag: string;
  readonly least: number;
  readonly most?: number;
  /** The first release that checks it, where the flag is older. */
  readonly since?: string;
  /** Whether the program comes to the check at all. */
  applies?(input: ConstraintInput): boolean;
}

/** The first written number that is out of its bounds. */
export function outOfBounds(input: ConstraintInput, bounds: readonly Bound[]): Violation | undefined {
  for (const { flag, least, most = Infinity, since, applies } of bounds) {
    const value = input.given(flag) ? input.flags.number(flag) : undefined;
    if (typeof value !== "number" || (value >= least && value <= most)) continue;
    if ((since && !input.since(since)) || applies?.(input) === false) continue;
    const range = most === Infinity ? `at least ${least}` : `from ${least} to ${most}`;
    return {
      at: [flag],
      message: `${input.shown(flag)} is out of range, so start-up fails. It must be ${range}.`,
      dependsOnRelease: since !== undefined,
      fixes: [input.fix({ [flag]: null }, `Use the default of ${input.flags.flag(flag)?.default}`)],
    };
  }
  return undefined;
}
