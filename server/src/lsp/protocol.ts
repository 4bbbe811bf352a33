import type { Location, Position, WorkspaceEdit } from "vscode-languageserver";
import type { PreviewChoice, PreviewView } from "../features/preview-view";

// What LaunchLint adds to the Language Server Protocol. The client imports this file, so it holds no logic.

/** The commands that lenses name. The editor carries them out. */
export const commands = {
  /** Arguments: the document's URI, and the position of the launch. */
  preview: "launchlint.preview",
  /** Arguments: the document's URI, and the `Location` of the evidence if a file holds it. */
  showRelease: "launchlint.showRelease",
} as const;

export const fixAllKind = "source.fixAll.launchlint";

export interface Requests {
  "launchlint/preview": {
    /** The launch with that key; else the first at the position; else the first. */
    params: { uri: string; key?: string; position?: Position };
    result: { choices: readonly PreviewChoice[]; selected?: PreviewView & { location: Location } };
  };
  "launchlint/releases": {
    params: { uri?: string };
    /** `known` is newest first. `inUse` is absent if the document has no launch. */
    result: {
      known: readonly { version: string; date?: string }[];
      inUse?: { label: string; reasons: readonly string[]; launches: number };
    };
  };
  /** Null if no comment can be placed. */
  "launchlint/pinRelease": { params: { uri: string; version: string }; result: WorkspaceEdit | null };
  /** Publishes diagnostics for the files of every workspace folder. It reports progress, and can be cancelled. */
  "launchlint/checkWorkspace": {
    params: { workDoneToken?: string };
    result: { files: number; findings: number; cancelled: boolean };
  };
}

/** Sent with `{ uri }` whenever an open document has been read again, so that views of it can follow. */
export const analyzedNotification = "launchlint/analyzed";
