import { posix } from "node:path";
import type { Place } from "../../text/place";
import { visible } from "../../text/prose";
import type { FileSource } from "../../text/source";
import { allowedBy, builtFrom, type Requirement, requirementIn } from "./requirement";

/** A requirement with the place where it is written. */
export interface Dependency extends Requirement {
  readonly text: string;
  readonly place: Place;
}

export const lockFile = /^(?:(?:uv|poetry|pdm)\.lock|pylock\.toml)$/;
export const manifest =
  /^(?:pyproject\.toml|setup\.py|Pipfile|environment\.ya?ml|(?:.*[-_.])?(?:requirements|constraints)(?:[-_.].*)?\.(?:txt|in))$/;

/** What a lock file or a manifest asks of SGLang. Each has it on a line or two, so a search does for a parser. */
export function dependenciesIn(source: FileSource): Dependency[] {
  const name = posix.basename(source.file);
  if (lockFile.test(name)) return locked(source);
  const isQuoted = /^Pipfile$|\.(?:toml|py)$/.test(name);
  const found: Dependency[] = [];
  let start = 0;
  for (const line of source.text.split("\n")) {
    const place = { file: source.file, start, end: start + line.trimEnd().length };
    start += line.length + 1;
    if (line.length > 2000 || !/sglang/i.test(line)) continue;
    for (const [text, requirement] of isQuoted ? inCode(line) : inList(line)) {
      if (requirement) found.push({ ...requirement, text: visible(text), place });
    }
  }
  // `[tool.uv.sources]` replaces what the index would give.
  const built = name === "pyproject.toml" ? found.filter(({ isCustom }) => isCustom) : [];
  return built.length > 0 ? built : found;
}

type Found = [text: string, requirement: Requirement | undefined];

function inList(line: string): Found[] {
  const text = line
    .replace(/(?:^|\s)#.*|\\\s*$/s, "")
    .replace(/^\s*- /, "")
    .trim()
    .replace(/^(["'])(.*)\1$/, "$2");
  return [[text, requirementIn(text)]];
}

function inCode(line: string): Found[] {
  const code = line.replace(/("[^"]*"|'[^']*')|#.*/gs, "$1").trim();
  const value = /^"?sglang"?\s*=\s*(["'{].*)/i.exec(code)?.[1];
  if (value === undefined) {
    return [...code.matchAll(/"([^"]*)"|'([^']*)'/g)].map(([, a, b]) => [a ?? b ?? "", requirementIn(a ?? b ?? "")]);
  }
  if (/\b(?:git|path|url)\s*=/.test(value)) return [[code, builtFrom(value)]];
  return [[code, allowedBy(/(?:^|\bversion\s*=\s*)["']([^"']*)/.exec(value)?.[1] ?? "")]];
}

function locked({ file, text }: FileSource): Dependency[] {
  const entries = text.matchAll(/^name = "sglang"\r?\n(?:version = "([^"\n]*)")?(?:\r?\nsource = (.*))?/gm);
  return [...entries].map(({ 0: entry, 1: version = "", 2: from, index }) => {
    const allowed = allowedBy(version);
    const isCustom = !allowed || allowed.isCustom || (from !== undefined && !from.includes("registry"));
    const place = { file, start: index, end: index + entry.length };
    return { versions: allowed?.versions ?? [], isCustom, text: `sglang ${visible(version)}`.trim(), place };
  });
}
