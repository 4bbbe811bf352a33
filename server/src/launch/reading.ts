import type { Script } from "../syntax/shell/syntax";
import { memoized } from "../text/cached";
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
  /** For the outline: parts of the file whose commands are written elsewhere, such as a master config's entries. */
  readonly sections: Section[];
  /** Faults of the host languages. They are not reported, but a fix may not add one. */
  syntaxErrors: number;
  /** Each counts those of a text that was not parsed whole. */
  uncounted?: (() => number)[];
  /** YAML keys that their mapping already has. A fix may not add one either. */
  repeatedKeys: number;
  /** The shell text that was read, embedded or not, in which a fix looks for other readers of a variable. */
  scripts?: Script[];
  /** The shell commands, by `commandKey`, that run something other than a launch on some path. */
  otherPrograms?: Set<string>;
  /** Each says whether something but a launch reads the text at a place. `isTaken` tells the expansions that launches get. */
  otherReaders?: ((place: Place, isTaken: (expansion: Place) => boolean) => boolean)[];
  /** The files that make one whole with this one, as those of a chart do. Each gives the same launches. */
  parts?: readonly string[];
  /** Those of the parts that are also filled with other values than the ones that were read. */
  templates?: readonly string[];
  /** A script has so many paths that only some were read. */
  isSampled?: boolean;
}

export interface Link {
  readonly from: Place;
  readonly to: Place;
}

export interface Section {
  readonly name: string;
  readonly detail?: string;
  readonly place: Place;
  readonly extent: Place;
}

export function addsSyntaxErrors(before: Reading, after: Reading): boolean {
  const errors = syntaxErrorsIn(after);
  return errors > 0 && errors > syntaxErrorsIn(before);
}

const syntaxErrorsIn = memoized(({ syntaxErrors, uncounted = [] }: Reading): number =>
  uncounted.reduce((sum, count) => sum + count(), syntaxErrors),
);

export function emptyReading(): Reading {
  return { launches: [], directives: [], observations: [], links: [], sections: [], syntaxErrors: 0, repeatedKeys: 0 };
}
