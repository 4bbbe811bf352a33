import type { Place } from "../text/place";
import type { FieldLookup, GluedFlag } from "./python-observations";
import type { Word } from "./word";

/** Something that a launcher saw beside the launches, for a rule to judge. Facts only: the wording is the rule's. */
export type Observation = ShadowedKey | NullValue | FieldLookup | GluedFlag;

/** A YAML key of a launch that a later one of the same name replaces before any program sees it. */
export interface ShadowedKey {
  readonly kind: "shadowed-key";
  readonly key: Word;
  readonly sameValue: boolean;
  readonly winner: Place;
}

/** A YAML null that reaches the program as the word `None`. */
export interface NullValue {
  readonly kind: "null-value";
  readonly key: Word;
  readonly value: Word;
}
