import { foldersAbove } from "../../text/paths";
import type { Workspace } from "../context";

/** Whether a file is part of SGLang's package, under whatever name a fork gives it. */
export function isInOwnPackage(file: string, workspace: Workspace): boolean {
  if (!file.endsWith(".py")) return false;
  return foldersAbove(file).some((folder) => workspace.list(`${folder}/srt`).includes("server_args.py"));
}
