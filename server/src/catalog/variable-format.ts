import type { History, Value } from "./format";

/** The stored form of the catalog of environment variables, as schemas/variables.schema.json describes it. */
export interface VariablesFile {
  readonly formatVersion: 1;
  /** Oldest first. */
  readonly releases: readonly string[];
  readonly traits: History<VariableTraits>;
  readonly variables: Readonly<Record<string, History<VariableFacts>>>;
}

export interface VariableTraits {
  /** `SGL_X` is copied to `SGLANG_X` at start-up, with a warning. */
  readonly forwardsShortPrefix?: true;
  /** Names that start so are built at run time, so any of them may be read. */
  readonly dynamicPrefixes?: readonly string[];
}

export type VariableType = "bool" | "int" | "float" | "str" | "csv" | "json";

/** `raw` is Python that takes the text as it is; `native` is C++, CUDA or Rust. */
export type DirectRead = "bool" | "int" | "float" | "raw" | "native";

export interface VariableFacts {
  /** Present where `environ.py` declares the variable. */
  readonly type?: VariableType;
  /** Stored only where it is not null, or false for a `bool`. */
  readonly default?: Value;
  readonly computedDefault?: true;
  /** The names of an integer's values. */
  readonly levels?: Readonly<Record<string, number>>;
  /** Declared, but no code uses the declaration. */
  readonly unreferenced?: true;
  /** How code reads it other than through a declaration. */
  readonly readAs?: readonly DirectRead[];
  /** Seen as a string in the source, which may or may not be a read. */
  readonly mentioned?: true;
  /** Seen only in a build near the release. It silences findings, and is evidence for none. */
  readonly possible?: true;
  /** Seen only in this part of the source. */
  readonly scope?: "test" | "diffusion";
  readonly deprecated?: true;
  readonly renamedTo?: string;
  /** The value is copied to the new name. */
  readonly forwarded?: true;
  /** What happens to the value on its way to the new name. */
  readonly transform?: "invert" | "ms_to_s";
  /** Flags that take its place: `--new`, or `--new=value`. */
  readonly replacement?: readonly string[];
}
