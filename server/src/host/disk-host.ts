import { existsSync, readdirSync } from "node:fs";
import { posix } from "node:path";
import { configurationName } from "../project/configuration-file";
import type { FileHost } from "../project/file-host";
import { childOf, foldersAbove, isInside } from "../text/paths";
import { toSystemPath } from "./paths";
import { TextCache } from "./text-cache";
import { realPathOf } from "./text-file";

/** All paths are core paths: see `toCorePath`. */
export interface Surroundings {
  /** The text of a file as it stands in an editor, or as it would after a fix. */
  readonly buffer?: (path: string) => string | undefined;
  /** The folders that an editor has open. */
  readonly folders?: () => readonly string[];
  readonly workingDirectory?: string;
}

export class DiskHost implements FileHost {
  private readonly marked = new Map<string, boolean>();
  private readonly texts = new TextCache();

  constructor(private readonly surroundings: Surroundings = {}) {}

  rootOf(path: string): string {
    const above = foldersAbove(path);
    const { folders, workingDirectory } = this.surroundings;
    const open = folders?.() ?? [];
    return (
      above.find((folder) => open.some((each) => isInside(each, folder) && isInside(folder, each))) ??
      above.find((folder) => this.isProject(folder)) ??
      (workingDirectory !== undefined && isInside(path, workingDirectory) ? workingDirectory : posix.dirname(path))
    );
  }

  read(path: string, root: string): string | undefined {
    const buffer = isInside(path, root) ? this.surroundings.buffer?.(path) : undefined;
    if (buffer !== undefined) return buffer;
    const real = confined(path, root);
    return real === undefined ? undefined : (this.surroundings.buffer?.(real) ?? this.texts.read(real));
  }

  list(folder: string, root: string): readonly string[] {
    const real = confined(folder, root);
    try {
      return real === undefined ? [] : readdirSync(toSystemPath(real)).sort();
    } catch {
      return [];
    }
  }

  /** To be called when a `.git` or a `.launchlint.yaml` comes or goes. */
  forget(): void {
    this.marked.clear();
  }

  private isProject(folder: string): boolean {
    let marked = this.marked.get(folder);
    if (marked === undefined) {
      marked = [".git", configurationName].some((name) => existsSync(toSystemPath(childOf(folder, name))));
      this.marked.set(folder, marked);
    }
    return marked;
  }
}

/** Where a path really leads, if that is inside the root. */
function confined(path: string, root: string): string | undefined {
  const real = realPathOf(path);
  const realRoot = real && realPathOf(root);
  return real && realRoot && isInside(real, realRoot) ? real : undefined;
}
