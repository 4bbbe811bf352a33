import picomatch from "picomatch/posix";
import { memoized } from "../text/cached";
import { isInside, pathBelow } from "../text/paths";

/**
 * Whether a path matches globs that start at a folder. As in `.gitignore`, a glob with no `/` inside it matches at any
 * depth, a folder stands for all that it holds, and a later `!glob` takes paths out again. Git's own matching would
 * not do: it has no `{a,b}`, and takes nothing out of an excluded folder.
 */
export function matchesGlobs(path: string, folder: string, globs: readonly string[]): boolean {
  if (globs.length === 0 || !isInside(path, folder)) return false;
  const relative = pathBelow(folder, path);
  return compiled(globs).findLast(({ matches }) => matches(relative))?.negated === false;
}

const compiled = memoized((globs: readonly string[]) =>
  globs.map((glob) => ({ negated: glob.startsWith("!"), matches: compile(glob.replace(/^!/, "")) })),
);

function compile(glob: string): (path: string) => boolean {
  const bare = glob.replace(/\/+$/, "");
  const anchored = bare.includes("/") ? bare.replace(/^\.?\/+/, "") : `**/${bare}`;
  return bare === "." || bare === "" ? () => true : picomatch([anchored, `${anchored}/**`], { dot: true });
}
