import type { Place } from "../text/place";
import type { Directive } from "./directive";
import type { Launch } from "./launch";
import type { Observation } from "./observation";

/** All that reading one file gives. */
export interface Reading {
  readonly launches: Launch[];
  readonly directives: Directive[];
  readonly observations: Observation[];
  /** For "go to definition": a `--config` path, a sourced file, a master config's recipe. */
  readonly links: Link[];
  /** Faults of the host languages. They are not reported, but a fix may not add one. */
  syntaxErrors: number;
  /** YAML keys that their mapping already has. A fix may not add one either. */
  repeatedKeys: number;
}

export interface Link {
  readonly from: Place;
  readonly to: Place;
}

export function emptyReading(): Reading {
  return { launches: [], directives: [], observations: [], links: [], syntaxErrors: 0, repeatedKeys: 0 };
}
