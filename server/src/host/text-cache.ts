import { statSync } from "node:fs";
import { toSystemPath } from "./paths";
import { textIfReadable } from "./text-file";

const mostCharacters = 8_000_000;
/** A file that was written this recently may be written again within the same tick of the file system's clock. */
const settlingMilliseconds = 3000;

/** The texts of files that are read again and again, such as a master config's recipes at each of its edits. */
export class TextCache {
  private readonly known = new Map<string, { readonly stamp: string; readonly text: string }>();
  private characters = 0;

  read(path: string): string | undefined {
    const stamp = stampOf(path);
    const known = this.known.get(path);
    if (known && known.stamp === stamp) return known.text;
    const text = textIfReadable(path);
    if (stamp === undefined || text === undefined) return text;
    this.characters += text.length;
    if (this.characters > mostCharacters) {
      this.known.clear();
      this.characters = text.length;
    }
    this.known.set(path, { stamp, text });
    return text;
  }
}

/** Changes whenever the file does. Undefined while that cannot be relied on. */
export function stampOf(path: string): string | undefined {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(toSystemPath(path));
    const isSettled = Date.now() - Math.max(mtimeMs, ctimeMs) > settlingMilliseconds;
    return isSettled ? `${ino} ${size} ${mtimeMs} ${ctimeMs}` : undefined;
  } catch {
    return undefined;
  }
}
