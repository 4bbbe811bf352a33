import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { counted } from "../../server/src/text/prose";
import type { Server } from "./server";

export async function checkWorkspace(server: Server): Promise<void> {
  const client = await server.start();
  if (!client) return;
  const { WorkDoneProgress } = await import("vscode-languageclient/node");
  const options = { location: vscode.ProgressLocation.Notification, title: "LaunchLint", cancellable: true };
  const result = await vscode.window.withProgress(options, async (progress, token) => {
    const workDoneToken = randomUUID();
    let shown = 0;
    const subscription = client.onProgress(WorkDoneProgress.type, workDoneToken, (value) => {
      if (value.kind === "end") return;
      const { message, percentage = shown } = value;
      progress.report({ message, increment: percentage - shown });
      shown = percentage;
    });
    try {
      return await server.request("launchlint/checkWorkspace", { workDoneToken }, token);
    } finally {
      subscription.dispose();
    }
  });
  if (!result || result.cancelled) return;
  const summary = `LaunchLint: ${counted(result.findings, "finding")} in ${counted(result.files, "file")} checked`;
  vscode.window.setStatusBarMessage(summary, 10_000);
  if (result.findings > 0) await vscode.commands.executeCommand("workbench.actions.view.problems");
}
