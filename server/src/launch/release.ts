import type { Place } from "../text/place";
import type { Origin } from "../text/source";

/** What a file says about the release of a launch. */
export interface ReleaseEvidence {
  /**
   * `exact`: an official release. `hint`: a number that is probably the release (an alias, a dated build).
   * `nightly`: a build of `date`. `unknown`: an image that tells nothing.
   */
  readonly kind: "exact" | "hint" | "nightly" | "unknown";
  /** Without the `v`. It need not be in the catalog. */
  readonly version?: string;
  /** As `YYYY-MM-DD`. */
  readonly date?: string;
  /** A hint that is only where the file started out: what the newest release accepts is accepted too. */
  readonly orNewest?: boolean;
  /** For a reader: `image lmsysorg/sglang:v0.5.12`. */
  readonly description: string;
  readonly place?: Place;
  /** The image as written, which configuration may map to a local catalog. */
  readonly image?: string;
  /** The version's digits, where rewriting them moves the launch to another release (not so for a digest or a .sqsh). */
  readonly pin?: Origin;
}

/** The release that a launch is checked against. */
export interface Release {
  /** A release of the catalog in use, without the `v`. */
  readonly version: string;
  readonly exact: boolean;
  /** An imported fork or later release: its flags and variables are known, but not what it does after parsing. */
  readonly unseen?: boolean;
  /** Why this one, for a reader. */
  readonly evidence: string;
  readonly place?: Place;
  readonly pin?: Origin;
  /** Other releases that a nightly or a dated build may behave like. What any of them accepts is accepted. */
  readonly alternatives: readonly string[];
}
