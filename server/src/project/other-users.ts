import { posix } from "node:path";
import { formatOf } from "../formats/index";
import { candidatePaths } from "../syntax/shell/includes";
import { cached } from "../text/cached";
import { childOf } from "../text/paths";
import type { FileSource } from "../text/source";
import { type Analysis, analyze } from "./analysis";
import { type FileHost, withTexts } from "./file-host";

/** A workspace with more entries is searched only this far, nearest to its root first. */
const mostEntries = 50_000;
const skipped = /^(?:\.(?!github$|ci$).*|node_modules|venv|site-packages|__pycache__)$/;
/** What names a file that a launch takes words from: `source lib.sh`, `--config a.yaml`, `env_file: a.env`. */
const loading = /(?:(?:^|[\s;&|({])(?:source|\.)[ \t]|--config\b|env_file\b)(?:[^\n]{0,300}\n?){1,2}/g;

type Loaders = ReadonlyMap<string, string>;

const indexes = new WeakMap<object, Map<string, Loaders>>();
const users = new WeakMap<Analysis, Map<string, Analysis[]>>();

/** The workspace's other files that source or load a file, opened or not, read with the text that `analysis` saw. */
export function otherUsersOf(file: string, analysis: Analysis, host: FileHost): readonly Analysis[] {
  const known = cached(users, analysis, () => new Map<string, Analysis[]>());
  return cached(known, file, () => (mayBeShared(file, analysis) ? search(file, analysis, host) : []));
}

function mayBeShared(file: string, { document, format, launches }: Analysis): boolean {
  return file !== document.path || format?.isScript || launches.every(({ written }) => written.partial === "flags");
}

function search(file: string, { document, files, options }: Analysis, host: FileHost): Analysis[] {
  const root = host.rootOf(file);
  const overlay = withTexts(host, (path) => files.get(path)?.text);
  const byRoot = cached(indexes, host.snapshot ?? document, () => new Map<string, Loaders>());
  const loaders = cached(byRoot, root, () => loadersIn(root, host));
  const reached = new Set([file]);
  const found: Analysis[] = [];
  for (const loaded of reached) {
    for (const [path, lines] of loaders) {
      const name = reached.has(path) ? undefined : pathTo(posix.basename(loaded), lines);
      if (name === undefined) continue;
      const resolved = candidatePaths(name, path, root).find((each) => overlay.read(each, root) !== undefined);
      if (resolved !== undefined && resolved !== loaded) continue;
      reached.add(path);
      if (files.get(path)) continue;
      // A script that has nothing to do with SGLang may still read a variable, so it is made to be followed.
      const text = `${overlay.read(path, root) ?? ""}\n# sglang\n`;
      const own = { ...(host.optionsFor?.(path) ?? options), forcedRelease: options.forcedRelease };
      const user = analyze({ path, text }, own, overlay);
      found.push(user.files.get(file) ? user : withUnfollowed(user, file, files.get(file)));
    }
  }
  return found;
}

/** What follows the last expansion in a path that ends in a name, as in `"$(dirname "$0")/lib.sh"`. */
function pathTo(name: string, lines: string): string | undefined {
  if (!lines.includes(name)) return undefined;
  const paths = [...lines.matchAll(/(?:\$\w+|[)}"])\/([\w./-]+)|([\w./-]+)/g)].map(
    (found) => found[1] ?? found[2] ?? "",
  );
  return paths.find((path) => posix.basename(path) === name);
}

/** A user that names the file by a path that cannot be followed. Whatever it does with the text, no launch is known to get it. */
function withUnfollowed(user: Analysis, file: string, source: FileSource | undefined): Analysis {
  const link = { from: { file: user.document.path, start: 0, end: 0 }, to: { file, start: 0, end: 0 } };
  const reading = { ...user.reading, links: [...user.reading.links, link] };
  return { ...user, reading, launches: [], findings: [], files: new Map(user.files).set(file, source) };
}

/** For each file that loads others, the lines in which it does. */
function loadersIn(root: string, host: FileHost): Loaders {
  const loaders = new Map<string, string>();
  const paths = [root];
  for (const path of paths) {
    const format = formatOf(path, "");
    const hasSuffix = /\.[A-Za-z]\w{0,7}$/.test(path) && path !== root;
    const names = format || paths.length > mostEntries ? [] : host.list(path, root);
    for (const name of names) if (!skipped.test(name)) paths.push(childOf(path, name));
    const mayLoad = format ? format.loadsFiles : !hasSuffix && names.length === 0;
    const lines = mayLoad ? host.read(path, root)?.match(loading) : undefined;
    if (lines) loaders.set(path, lines.join("\n"));
  }
  return loaders;
}
