import { type Dirent, existsSync, readdirSync, statSync } from "node:fs";
import ignore, { type Ignore } from "ignore";
import { formatOf } from "../formats/index";
import { childOf, foldersAbove, isInside, pathBelow } from "../text/paths";
import { toSystemPath } from "./paths";
import { realPathOf, reasonOf, startIfReadable, textIfReadable } from "./text-file";

export interface WalkOptions {
  /** A link to a file is followed only to somewhere inside this folder. */
  readonly root: string;
  /** Files and folders that configuration leaves out. */
  readonly isIgnored?: (path: string) => boolean;
  /** Hears where each file that is no link really lies. */
  readonly onFound?: (path: string, real: string) => void;
  readonly onUnreadable?: (folder: string, reason: string) => void;
}

interface IgnoreFile {
  readonly folder: string;
  readonly patterns: Ignore;
}

/** Other people's code, and version control's own files. */
const skippedFolders = new Set([".git", ".hg", ".svn", "node_modules", "site-packages", "__pycache__"]);

/**
 * The files below a folder that are in a format that we read and that git would not ignore, each once.
 * As in git, links to folders are not followed, so there are no loops.
 */
export function* walk(start: string, options: WalkOptions): Generator<string> {
  const links: string[] = [];
  const realStart = realPathOf(start) ?? start;
  const realRoot = realPathOf(options.root) ?? options.root;
  const seen = new Set<string>();
  for (const path of filesIn(start, inheritedIgnores(start), options, links)) {
    const real = childOf(realStart, pathBelow(start, path));
    seen.add(real);
    options.onFound?.(path, real);
    if (hasKnownFormat(path)) yield path;
  }
  for (const link of links) {
    const real = realPathOf(link);
    if (!real || seen.has(real) || !isInside(real, realRoot)) continue;
    seen.add(real);
    if (statSync(toSystemPath(real), { throwIfNoEntry: false })?.isFile() && hasKnownFormat(link)) yield link;
  }
}

/** What a walk of the whole workspace would give at or below some paths. It enters no other folders. */
export function* walkTo(wanted: ReadonlySet<string>, { root, isIgnored }: WalkOptions): Generator<string> {
  const onTheWay = new Set([...wanted].flatMap(foldersAbove));
  const matters = (path: string): boolean => onTheWay.has(path) || isAmong(path, wanted);
  if (matters(root)) yield* walk(root, { root, isIgnored: (path) => !matters(path) || isIgnored?.(path) === true });
}

/** Whether a path is one of some, or lies below one. */
export function isAmong(path: string, paths: ReadonlySet<string>): boolean {
  return paths.has(path) || foldersAbove(path).some((folder) => paths.has(folder));
}

export function isFolder(path: string): boolean {
  try {
    return statSync(toSystemPath(path)).isDirectory();
  } catch {
    return false;
  }
}

function* filesIn(
  folder: string,
  inherited: readonly IgnoreFile[],
  options: WalkOptions,
  links: string[],
): Generator<string> {
  let entries: Dirent[];
  try {
    entries = readdirSync(toSystemPath(folder), { withFileTypes: true });
  } catch (error) {
    options.onUnreadable?.(folder, reasonOf(error));
    return;
  }
  const hasOwn = entries.some(({ name }) => name === ".gitignore");
  const ignores = [
    ...inherited.map((file) => admitting(folder, file)),
    ...(hasOwn ? ignoreFile(folder, ".gitignore") : []),
  ];
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = childOf(folder, entry.name);
    if (skippedFolders.has(entry.name) || isGitIgnored(entry.isDirectory() ? `${path}/` : path, ignores)) continue;
    if (options.isIgnored?.(path)) continue;
    if (entry.isDirectory()) yield* filesIn(path, ignores, options, links);
    else if (entry.isFile()) yield path;
    else if (entry.isSymbolicLink()) links.push(path);
  }
}

/** From the top of the repository down. */
function inheritedIgnores(start: string): IgnoreFile[] {
  const folders = [start, ...foldersAbove(start)];
  const depth = folders.findIndex((folder) => existsSync(toSystemPath(childOf(folder, ".git"))));
  const top = folders[depth];
  if (top === undefined) return [];
  const above = folders.slice(1, depth + 1).reverse();
  return [...ignoreFile(top, ".git/info/exclude"), ...above.flatMap((each) => ignoreFile(each, ".gitignore"))];
}

/** A folder that is named, or taken back by a deeper `.gitignore`, is walked although this file ignores it. */
function admitting(folder: string, file: IgnoreFile): IgnoreFile {
  if (folder === file.folder || !isGitIgnored(`${folder}/`, [file])) return file;
  const parts = pathBelow(file.folder, folder)
    .split("/")
    .map((part) => part.replace(/[\\*?[\]]/g, "\\$&"));
  const exceptions = parts.map((_, index) => `!/${parts.slice(0, index + 1).join("/")}/`);
  return { ...file, patterns: noPatterns().add(file.patterns).add(exceptions) };
}

function noPatterns(): Ignore {
  return ignore({ ignorecase: false, allowRelativePaths: true });
}

function ignoreFile(folder: string, name: string): IgnoreFile[] {
  const text = textIfReadable(childOf(folder, name));
  return text ? [{ folder, patterns: noPatterns().add(text) }] : [];
}

/** The nearest file that has an opinion decides. A folder's path ends in `/`. */
function isGitIgnored(path: string, files: readonly IgnoreFile[]): boolean {
  for (const { folder, patterns } of files.toReversed()) {
    const { ignored, unignored } = patterns.test(pathBelow(folder, path));
    if (ignored || unignored) return ignored;
  }
  return false;
}

function hasKnownFormat(path: string): boolean {
  const longestShebang = 256;
  return (formatOf(path, "") ?? formatOf(path, startIfReadable(path, longestShebang) ?? "")) !== undefined;
}
