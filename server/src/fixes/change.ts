import type { BoundLaunch } from "../launch/bound-launch";
import type { Intent } from "./intent";

/** What is to happen to one launch, or (without a launch) to plain text. */
export interface Change {
  readonly launch?: BoundLaunch;
  readonly intents: readonly Intent[];
}

/** A fix for all the launches that share a finding. */
export interface OfferedFix {
  readonly title: string;
  readonly safe: boolean;
  readonly migrates?: boolean;
  /** It is a choice for a person, since the finding has a likelier fix. */
  readonly isAlternative?: boolean;
  readonly changes: readonly Change[];
}
