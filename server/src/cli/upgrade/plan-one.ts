import type { ImpactKind } from "../../features/upgrade/impact";
import type { UpgradeGoal } from "../../features/upgrade/pins";
import type { Severity } from "../../launch/options";
import type { Analysis } from "../../project/analysis";
import { isFragment } from "../../project/shared-files";
import type { UpgradePlan } from "../../project/upgrading";
import { fails } from "../../rules/finding";
import type { Input, Inputs } from "../inputs";
import { type Location, Locator } from "../locations";
import type { Rewrite } from "../rewriting";

/** One file's plan, without the analyses that it came from. */
export interface FileUpgrade extends Omit<UpgradePlan, "atTarget" | "impacts" | "texts"> {
  readonly input: Input;
  readonly path: string;
  readonly file: string;
  readonly impacts: readonly LocatedImpact[];
  readonly isFragment: boolean;
  readonly rewrites: readonly Rewrite[];
}

export interface LocatedImpact extends Location {
  readonly kind: ImpactKind;
  readonly rule: string;
  readonly severity: Severity;
  /** The launch fails, though a doubt may keep this at a warning. */
  readonly fails: boolean;
  readonly message: string;
  readonly migration?: string;
}

/** Undefined for a file with nothing of SGLang's in it. */
export function planIfRelevant(
  inputs: Inputs,
  input: Input,
  analysis: Analysis,
  goal: UpgradeGoal,
): FileUpgrade | undefined {
  const { launches, findings, reading } = analysis;
  const runsModule = reading.observations.some(({ kind }) => kind === "module-run");
  return launches.length + findings.length > 0 || runsModule ? planOne(inputs, input, analysis, goal) : undefined;
}

export function planOne(inputs: Inputs, input: Input, analysis: Analysis, goal: UpgradeGoal): FileUpgrade {
  const { atTarget, impacts, texts, obstacles, ...plan } = inputs.service.planUpgrade(analysis, goal);
  const locator = new Locator(atTarget, inputs.shown);
  const ignored = [...texts.keys()].filter((path) => inputs.configurations.isIgnored(path));
  return {
    ...plan,
    input,
    path: input.path,
    file: inputs.shown(input.path),
    obstacles: [...obstacles, ...ignored.map((path) => `it needs a change to ${inputs.shown(path)}, which is ignored`)],
    isFragment: isFragment(analysis),
    impacts: impacts.map(({ kind, migration, finding }) => {
      const { place, rule, severity, message } = finding;
      return { ...locator.locate(place), kind, rule, severity, message, migration, fails: fails(finding) };
    }),
    rewrites: [...texts].map(([path, after]) => ({ path, before: locator.textOf(path), after })),
  };
}
