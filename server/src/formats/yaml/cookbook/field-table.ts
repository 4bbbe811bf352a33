import { posix } from "node:path";
import { childOf } from "../../../text/paths";
import type { Place } from "../../../text/place";
import type { FileSource } from "../../../text/source";
import type { ReadContext, Workspace } from "../../context";

/** The page's `fieldToFlag`: the keys that it turns into flags. */
interface FieldTable {
  readonly keys: readonly string[];
  readonly place: Place;
}

const mostFolders = 400;
const mostScripts = 20;

/** The table of the page that shows the file being read, if the workspace has it. */
export function findFieldTable({ file, workspace }: ReadContext): FieldTable | undefined {
  const model = posix.basename(file).replace(/\.ya?ml$/, "");
  const plain = (text: string): string => text.toLowerCase().replace(/[^a-z0-9]/g, "");
  const at = file.lastIndexOf("/data/optimal-configs/");
  const project = at < workspace.root.length ? workspace.root : file.slice(0, at);
  const scripts = scriptsIn(project, workspace);
  const isLikely = (path: string): boolean =>
    /config.?loader/i.test(path.slice(project.length)) || plain(path.slice(project.length)).includes(plain(model));
  const tables = (scripts.length > mostScripts ? scripts.filter(isLikely) : scripts)
    .slice(0, mostScripts)
    .flatMap((path) => {
      const source = workspace.read(path);
      const table = source && tableIn(source);
      if (!table) return [];
      const imports = [...source.text.matchAll(/optimal-configs\/[\w./-]+/g)].map(([name]) => posix.parse(name).name);
      return imports.length === 0 || imports.includes(model) ? [{ table, isImporter: imports.length > 0 }] : [];
    });
  return (tables.find(({ isImporter }) => isImporter) ?? tables[0])?.table;
}

function scriptsIn(project: string, workspace: Workspace): string[] {
  const scripts: string[] = [];
  const pages = childOf(project, "src");
  const folders = [workspace.list(pages).length > 0 ? pages : project];
  for (const folder of folders) {
    for (const name of workspace.list(folder)) {
      if (/\.(?:[jt]sx?|mjs)$/.test(name)) scripts.push(childOf(folder, name));
      else if (!/\.|^node_modules$/.test(name) && folders.length < mostFolders) folders.push(childOf(folder, name));
    }
  }
  return scripts;
}

function tableIn({ file, text }: FileSource): FieldTable | undefined {
  const found = /\bfieldToFlag\s*(?::[^={}\n]{1,80})?=\s*\{([^{}]*)\}/.exec(text);
  const body = found?.[1]?.replace(/\/\/.*|\/\*[^*]*\*\//g, "");
  // A spread or a computed key may add any name.
  if (!found || body === undefined || /\.\.\.|\[/.test(body)) return undefined;
  const keys = body.split(",").flatMap((pair) => /^\s*["']?([\w-]+)["']?\s*:/.exec(pair)?.[1] ?? []);
  return { keys, place: { file, start: found.index, end: found.index + "fieldToFlag".length } };
}
