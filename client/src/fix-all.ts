import * as vscode from "vscode";
import { fixAllKind } from "../../server/src/lsp/protocol";

/** Asks for the edit itself: the editor's own source action is dropped whenever a refresh crosses it. */
export async function fixAll(document: vscode.TextDocument | undefined): Promise<void> {
  if (!document) return;
  const { uri, version, lineCount } = document;
  const [action] = await vscode.commands.executeCommand<vscode.CodeAction[]>(
    "vscode.executeCodeActionProvider",
    uri,
    new vscode.Range(0, 0, lineCount, 0),
    fixAllKind,
    1,
  );
  if (!action?.edit) vscode.window.setStatusBarMessage("LaunchLint has no safe fix for this file.", 8000);
  else if (document.version === version) await vscode.workspace.applyEdit(action.edit);
}
