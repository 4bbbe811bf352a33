import { parseYaml } from "../syntax/yaml/parse";
import { entryOf, type YamlMap, type YamlNode } from "../syntax/yaml/tree";
import type { Place, Span } from "../text/place";
import { type FileSource, locateEnds } from "../text/source";
import type { LaunchText } from "./launch-text";

/** A place in which a node counts: where it is written, or an alias of it. */
interface Use {
  readonly keys: readonly string[];
  /** From the outermost. */
  readonly around: readonly YamlNode[];
}

const starting = ["command", "entrypoint", "args", "run"];
const engineKey = /backend|sglang|prefill|decode|agg|engine|config/i;

/** Tells whether anything but a launch inherits the text under a YAML anchor. */
export class AnchorReaders {
  private readonly uses = new Map<YamlNode, Use[]>();

  constructor(
    private readonly source: FileSource,
    private readonly launches: LaunchText,
  ) {
    for (const root of parseYaml(source).documents) if (root) this.visit(root, { keys: [], around: [] });
  }

  onlyLaunchesInherit({ start, end }: Span): boolean {
    const holders = [...this.uses.keys()].filter((node) => node.start < end + 1 && start < node.end);
    return holders.every((node) => this.isOwned(node, new Set()));
  }

  private visit(node: YamlNode, use: Use): void {
    if (node.anchor !== undefined) {
      const known = this.uses.get(node);
      if (known?.push(use)) return;
      this.uses.set(node, [use]);
    }
    const around = [...use.around, node];
    if (node.kind === "list") for (const item of node.items) this.visit(item, { ...use, around });
    if (node.kind === "map")
      for (const { key, value } of node.written) this.visit(value, { keys: [...use.keys, key.text], around });
  }

  private isOwned(node: YamlNode, seen: Set<YamlNode>): boolean {
    const uses = this.uses.get(node) ?? [];
    if (seen.has(node) || uses.length < 2) return true;
    seen.add(node);
    return uses.every(({ keys, around }, index) => {
      const anchored = around.filter(({ anchor }) => anchor !== undefined);
      if (!anchored.every((outer) => this.isOwned(outer, seen))) return false;
      // Compose ignores the keys that start so, and keeps them for anchors.
      if (/^(?:x-|\.)/.test(keys[0] ?? "")) return true;
      const container = [...around, ...(index === 0 ? [node] : [])].findLast(isContainer);
      if (container) return this.startsLaunch(container);
      if (keys.some((key) => /bench|client|frontend/i.test(key))) return false;
      const parent = around.length > 1 ? around.at(-1) : undefined;
      const isDefinition = index === 0 || anchored.length > 0;
      return (
        isDefinition || keys.some((key) => engineKey.test(key)) || (parent !== undefined && this.holdsLaunch(parent))
      );
    });
  }

  private startsLaunch(container: YamlMap): boolean {
    const commands = starting.flatMap((key) => entryOf(container, key)?.value ?? []);
    return commands.some((node) => this.holdsLaunch(node));
  }

  private holdsLaunch(node: YamlNode): boolean {
    const place: Place = locateEnds(node) ?? { file: this.source.file, start: node.start, end: node.end };
    return this.launches.overlaps(place);
  }
}

function isContainer(node: YamlNode): node is YamlMap {
  return ["image", "build", ...starting].some((key) => entryOf(node, key));
}
