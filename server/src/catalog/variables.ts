import type { Value } from "./format";
import { factsAt } from "./history";
import type { VariableFacts, VariablesFile, VariableTraits } from "./variable-format";
import { compareVersions } from "./versions";

/** The environment variables of SGLang over its releases. */
export class VariableCatalog {
  private readonly readersByName = new Map<string, readonly string[]>();

  constructor(private source: VariablesFile | (() => VariablesFile)) {}

  get file(): VariablesFile {
    if (typeof this.source === "function") this.source = this.source();
    return this.source;
  }

  /** Oldest first. */
  get versions(): readonly string[] {
    return this.file.releases;
  }

  /** The newest known release that is not after this one, or else the oldest. */
  nearest(version: string): string {
    return this.versions.findLast((known) => compareVersions(known, version) <= 0) ?? this.versions[0] ?? "";
  }

  /** Every name of any release. */
  names(): string[] {
    return Object.keys(this.file.variables);
  }

  /** What a release knows under exactly this name. */
  at(name: string, version: string): VariableFacts | undefined {
    return Object.hasOwn(this.file.variables, name) ? factsAt(this.file.variables[name] ?? [], version) : undefined;
  }

  traitsAt(version: string): VariableTraits {
    return factsAt(this.file.traits, version) ?? {};
  }

  /** `SGLANG_X`, if the release copies this `SGL_X` to it. */
  forwardedName(name: string, version: string): string | undefined {
    if (!name.startsWith("SGL_") || !this.traitsAt(version).forwardsShortPrefix) return undefined;
    return `SGLANG_${name.slice("SGL_".length)}`;
  }

  /** Whether setting the variable can have an effect: it is read, it may be, or its value goes to one that is. */
  reads(name: string, version: string): boolean {
    const facts = this.at(name, version);
    if (facts && (isRead(facts) || facts.forwarded || facts.possible)) return true;
    if (this.traitsAt(version).dynamicPrefixes?.some((prefix) => name.startsWith(prefix))) return true;
    const forwarded = this.forwardedName(name, version);
    return forwarded !== undefined && this.reads(forwarded, version);
  }

  /** The releases that read a name, oldest first. One that only possibly does is not among them. */
  releasesReading(name: string): readonly string[] {
    let releases = this.readersByName.get(name);
    if (!releases) {
      releases = this.versions.filter((version) => this.reads(name, version) && !this.isOnlyPossible(name, version));
      // Names that are typed on the way to a real one are not worth keeping.
      if (releases.length > 0) this.readersByName.set(name, releases);
    }
    return releases;
  }

  private isOnlyPossible(name: string, version: string): boolean {
    return this.at(this.forwardedName(name, version) ?? name, version)?.possible === true;
  }
}

/** Whether code reads the variable under this very name, or may do so. */
export function isRead(facts: VariableFacts): boolean {
  return (facts.type !== undefined && !facts.unreferenced) || facts.readAs !== undefined || facts.mentioned === true;
}

/** Undefined where the variable is not declared, or its default is computed at start-up. */
export function defaultOf(facts: VariableFacts): Value | undefined {
  if (facts.type === undefined || facts.computedDefault) return undefined;
  if (facts.default !== undefined) return facts.default;
  return facts.type === "bool" ? false : null;
}

/** The variables that ship with LaunchLint, parsed when a launch first sets one. The tests validate the file against its schema. */
export const shippedVariables = new VariableCatalog(() => require("../../../schemas/catalog/variables.json"));
