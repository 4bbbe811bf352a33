import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { encode } from "../host/encoding";
import { relativePath } from "../host/paths";
import { readTextFile, reasonOf, requireRewritable, rewriteTextFile } from "../host/text-file";
import { visible } from "../text/prose";
import type { Inputs } from "./inputs";
import { paintedDiff } from "./terminal";

/** The new text of a file, and the text that it was worked out from. */
export interface Rewrite {
  readonly path: string;
  readonly before: string;
  readonly after: string;
}

/** Whether it was written. If not, the file is as it was, and the reason has been reported. */
export function save({ path, before, after }: Rewrite, inputs: Inputs): boolean {
  try {
    rewriteTextFile(path, before, after);
    return true;
  } catch (error) {
    inputs.complain(`Cannot write ${inputs.shown(path)}: ${reasonOf(error)}.`);
    return false;
  }
}

/** Why `save` would fail, which has then been reported. */
export function whyUnwritable({ path, before }: Rewrite, inputs: Inputs): string | undefined {
  try {
    requireRewritable(path, before);
    return undefined;
  } catch (error) {
    inputs.complain(`Cannot write ${inputs.shown(path)}: ${reasonOf(error)}.`);
    return `${inputs.shown(path)} cannot be written`;
  }
}

/** Writes all of the files, or puts back those that were written. */
export function saveTogether(rewrites: readonly Rewrite[], inputs: Inputs): boolean {
  const failed = rewrites.findIndex((each) => !save(each, inputs));
  for (const { path, before, after } of rewrites.slice(0, Math.max(failed, 0)))
    save({ path, before: after, after: before }, inputs);
  return failed < 0;
}

/** A unified diff: exact in a pipe, for `git apply`, and harmless on a terminal. */
export function printDiff({ path, before, after }: Rewrite, inputs: Inputs): void {
  const name = visible(relativePath(inputs.workingDirectory, path));
  const bom = !process.stdout.isTTY && startsWithBom(path) ? "\ufeff" : "";
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  const [from, to, old, current] = [`a/${name}`, `b/${name}`, bom + before, bom + after];
  // Finding the smallest patch takes the square of its length, so a very long one replaces the whole file.
  const patch =
    createTwoFilesPatch(from, to, old, current, undefined, undefined, { ...options, maxEditLength: 2000 }) ??
    `--- ${from}\n+++ ${to}\n${wholeFileHunk(old, current)}`;
  process.stdout.write(process.stdout.isTTY ? paintedDiff(patch) : encode(patch, { charset: "utf-8", bom: false }));
}

function startsWithBom(path: string): boolean {
  try {
    return readTextFile(path, 3).encoding.bom;
  } catch {
    return false;
  }
}

function wholeFileHunk(before: string, after: string): string {
  const [old = [], current = []] = [before, after].map((text) => text.match(/[^\n]*\n|[^\n]+/g) ?? []);
  const marked = (mark: string, lines: readonly string[]): string =>
    lines.map((line) => mark + line + (line.endsWith("\n") ? "" : "\n\\ No newline at end of file\n")).join("");
  return `@@ -1,${old.length} +1,${current.length} @@\n${marked("-", old)}${marked("+", current)}`;
}
