import * as vscode from "vscode";
import type { Position } from "vscode-languageclient";
import type { FormName } from "../../server/src/features/convert/forms";
import type { Server } from "./server";

/** Opens the launch in another form, as a new file beside its own. */
export async function convert(server: Server, uri: string, position: Position, form: FormName): Promise<void> {
  const result = await server.request("launchlint/convert", { uri, position, form });
  if (!result) return;
  if ("refusal" in result) {
    // A modal message is plain text; the others would turn a file's text into links.
    void vscode.window.showWarningMessage("This launch cannot be converted.", { modal: true, detail: result.refusal });
    return;
  }
  const document = await vscode.workspace.openTextDocument({ language: result.language, content: result.text });
  await vscode.window.showTextDocument(document, vscode.ViewColumn.Beside);
}
