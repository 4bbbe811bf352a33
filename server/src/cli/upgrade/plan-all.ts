import type { UpgradeGoal } from "../../features/upgrade/pins";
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
  // A --config file or a sourced script goes with the launches that read it.
  const included = new Set(planned.flatMap(({ input, sources }) => [...sources].filter((path) => path !== input.path)));
  const given = new Set(planned.map(({ input }) => input.path));
  const withObstacles = (file: FileUpgrade): FileUpgrade => {
    if (file.obstacles.length > 0) return file;
    const outside = file.otherUsers
      .filter(({ user }) => !given.has(user))
      .map(
        ({ user, shared }) =>
          `${inputs.shown(shared)} is also used by ${inputs.shown(user)}, which is not among the given files`,
      );
    return {
      ...file,
      obstacles: outside.length > 0 ? outside : file.rewrites.flatMap((each) => whyUnwritable(each) ?? []),
    };
  };
  const files = holdBackShared(
    planned.filter((each) => !each.isFragment || !included.has(each.input.path)).map(withObstacles),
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

function holdBackShared(files: readonly FileUpgrade[], inputs: Inputs): FileUpgrade[] {
  const held = files.filter(({ obstacles }) => obstacles.length > 0);
  const blockers = new Map(held.flatMap((file) => [...file.sources].map((path) => [path, file] as const)));
  let changed = false;
  const next = files.map((file) => {
    const shared = file.obstacles.length > 0 ? undefined : file.rewrites.find(({ path }) => blockers.has(path));
    if (!shared) return file;
    changed = true;
    const reason = `${inputs.shown(shared.path)} is also used by ${blockers.get(shared.path)?.file}, which is left alone`;
    return { ...file, obstacles: [reason] };
  });
  return changed ? holdBackShared(next, inputs) : next;
}
