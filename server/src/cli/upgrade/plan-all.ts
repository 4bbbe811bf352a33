import type { UpgradeGoal } from "../../features/upgrade/pins";
import { holdBackShared } from "../../project/shared-files";
import type { Input, Inputs } from "../inputs";
import type { Rewrite } from "../rewriting";
import { runOnThreads } from "../threads/share-out";
import { type FileUpgrade, planOne } from "./plan-one";

/** Plans every file, so that text which several of them share changes only if all of them can follow. */
export async function planAll(
  inputs: Inputs,
  found: readonly Input[],
  goal: UpgradeGoal,
  /** Why a file cannot be written, if it cannot. */
  whyUnwritable: (rewrite: Rewrite) => string | undefined,
): Promise<{ files: FileUpgrade[]; rewrites: Rewrite[] }> {
  const planned = await runOnThreads({ name: "upgrade", argument: goal }, inputs, found, "Read");
  const unwritable = ({ rewrites }: FileUpgrade): string[] => rewrites.flatMap((each) => whyUnwritable(each) ?? []);
  const files = holdBackShared(planned, inputs.shown, unwritable);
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
