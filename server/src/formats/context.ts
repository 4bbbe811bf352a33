import type { Launch, LaunchContext } from "../launch/launch";
import type { Layout } from "../launch/options";
import type { Reading } from "../launch/reading";
import { LimitExceeded, limits } from "../text/limits";
import type { FileSource, Source } from "../text/source";
import type { Format } from "./format";
import type { Language } from "./index";

/** The other files of the workspace. Paths are absolute, with `/` between their parts. */
export interface Workspace {
  /** The folder that holds the file being read, and outside which nothing can be read. */
  readonly root: string;
  /** An unsaved buffer if there is one. Undefined if the file is missing, unreadable or outside the workspace. */
  read(path: string): FileSource | undefined;
  /** The names in a folder; none if it is missing or outside the workspace. */
  list(folder: string): readonly string[];
}

export interface ReadContext {
  /** The file being read. */
  readonly file: string;
  readonly workspace: Workspace;
  readonly reading: Reading;
  /** Whether `getattr` matters on any object, and not only on launch arguments. */
  readonly wantsEveryLookup: boolean;
  /** What configuration declares about the file being read. */
  readonly layouts: readonly Layout[];
  /** For telling the format of embedded text. A reader that imported the list would import itself. */
  readonly formats: readonly Format[];
  /** Reads embedded text. Readers call each other through this, so any nesting works. */
  read(language: Language, source: Source, launchContext: LaunchContext): void;
}

/** Finds the launches of one language and adds them to the reading. */
export type FormatReader = (source: Source, launchContext: LaunchContext, context: ReadContext) => void;

/** The program of a launch whose keys or fields stand for the server's flags. */
export const launchServer = { entry: "launch_server", command: ["python3", "-m", "sglang.launch_server"] } as const;

/** Throws `LimitExceeded` if there is no room for one more. */
export function checkLaunchCount(count: number): void {
  if (count >= limits.launches) {
    throw new LimitExceeded(`This file has more than ${limits.launches.toLocaleString("en")} launches`);
  }
}

export function addLaunch({ reading }: ReadContext, launch: Launch): void {
  checkLaunchCount(reading.launches.length);
  reading.launches.push(launch);
}
