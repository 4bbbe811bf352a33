import { posix } from "node:path";
import { compareVersions } from "../../catalog/versions";
import { isBareImage, type ReleaseEvidence } from "../../launch/release";
import { memoized } from "../../text/cached";
import { childOf, foldersAbove, isInside, pathBelow } from "../../text/paths";
import { listOf, visible } from "../../text/prose";
import type { FileSource } from "../../text/source";
import type { Workspace } from "../context";
import { FileCache } from "../yaml/other-files";
import { copiedBy, copies, imagesOf } from "./copying-dockerfile";
import { type Dependency, dependenciesIn, lockFile, manifest } from "./dependency-files";
import { asHint } from "./image";
import { rangesInstalledIn } from "./nearby";

const dockerfile = /(?:^|\.)(?:dockerfile|containerfile)(?:[.-](?!.*(?:ignore|md)$).*)?$/i;
/** Folders whose files speak for the one above. */
const buildFolder = /^(?:docker|dockerfiles|requirements)$/;
/** Of each kind, in one folder. */
const mostFiles = 32;

const dependencies = new FileCache(dependenciesIn, 64);
const copiedPaths = new FileCache(copiedBy, 64);
const images = new FileCache(imagesOf, 64);
const candidatesAmong = memoized((names: readonly string[]) =>
  names.filter((name) => mayNameRelease(name) || buildFolder.test(name)),
);

function mayNameRelease(name: string): boolean {
  return lockFile.test(name) || manifest.test(name) || dockerfile.test(name);
}

function isInBuildFolder(path: string): boolean {
  return buildFolder.test(posix.basename(posix.dirname(path)));
}

function isManifest(path: string): boolean {
  return manifest.test(posix.basename(path)) || /\/requirements\/[^/]+\.(?:txt|in)$/.test(path);
}

/** The folders whose search would come across a file or a folder, were it there. */
export function foldersThatConsult(path: string): string[] {
  const name = posix.basename(path);
  const counts = mayNameRelease(name) || buildFolder.test(name) || isManifest(path);
  return counts ? foldersAbove(path).slice(0, isInBuildFolder(path) ? 2 : 1) : [];
}

/** What the project around a file says of its release. The nearest folder that says anything decides. */
export function releaseOfProject(source: FileSource, workspace: Workspace): ReleaseEvidence | undefined {
  const shown = (path: string): string => visible(pathBelow(workspace.root, path));
  const read = (paths: readonly string[]): FileSource[] =>
    paths.slice(0, mostFiles).flatMap((path) => workspace.read(path) ?? []);
  let range = evidenceOf(rangesInstalledIn(source), shown);
  for (const folder of foldersAbove(source.file).filter((each) => isInside(each, workspace.root))) {
    const paths = candidatesIn(folder, workspace).filter((path) => path !== source.file);
    if (paths.length === 0) continue;
    const named = (kind: RegExp): FileSource[] => read(paths.filter((path) => kind.test(posix.basename(path))));
    const dockerfiles = named(dockerfile);
    const asked = (files: readonly FileSource[]): ReleaseEvidence | undefined =>
      evidenceOf(
        files.flatMap((file) => dependencies.of(file)),
        shown,
      );
    const built = (isWanted: (path: string) => boolean): ReleaseEvidence[] =>
      dockerfiles.flatMap((file) => releasesCopying(source.file, file, folder, isWanted, shown));
    const isWhole = (path: string): boolean => /^[./*]*$/.test(path);
    // The images beside one that copies everything may clone or mount the project.
    const withSiblings = (own: readonly ReleaseEvidence[]): readonly ReleaseEvidence[] =>
      own.length > 0 ? [...own, ...dockerfiles.flatMap((file) => numberedRelease(file, shown))] : own;
    const found =
      agreed(built((path) => !isWhole(path))) ??
      asked(named(lockFile)) ??
      asked(read(paths.filter(isManifest))) ??
      agreed(withSiblings(built(isWhole)));
    // A range is narrowed by a pin further up, such as the lock file of a uv workspace.
    if (found && !found.among) return !range || range.among?.includes(found.version ?? "") ? found : range;
    range ??= found;
  }
  return range;
}

function candidatesIn(folder: string, workspace: Workspace): string[] {
  return candidatesAmong(workspace.list(folder)).flatMap((name) => {
    const path = childOf(folder, name);
    return buildFolder.test(name) ? workspace.list(path).map((inner) => childOf(path, inner)) : [path];
  });
}

function releasesCopying(
  file: string,
  from: FileSource,
  folder: string,
  isWanted: (path: string) => boolean,
  shown: (path: string) => string,
): ReleaseEvidence[] {
  const contexts = [folder, posix.dirname(from.file)];
  const takesFile = (path: string): boolean => isWanted(path) && contexts.some((each) => copies(path, each, file));
  if (!copiedPaths.of(from).some(takesFile)) return [];
  const release = images.of(from).findLast(({ copied }) => copied.some(takesFile))?.release;
  return release && !isBareImage(release) ? [builtBy(from, release, shown)] : [];
}

function numberedRelease(from: FileSource, shown: (path: string) => string): ReleaseEvidence[] {
  const release = images.of(from).at(-1)?.release;
  return release?.version ? [builtBy(from, release, shown)] : [];
}

function builtBy(from: FileSource, release: ReleaseEvidence, shown: (path: string) => string): ReleaseEvidence {
  return { ...asHint(release, `${release.description} in ${shown(from.file)}`), pin: undefined };
}

function evidenceOf(found: readonly Dependency[], shown: (path: string) => string): ReleaseEvidence | undefined {
  const each = found.map(({ versions, isCustom, text, place }): ReleaseEvidence => {
    const common = { description: `${text} in ${shown(place.file)}`, place, isCustom };
    if (versions.length === 1) return { ...common, kind: "hint", version: versions[0] };
    return { ...common, kind: "unknown", among: versions.length > 0 ? versions : undefined };
  });
  // A pin settles the ranges that allow it.
  const isSettled = ({ among }: ReleaseEvidence): boolean => each.some(({ version = "" }) => among?.includes(version));
  return agreed(each.filter((evidence) => !isSettled(evidence)));
}

/** Where files disagree, the release is any of those that they name. */
function agreed(all: readonly ReleaseEvidence[]): ReleaseEvidence | undefined {
  const [first] = all;
  const told = ({ kind, version, among }: ReleaseEvidence): string => `${kind} ${version} ${among}`;
  if (!first || all.every((each) => told(each) === told(first))) return first;
  const named = all.map(({ version, among }) => among ?? (version ? [version] : []));
  const descriptions = [...new Set(all.map(({ description }) => description))];
  return {
    kind: "unknown",
    among: named.some(({ length }) => length === 0) ? undefined : [...new Set(named.flat())].sort(compareVersions),
    isCustom: all.some(({ isCustom }) => isCustom),
    description: listOf(descriptions, "or", 3),
    place: first.place,
  };
}
