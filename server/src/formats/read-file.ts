import { posix } from "node:path";
import { emptyReading, type Reading } from "../launch/reading";
import { LimitExceeded, limits } from "../text/limits";
import type { FileSource } from "../text/source";
import type { FormatReader, Language, ReadContext, Workspace } from "./context";
import { readDockerfile } from "./dockerfile/index";
import { readMarkdown } from "./markdown";
import { readPython } from "./python/index";
import { readShell } from "./shell/index";
import { readYaml } from "./yaml/index";
import { releaseOfScript } from "./yaml/inferencex/linked-release";

const launchers: Readonly<Record<Language, FormatReader>> = {
  shell: readShell,
  dockerfile: readDockerfile,
  markdown: readMarkdown,
  python: readPython,
  yaml: readYaml,
};

/** Finds all that a file launches. Throws `LimitExceeded`. */
export function readFile(
  source: FileSource,
  language: Language,
  workspace: Workspace,
  wantsEveryLookup = false,
): Reading {
  let depth = 0;
  const context: ReadContext = {
    file: source.file,
    workspace,
    wantsEveryLookup,
    reading: emptyReading(),
    read(innerLanguage, innerSource, launchContext) {
      if (depth >= limits.nesting) throw new LimitExceeded(`This file nests more than ${limits.nesting} levels deep`);
      depth++;
      try {
        launchers[innerLanguage](innerSource, launchContext, context);
      } finally {
        depth--;
      }
    },
  };
  // The file's own name tells more than its folders, and nothing above the workspace counts.
  const titles = posix.relative(workspace.root, source.file).split("/").reverse();
  const release = language === "shell" ? releaseOfScript(context) : undefined;
  context.read(language, source, { release, names: titles.map((text) => ({ kind: "title", text })) });
  return context.reading;
}
