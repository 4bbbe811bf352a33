import type { Value } from "./format";
import { factsAt, historiesWith, historyOf } from "./history";
import type { DirectRead, VariableFacts, VariablesFile, VariableTraits, VariableType } from "./variable-format";
import { compareVersions, normalizeVersion } from "./versions";

/** The environment variables that inspecting one release finds. */
export interface VariableSnapshot {
  readonly sglang: string;
  readonly sgl_prefix_forwarded: boolean;
  readonly dynamic_prefixes: readonly string[];
  readonly declared: readonly {
    readonly name: string;
    readonly type: VariableType;
    readonly default?: Value;
    readonly default_computed?: boolean;
    readonly enum?: Record<string, number>;
    readonly also_read_as?: readonly DirectRead[];
    readonly unreferenced?: boolean;
  }[];
  readonly deprecated: readonly {
    readonly name: string;
    readonly renamed_to?: string;
    readonly forwarded?: boolean;
    readonly transform?: VariableFacts["transform"];
    readonly replacement_flags?: readonly string[];
  }[];
  readonly undeclared: readonly (Sighting & { readonly read_as: readonly DirectRead[] })[];
  readonly mentioned: readonly Sighting[];
}

interface Sighting {
  readonly name: string;
  readonly scope?: VariableFacts["scope"];
}

export const noVariables: VariablesFile = { formatVersion: 1, releases: [], traits: [], variables: {} };

/** The catalog with these releases added, or replaced if it has them. */
export function withVariableSnapshots(file: VariablesFile, snapshots: readonly VariableSnapshot[]): VariablesFile {
  const added = new Map(snapshots.map((snapshot) => [normalizeVersion(snapshot.sglang) ?? snapshot.sglang, snapshot]));
  const releases = [...new Set([...file.releases, ...added.keys()])].sort(compareVersions);
  const addedFacts = new Map([...added].map(([version, snapshot]) => [version, factsByName(snapshot)]));

  const traits = releases.map((version) => {
    const snapshot = added.get(version);
    return [version, snapshot ? traitsOf(snapshot) : factsAt(file.traits, version)] as const;
  });

  return {
    ...file,
    releases,
    traits: historyOf(traits),
    variables: historiesWith(file.variables, releases, addedFacts),
  };
}

function traitsOf(snapshot: VariableSnapshot): VariableTraits {
  return {
    forwardsShortPrefix: snapshot.sgl_prefix_forwarded || undefined,
    dynamicPrefixes: snapshot.dynamic_prefixes.length > 0 ? snapshot.dynamic_prefixes : undefined,
  };
}

function factsByName(snapshot: VariableSnapshot): Map<string, VariableFacts> {
  const all = new Map<string, VariableFacts>();
  const add = (name: string, facts: VariableFacts): void => void all.set(name, { ...all.get(name), ...facts });
  for (const { name, scope } of snapshot.mentioned) add(name, { mentioned: true, scope });
  for (const { name, scope, read_as } of snapshot.undeclared) add(name, { readAs: read_as, scope });
  for (const variable of snapshot.declared) {
    const usualDefault = variable.type === "bool" ? false : null;
    add(variable.name, {
      type: variable.type,
      default: variable.default === usualDefault ? undefined : variable.default,
      computedDefault: variable.default_computed || undefined,
      levels: variable.enum,
      unreferenced: variable.unreferenced || undefined,
      readAs: variable.also_read_as,
    });
  }
  for (const variable of snapshot.deprecated) {
    add(variable.name, {
      deprecated: true,
      renamedTo: variable.renamed_to,
      forwarded: variable.forwarded || undefined,
      transform: variable.transform,
      replacement: variable.replacement_flags,
    });
  }
  return all;
}
