import { posix } from "node:path";
import type { ScenarioName } from "../launch/launch";
import type { CheckOptions } from "../launch/options";
import { emptyReading, type Reading } from "../launch/reading";
import { isBareImage, type ReleaseEvidence } from "../launch/release";
import { isLatencyAlone, namesThroughput } from "../launch/scenario";
import { checkNesting } from "../text/limits";
import { foldersAbove, isInside, pathBelow } from "../text/paths";
import type { FileSource, Source } from "../text/source";
import type { ReadContext, Workspace } from "./context";
import { formats, type Language } from "./index";
import { releaseOfProject } from "./releases/project";
import { unreadLaunchIn } from "./unread";

const byId = new Map(formats.map((format) => [format.id, format]));

/** Finds all that a file launches. Throws `LimitExceeded`. */
export function readFile(
  source: FileSource,
  language: Language,
  workspace: Workspace,
  { getattrObjects, layouts = [] }: Partial<CheckOptions> = {},
): Reading {
  let depth = 0;
  // Of a page, only the fences are code.
  const isPage = byId.get(language)?.comments?.hasFences === true || /\.ipynb$/i.test(source.file);
  const code: Source[] = [];
  const context: ReadContext = {
    file: source.file,
    workspace,
    formats,
    wantsEveryLookup: getattrObjects === "all",
    layouts,
    reading: emptyReading(),
    read(innerLanguage, innerSource, launchContext) {
      checkNesting(depth + 1);
      if (depth === Number(isPage) && !byId.get(innerLanguage)?.comments?.hasFences) code.push(innerSource);
      depth++;
      try {
        byId.get(innerLanguage)?.read(innerSource, launchContext, context);
      } finally {
        depth--;
      }
    },
  };
  // The file's own name tells more than its folders, and nothing above the workspace counts.
  const { root } = workspace;
  const path = isInside(source.file, root) ? pathBelow(root, source.file) : posix.relative(root, source.file);
  const titles = path.split("/").reverse();
  const folders = foldersAbove(source.file);
  const names = titles.map((text, index): ScenarioName => {
    const beside = isLatencyAlone(text) ? workspace.list(folders[index] ?? "") : [];
    return { kind: "title", text, isBesideThroughput: beside.some(namesThroughput) };
  });
  const release = byId.get(language)?.releaseOf?.(context);
  context.read(language, source, { release, names, openedFile: source });
  observeUnread(code, path, context.reading);
  addProjectRelease(context.reading, source, workspace);
  return context.reading;
}

function addProjectRelease({ launches, observations }: Reading, source: FileSource, workspace: Workspace): void {
  const isOpen = ({ release }: { release?: ReleaseEvidence }): boolean => !release || isBareImage(release);
  const isAsked = launches.some(isOpen) || observations.some((each) => each.kind === "field-lookup" && each.owner);
  const projectRelease = isAsked ? releaseOfProject(source, workspace) : undefined;
  if (!projectRelease) return;
  for (const [index, each] of launches.entries()) if (isOpen(each)) launches[index] = { ...each, projectRelease };
  for (const [index, each] of observations.entries()) {
    if (each.kind === "field-lookup" && isOpen(each)) observations[index] = { ...each, projectRelease };
  }
}

/** A fault that keeps a command from starting has a finding of its own. */
const explained = /^(?:broken-command|\w+-program)$/;

function observeUnread(code: readonly Source[], path: string, { launches, observations }: Reading): void {
  if (launches.length > 0 || observations.some(({ kind }) => explained.test(kind))) return;
  for (const source of code) {
    const unread = unreadLaunchIn(source, path);
    if (!unread) continue;
    observations.push(unread);
    return;
  }
}
