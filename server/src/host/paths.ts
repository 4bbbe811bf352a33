import { posix, win32 } from "node:path";

const onWindows = process.platform === "win32";

/** A path of this system as the core wants it: absolute, with `/`, and a drive letter in lower case (`c:/a/b`). */
export function toCorePath(path: string, windows = onWindows): string {
  if (!windows) return posix.resolve(path);
  return win32
    .resolve(path.replace(/^\\\\\?\\UNC\\/, "\\\\").replace(/^\\\\\?\\/, ""))
    .replaceAll("\\", "/")
    .replace(/^[A-Z]:/, (drive) => drive.toLowerCase());
}

export function toSystemPath(path: string, windows = onWindows): string {
  return windows ? path.replace(/^[a-z]:$/i, "$&/").replaceAll("/", "\\") : path;
}

/** From one core path to another, with `/` between its parts. Absolute if they are on different drives. */
export function relativePath(folder: string, path: string, windows = onWindows): string {
  return (windows ? win32.relative(`${folder}/`, path).replaceAll("\\", "/") : posix.relative(folder, path)) || ".";
}
