/** The stored form of a catalog, as schemas/catalog.schema.json describes it. */
export interface CatalogFile {
  readonly formatVersion: 1;
  readonly program: CatalogProgram;
  /** Oldest first. */
  readonly releases: readonly CatalogRelease[];
  readonly parser: History<ParserTraits>;
  /** By first option string. */
  readonly flags: Readonly<Record<string, History<FlagFacts>>>;
}

export interface CatalogRelease {
  readonly version: string;
  readonly date?: string;
  readonly commit?: string;
  /** What it is known from where the probe has not seen its parser, such as `a start-up log`. */
  readonly capture?: string;
}

export type CatalogProgram = "server" | "router";

/** Each step holds from its release until the next step. `set` and `unset` change the step before; `gone` ends it. */
export type History<Facts> = readonly HistoryStep<Facts>[];

export interface HistoryStep<Facts> {
  readonly from: string;
  readonly set?: Partial<Facts>;
  readonly unset?: readonly string[];
  readonly gone?: true;
}

export type Action =
  | "store"
  | "store_true"
  | "store_false"
  | "boolean_optional"
  | "append"
  | "lora_paths"
  | "deprecated_alias"
  | "deprecated_store_true"
  | "deprecated_store_const"
  | "deprecated_noop"
  | "deprecated_error";

export type ValueType =
  "int" | "float" | "str" | "nullable_str" | "human_int" | "json" | "json_list" | "cuda_graph_config";

export type Value = null | boolean | number | string | readonly Value[] | { readonly [key: string]: Value };

export interface FlagFacts {
  /** The option strings after the first. */
  readonly aliases?: readonly string[];
  /** Stored only where it is not the name with underscores. */
  readonly dest?: string;
  /** Stored only where it is not `store` for a flag with a type, or `store_true` for one without. */
  readonly action?: Action;
  readonly type?: ValueType;
  readonly nargs?: "?" | "*" | "+" | number;
  readonly const?: Value;
  /** Stored only where it is not null, or false for a switch. */
  readonly default?: Value;
  /** The variable that supplies the default. */
  readonly defaultEnv?: string;
  readonly required?: true;
  readonly hidden?: true;
  readonly choices?: readonly (string | number | null)[];
  /** Plugins, or a registry that grows between releases, can add choices. */
  readonly openChoices?: true;
  /** Further choices that the release may have. They are accepted, and never offered. */
  readonly possibleChoices?: readonly string[];
  /** The release's own list is unknown, and `choices` is that of this earlier release. */
  readonly choicesAsOf?: string;
  /** Those of the flag's option strings that the release may lack. They are accepted, and rival no abbreviation. */
  readonly uncertain?: readonly string[];
  readonly deprecated?: true;
  /** All of these together: `--new`, which takes over the value, or `--new=value`. */
  readonly replacement?: readonly string[];
  readonly replacementEnv?: readonly string[];
  /** A `--config` key of this name does not work. */
  readonly noConfigKey?: true;
  /** A router flag's spellings beside server flags, where they are not `--router-NAME`. */
  readonly prefixed?: readonly string[];
  /** A flag of `sglang_router.launch_server` alone. */
  readonly launchServerOnly?: true;
  /** The installation's own help. Only imported catalogs have it. */
  readonly help?: string;
}

export interface ParserTraits {
  /** Absent before `sglang serve` existed. */
  readonly serve?: {
    readonly positionalModel: boolean;
    readonly modelTypeFlag: boolean;
    /** The model must be on the command line in exactly one of these spellings. */
    readonly modelOptions: readonly string[];
  };
  /** Absent before `--config` existed. */
  readonly config?: {
    readonly mappingAsJson: boolean;
    /** True for the early loader, which drops every `false` and refuses no key. */
    readonly dropsEveryFalse: boolean;
    /** The loader skips a `null`, takes a switch by any spelling, and refuses no key that a plain flag stores into. */
    readonly lenient?: true;
  };
  /** The keys that `--cuda-graph-config` takes for each phase. */
  readonly cudaGraphKeys?: Readonly<Record<string, readonly string[]>>;
}
