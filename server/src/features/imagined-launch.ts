import { concernsSglang } from "../formats/detect";
import { sglangOnlyKey } from "../formats/yaml/standalone-config";
import { lineStart } from "../text/lines";

/** An array, or a quoted string, that is still open at the end of the text. */
const openAssignment = /\b([A-Za-z_]\w*)\+?=(?:(\()(?:[^()]|\([^()]*\))*|"[^"]*|'[^']*)$/;
const exportedName = /^\s*export\s+(?:\w+=\S*\s+)*\w*(?:=\S*)?$/;

/** How far before the cursor an assignment may start. */
const reach = 5000;

/**
 * A script is written from the top, and a sourced one has no launch of its own. So for an exported variable, or for
 * flags that the script keeps and never uses, this gives the launch to put at its end. Only reading that proves it.
 */
export function imaginedLaunch(script: string, offset: number): string | undefined {
  const before = script.slice(Math.max(0, offset - reach), offset);
  const [assignment = "", name, isArray] = openAssignment.exec(before) ?? [];
  const isLoose = name !== undefined && !new RegExp(`\\$\\{?${name}\\b`).test(script);
  const isUnused = isLoose && /^[^=]*=[("'](?:\s|#.*\n)*["']?-/.test(assignment + script.charAt(offset));
  if (!isUnused && !exportedName.test(before.slice(lineStart(before, before.length)))) return undefined;
  if (!concernsSglang(script) && !hasSglangOnlyFlag(script)) return undefined;
  if (!isUnused) return "\n\npython3 -m sglang.launch_server\n";
  const module = /router/i.test(name) ? "sglang_router.launch_router" : "sglang.launch_server";
  return `\n\npython3 -m ${module} ${isArray ? `"\${${name}[@]}"` : `$${name}`}\n`;
}

function hasSglangOnlyFlag(script: string): boolean {
  return script.match(/(?<=--)[a-z-]+/g)?.some((key) => sglangOnlyKey.test(key)) ?? false;
}
