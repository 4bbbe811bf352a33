import type { Drift, ImpactKind } from "../../features/upgrade/impact";
import type { UpgradeGoal } from "../../features/upgrade/pins";
import type { Severity } from "../../launch/options";
import type { Analysis } from "../../project/analysis";
import type { Input, Inputs } from "../inputs";
import { type Location, Locator } from "../locations";
import { isFragment } from "../reports/reported";
import type { Rewrite } from "../rewriting";

/** One file's plan, without the analyses that it came from. */
export interface FileUpgrade {
  readonly input: Input;
  readonly file: string;
  readonly from: readonly string[];
  readonly impacts: readonly LocatedImpact[];
  readonly defaults: readonly Drift[];
  readonly effective: readonly Drift[];
  readonly obstacles: readonly string[];
  readonly reminders: readonly string[];
  readonly sources: ReadonlySet<string>;
  readonly isFragment: boolean;
  readonly rewrites: readonly Rewrite[];
}

export interface LocatedImpact extends Location {
  readonly kind: ImpactKind;
  readonly rule: string;
  readonly severity: Severity;
  readonly message: string;
  readonly migration?: string;
}

/** Plans every file, so that text which several of them share changes only if all of them can follow. */
export function planAll(
  inputs: Inputs,
  found: readonly Input[],
  goal: UpgradeGoal,
): { files: FileUpgrade[]; rewrites: Rewrite[] } {
  const planned: FileUpgrade[] = [];
  for (const [input, analysis] of inputs.analyses(found, "Read")) {
    if (analysis.launches.length > 0 || analysis.findings.length > 0)
      planned.push(planOne(inputs, input, analysis, goal));
  }
  // A --config file or a sourced script goes with the launches that read it.
  const borrowed = new Set(planned.flatMap(({ input, sources }) => [...sources].filter((path) => path !== input.path)));
  const files = holdBackShared(
    planned.filter((each) => !each.isFragment || !borrowed.has(each.input.path)),
    inputs,
  );
  const rewrites = new Map<string, Rewrite>();
  for (const file of files.filter(({ obstacles }) => obstacles.length === 0)) {
    const isStale = [...file.sources].some((path) => rewrites.has(path));
    const again = isStale ? inputs.analyze(file.input) : undefined;
    for (const rewrite of (again ? planOne(inputs, file.input, again, goal) : file).rewrites) {
      rewrites.set(rewrite.path, { ...rewrite, before: rewrites.get(rewrite.path)?.before ?? rewrite.before });
      inputs.unsaved.set(rewrite.path, rewrite.after);
    }
  }
  inputs.unsaved.clear();
  return { files, rewrites: [...rewrites.values()] };
}

function planOne(inputs: Inputs, input: Input, analysis: Analysis, goal: UpgradeGoal): FileUpgrade {
  const { atTarget, impacts, texts, obstacles, ...plan } = inputs.service.planUpgrade(analysis, goal);
  const locator = new Locator(atTarget, (path) => inputs.shown(path));
  const ignored = [...texts.keys()].filter((path) => inputs.configurations.isIgnored(path));
  return {
    ...plan,
    input,
    file: inputs.shown(input.path),
    obstacles: [...obstacles, ...ignored.map((path) => `it needs a change to ${inputs.shown(path)}, which is ignored`)],
    isFragment: isFragment(analysis),
    impacts: impacts.map(({ kind, migration, finding: { place, rule, severity, message } }) => ({
      ...locator.locate(place),
      ...{ kind, rule, severity, message, migration },
    })),
    rewrites: [...texts].map(([path, after]) => ({ path, before: locator.textOf(path), after })),
  };
}

function holdBackShared(files: readonly FileUpgrade[], inputs: Inputs): FileUpgrade[] {
  const held = files.filter(({ obstacles }) => obstacles.length > 0);
  const keepers = new Map(held.flatMap((file) => [...file.sources].map((path) => [path, file] as const)));
  let changed = false;
  const next = files.map((file) => {
    const shared = file.obstacles.length > 0 ? undefined : file.rewrites.find(({ path }) => keepers.has(path));
    if (!shared) return file;
    changed = true;
    const reason = `${inputs.shown(shared.path)} is also used by ${keepers.get(shared.path)?.file}, which is left alone`;
    return { ...file, obstacles: [reason] };
  });
  return changed ? holdBackShared(next, inputs) : next;
}
