import type { Catalog } from "../../catalog/catalog";
import { editDistance } from "../../text/similar";

/** Whether any release takes this spelling, as a name or as a prefix of one. */
export function someReleaseTakes(catalog: Catalog, spelling: string): boolean {
  return spelling.startsWith("--") && catalog.options().some((option) => option.startsWith(spelling));
}

/**
 * Whether a name is a slip of the fingers that no fork or later release would adopt. Real neighbours differ in a digit
 * (fp4, fp8), a short part (nsa, dsa) or a plural, so those do not count.
 */
export function isTypoOf(name: string, meant: string): boolean {
  const [mine, theirs] = [name.split("-"), meant.split("-")];
  if (editDistance(name, meant) !== 1) return false;
  if (mine.length !== theirs.length) return true;
  const index = mine.findIndex((part, at) => part !== theirs[at]);
  const [typed = "", right = ""] = [mine[index], theirs[index]];
  return right.length >= 4 && !/\d/.test(typed + right) && typed !== `${right}s` && `${typed}s` !== right;
}
