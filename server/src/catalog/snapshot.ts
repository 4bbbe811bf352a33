import { destOf, flagOf } from "./flag-set";
import type { Action, CatalogFile, CatalogProgram, FlagFacts, ParserTraits, Value, ValueType } from "./format";
import { factsAt, historiesWith, historyOf } from "./history";
import { compareVersions, normalizeVersion } from "./versions";

/** What inspecting one release's real parser gives. Catalogs are made of these. */
export interface Snapshot {
  readonly sglang: string;
  readonly commit?: string;
  readonly date?: string;
  readonly serve?: { positional_model: boolean; model_type_flag: boolean; model_options: string[] } | null;
  readonly config?: { mapping_as_json: boolean; false_on_unknown_key_ignored: boolean; lenient?: boolean } | null;
  readonly types?: { cuda_graph_config?: { keys: Record<string, string[]> } };
  readonly flags: readonly SnapshotFlag[];
  readonly launch_server_only?: readonly SnapshotFlag[];
}

export interface SnapshotFlag {
  readonly options: readonly string[];
  readonly dest: string;
  readonly action: Action;
  readonly type?: ValueType;
  readonly nargs?: FlagFacts["nargs"];
  readonly const?: Value;
  readonly default?: Value;
  readonly default_env?: string;
  readonly required?: boolean;
  readonly hidden?: boolean;
  readonly choices?: FlagFacts["choices"];
  readonly choices_extensible?: boolean;
  readonly choices_registry?: boolean;
  readonly deprecated?: boolean;
  readonly replacement?: readonly string[];
  readonly replacement_env?: readonly string[];
  readonly config?: boolean;
  readonly prefixed?: readonly string[];
  readonly help?: string;
}

export function emptyCatalog(program: CatalogProgram): CatalogFile {
  return { formatVersion: 1, program, releases: [], parser: [], flags: {} };
}

/** The catalog with these releases added, or replaced if it has them. */
export function withSnapshots(catalog: CatalogFile, snapshots: readonly Snapshot[]): CatalogFile {
  const added = new Map(snapshots.map((snapshot) => [normalizeVersion(snapshot.sglang) ?? snapshot.sglang, snapshot]));
  const releases = [
    ...catalog.releases.filter(({ version }) => !added.has(version)),
    ...[...added].map(([version, { date, commit }]) => ({ version, date, commit })),
  ].sort((a, b) => compareVersions(a.version, b.version));
  const addedFlags = new Map([...added].map(([version, snapshot]) => [version, flagsOf(snapshot)]));
  const versions = releases.map(({ version }) => version);
  const traits = versions.map((version) => {
    const snapshot = added.get(version);
    return [version, snapshot ? traitsOf(snapshot) : factsAt(catalog.parser, version)] as const;
  });

  return { ...catalog, releases, parser: historyOf(traits), flags: historiesWith(catalog.flags, versions, addedFlags) };
}

function traitsOf({ serve, config, types }: Snapshot): ParserTraits {
  return {
    serve: serve
      ? {
          positionalModel: serve.positional_model,
          modelTypeFlag: serve.model_type_flag,
          modelOptions: serve.model_options,
        }
      : undefined,
    config: config
      ? {
          mappingAsJson: config.mapping_as_json,
          dropsEveryFalse: config.false_on_unknown_key_ignored,
          lenient: config.lenient || undefined,
        }
      : undefined,
    cudaGraphKeys: types?.cuda_graph_config?.keys,
  };
}

function flagsOf(snapshot: Snapshot): Map<string, FlagFacts> {
  const all = new Map(snapshot.flags.map((flag) => [flag.options[0] ?? "", factsOf(flag)]));
  for (const flag of snapshot.launch_server_only ?? [])
    all.set(flag.options[0] ?? "", { ...factsOf(flag), launchServerOnly: true });
  return all;
}

function factsOf(flag: SnapshotFlag): FlagFacts {
  const [name = "", ...aliases] = flag.options;
  const usual = flagOf(name, { type: flag.type });
  const unlessUsual = <Fact>(fact: Fact, usualFact: unknown): Fact | undefined =>
    JSON.stringify(fact) === JSON.stringify(usualFact) ? undefined : fact;
  return {
    aliases: unlessUsual(aliases, []),
    dest: unlessUsual(flag.dest, destOf(name)),
    action: unlessUsual(flag.action, usual.action),
    type: flag.type,
    nargs: flag.nargs,
    const: flag.const,
    default: unlessUsual(flag.default, usual.default),
    defaultEnv: flag.default_env,
    required: flag.required || undefined,
    hidden: flag.hidden || undefined,
    choices: flag.choices,
    openChoices: flag.choices_extensible || flag.choices_registry || undefined,
    deprecated: flag.deprecated || undefined,
    replacement: flag.replacement,
    replacementEnv: flag.replacement_env,
    noConfigKey: flag.config === false || undefined,
    prefixed: unlessUsual(
      flag.prefixed,
      flag.options.map((option) => `--router-${option.slice(2)}`),
    ),
    help: flag.help,
  };
}
