import type { Catalog, Catalogs } from "./catalog";
import type { Flag } from "./flag-set";
import type { Snapshot, SnapshotFlag } from "./snapshot";
import type { VariableSnapshot } from "./variable-snapshot";
import type { VariableCatalog } from "./variables";

/** What schemas/tools/probe.py prints about an installation. */
export interface Inspection {
  /** As the package states it, which may be `0.0.0.dev0`. */
  readonly version: string;
  readonly server: Omit<Snapshot, "sglang">;
  readonly router: Omit<Snapshot, "sglang"> | null;
  readonly variables: Omit<VariableSnapshot, "sglang">;
  /** What it could not describe exactly, as sentences. */
  readonly gaps: readonly string[];
}

export interface Snapshots {
  readonly server: Snapshot;
  readonly router?: Snapshot;
  readonly variables: VariableSnapshot;
}

/** An inspection as a release, with the facts that no parser shows taken from the nearest known release. */
export function snapshotsOf(
  { server, router, variables }: Inspection,
  sglang: string,
  known: Catalogs,
  knownVariables: VariableCatalog,
): Snapshots {
  return {
    server: withKnownFlags({ ...server, sglang }, known.server),
    router: router ? withKnownFlags({ ...router, sglang }, known.router) : undefined,
    variables: withKnownVariables({ ...variables, sglang }, knownVariables),
  };
}

function withKnownFlags(snapshot: Snapshot, catalog: Catalog): Snapshot {
  const known = catalog.at(catalog.nearest(snapshot.sglang));
  const options = new Set(snapshot.flags.flatMap((flag) => flag.options));
  const flags = snapshot.flags.map((flag) => withKnownFacts(flag, known.find(flag.options[0] ?? ""), options));
  return { ...snapshot, flags };
}

function withKnownFacts(flag: SnapshotFlag, known: Flag | undefined, options: ReadonlySet<string>): SnapshotFlag {
  const exists = (replacement: readonly string[] | undefined): boolean =>
    replacement?.every((each) => options.has(each.split("=")[0] ?? "")) === true;
  // An empty registry is one that could not be loaded, as with the router's compiled part in a checkout.
  const choices = flag.choices?.length === 0 ? known?.choices : flag.choices;
  return {
    ...flag,
    choices,
    choices_extensible: choices && known?.openChoices,
    deprecated: flag.deprecated || known?.deprecated,
    replacement: [known?.replacement, flag.replacement].find(exists),
    replacement_env: known?.replacementEnv,
  };
}

/** An installation holds its kernels and its router only in compiled form, so what they read cannot be seen. */
function withKnownVariables(snapshot: VariableSnapshot, catalog: VariableCatalog): VariableSnapshot {
  const version = catalog.nearest(snapshot.sglang);
  const seen = new Set([...snapshot.declared, ...snapshot.undeclared].map(({ name }) => name));
  const native = catalog.names().flatMap((name) => {
    const facts = seen.has(name) ? undefined : catalog.at(name, version);
    return facts?.readAs?.includes("native") ? [{ name, read_as: facts.readAs, scope: facts.scope }] : [];
  });
  const carried = new Set(native.map(({ name }) => name));
  return {
    ...snapshot,
    undeclared: [...snapshot.undeclared, ...native],
    mentioned: snapshot.mentioned.filter(({ name }) => !carried.has(name)),
  };
}
