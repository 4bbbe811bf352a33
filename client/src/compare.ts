import * as vscode from "vscode";
import type { ComparedLaunch } from "../../server/src/lsp/protocol";
import { isOurs } from "./documents";
import type { Reports } from "./reports";
import type { Server } from "./server";

interface Item extends vscode.QuickPickItem {
  readonly launch?: ComparedLaunch;
}

export async function compareLaunches(server: Server, reports: Reports): Promise<void> {
  const a = await pickLaunch(server, "Compare this launch…");
  const b = a && (await pickLaunch(server, "…with this one", a));
  const text = a && b && (await server.request("launchlint/compare", { a, b }));
  if (text) await reports.showBeside("Launches compared.diff", text);
}

async function itemsOf(server: Server, { uri }: vscode.TextDocument): Promise<Item[]> {
  const file = vscode.workspace.asRelativePath(uri);
  const page = await server.request("launchlint/preview", { uri: uri.toString() });
  return (page?.choices ?? []).map(({ key, launch, variant, branch }) => {
    const label = [launch, variant, branch].filter(Boolean).join(", ");
    return { label, description: file, launch: { uri: uri.toString(), key, title: `${file} (${label})` } };
  });
}

/** Offers the launches of the open files, those of the active one first. */
async function pickLaunch(server: Server, title: string, taken?: ComparedLaunch): Promise<ComparedLaunch | undefined> {
  const active = vscode.window.activeTextEditor?.document;
  const documents = [...new Set([...(active ? [active] : []), ...vscode.workspace.textDocuments])].filter(isOurs);
  const items = (await Promise.all(documents.map((document) => itemsOf(server, document))))
    .flat()
    .filter(({ launch }) => launch?.uri !== taken?.uri || launch?.key !== taken?.key);
  const picked = await vscode.window.showQuickPick<Item>([...items, { label: "Open another file…" }], {
    title,
    matchOnDescription: true,
  });
  if (!picked || picked.launch) return picked?.launch;
  const [file] = (await vscode.window.showOpenDialog({ title })) ?? [];
  if (!file) return undefined;
  await vscode.window.showTextDocument(file, { preview: false });
  return pickLaunch(server, title, taken);
}
