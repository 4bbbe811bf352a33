import { join } from "node:path";
import { toCorePath } from "../host/paths";
import { childOf, isInside } from "../text/paths";
import { uriOfPath } from "./uris";

/** Shipped beside dist/. */
const folder = toCorePath(join(__dirname, "..", "docs", "rules"));

export function rulePageOf(rule: string): string {
  return uriOfPath(childOf(folder, `${rule}.md`));
}

export function isRulePage(path: string): boolean {
  return isInside(path, folder);
}
