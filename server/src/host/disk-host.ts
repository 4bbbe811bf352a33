import { existsSync, readdirSync } from "node:fs";
import { posix } from "node:path";
import { configurationName } from "../project/configuration-file";
import type { FileHost, TrustedMachine } from "../project/file-host";
import { LoaderIndex } from "../project/loader-index";
import { cached } from "../text/cached";
import { childOf, foldersAbove, isInside } from "../text/paths";
import { toSystemPath } from "./paths";
import { stampOf, TextCache } from "./text-cache";
import { realPathOf, startIfReadable } from "./text-file";

/** All paths are core paths: see `toCorePath`. */
export interface DiskHostOptions {
  /** The text of a file as it stands in an editor, or as it would after a fix. */
  readonly buffer?: (path: string) => string | undefined;
  /** The folders that an editor has open. */
  readonly folders?: () => readonly string[];
  readonly workingDirectory?: string;
  /** For a command that is soon over: where a path leads and what a folder holds are looked up once. */
  readonly isBrief?: boolean;
  readonly trusted?: TrustedMachine;
}

export class DiskHost implements FileHost {
  loaders: LoaderIndex | undefined;
  trusted: TrustedMachine | undefined;
  private readonly marked = new Map<string, boolean>();
  /** By folder, the nearest marked one. */
  private readonly projects = new Map<string, string | undefined>();
  private readonly texts = new TextCache();
  private readonly realPathOf: typeof realPathOf;
  private readonly namesIn: typeof namesIn;

  constructor(private readonly options: DiskHostOptions = {}) {
    this.loaders = options.isBrief ? new LoaderIndex() : undefined;
    this.trusted = options.trusted;
    this.realPathOf = options.isBrief ? memoized(realPathOf) : realPathOf;
    this.namesIn = options.isBrief ? memoized(namesIn) : whileUnchanged(namesIn);
  }

  rootOf(path: string): string {
    const { folders, workingDirectory } = this.options;
    const isOpen = (folder: string): boolean =>
      folders?.().some((each) => isInside(each, folder) && isInside(folder, each)) ?? false;
    return (
      (folders && foldersAbove(path).find(isOpen)) ??
      cached(this.projects, posix.dirname(path), () => foldersAbove(path).find((folder) => this.isProject(folder))) ??
      (workingDirectory !== undefined && isInside(path, workingDirectory) ? workingDirectory : posix.dirname(path))
    );
  }

  read(path: string, root: string): string | undefined {
    const buffer = isInside(path, root) ? this.options.buffer?.(path) : undefined;
    if (buffer !== undefined) return buffer;
    const real = this.confined(path, root);
    return real === undefined ? undefined : (this.options.buffer?.(real) ?? this.texts.read(real));
  }

  readStart(path: string, root: string, bytes: number): string | undefined {
    const real = this.confined(path, root);
    return real && startIfReadable(real, bytes);
  }

  list(folder: string, root: string): readonly string[] {
    const real = this.confined(folder, root);
    return real === undefined ? [] : this.namesIn(real);
  }

  /** To be called when a `.git` or a `.launchlint.yaml` comes or goes. */
  forget(): void {
    this.marked.clear();
    this.projects.clear();
  }

  private isProject(folder: string): boolean {
    const holds = (name: string): boolean => existsSync(toSystemPath(childOf(folder, name)));
    return cached(this.marked, folder, () => [".git", configurationName].some(holds));
  }

  /** Where a path really leads, if that is inside the root. */
  private confined(path: string, root: string): string | undefined {
    const real = this.realPathOf(path);
    const realRoot = real && this.realPathOf(root);
    return real && realRoot && isInside(real, realRoot) ? real : undefined;
  }
}

function namesIn(folder: string): readonly string[] {
  try {
    return readdirSync(toSystemPath(folder)).sort();
  } catch {
    return [];
  }
}

/** The folders above a document are listed at each of its edits. */
function whileUnchanged(list: typeof namesIn): typeof namesIn {
  const known = new Map<string, { stamp: string; names: readonly string[] }>();
  return (folder) => {
    const stamp = stampOf(folder);
    const earlier = known.get(folder);
    if (earlier && earlier.stamp === stamp) return earlier.names;
    const names = list(folder);
    if (known.size >= 256) known.clear();
    if (stamp !== undefined) known.set(folder, { stamp, names });
    return names;
  };
}

function memoized<Result>(lookUp: (path: string) => Result): (path: string) => Result {
  const known = new Map<string, Result>();
  return (path) => cached(known, path, () => lookUp(path));
}
