import { posix } from "node:path";
import * as vscode from "vscode";
import type { Position } from "vscode-languageclient";
import type { Requests } from "../../../server/src/lsp/protocol";
import { isOurs } from "../documents";
import { reveal } from "../release-picker";
import type { Reports } from "../reports";
import type { Server } from "../server";
import { commandText } from "./command-text";
import { renderFrame, renderNote, renderPage } from "./render";

type Page = Requests["launchlint/preview"]["result"];
export type CopyForm = "shell" | "oneLine" | "config";

/** What client/media/preview.js sends. */
type Message =
  | { readonly action: "ready" | "reveal" | "open" }
  | { readonly action: "shown"; readonly text: string }
  | { readonly action: "select"; readonly key: string }
  | { readonly action: "copy"; readonly form: CopyForm };

/** The one preview beside the editor. It follows the active launch file, and each edit of it. */
export class PreviewPanel implements vscode.Disposable {
  /** The text on screen, as the view last reported it. */
  shownText = "";
  private panel: vscode.WebviewPanel | undefined;
  private wanted: Requests["launchlint/preview"]["params"] | undefined;
  private page: Page | undefined;
  private markup = "";
  private turn = 0;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly server: Server,
    private readonly extension: vscode.Uri,
    private readonly reports: Reports,
  ) {
    this.subscriptions = [
      server.onAnalyzed((uri) => uri === this.wanted?.uri && this.refresh()),
      server.onHealthChanged(() => server.health === "failed" && this.render(renderNote("LaunchLint has stopped."))),
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        const uri = editor?.document.uri.toString();
        if (this.panel && editor && uri !== this.wanted?.uri && isOurs(editor.document)) void this.follow(uri);
      }),
    ];
  }

  /** Without arguments, the launch at the cursor. */
  async show(uri?: string, position?: Position): Promise<void> {
    if (uri === undefined && !vscode.window.activeTextEditor) return;
    if (this.panel) this.panel.reveal(undefined, true);
    else this.panel = this.create();
    await this.follow(uri, position);
  }

  async select(key: string): Promise<void> {
    this.wanted &&= { uri: this.wanted.uri, key };
    await this.refresh();
  }

  async copy(form: CopyForm): Promise<void> {
    const copies = this.page?.selected?.copies;
    if (!copies) return;
    const outcome = form === "config" ? copies.config : { text: copies[form] };
    if ("text" in outcome) await vscode.env.clipboard.writeText(outcome.text);
    await this.panel?.webview.postMessage({ notice: "refusal" in outcome ? outcome.refusal : "Copied." });
  }

  async openAsText(): Promise<void> {
    const view = this.page?.selected;
    if (view)
      await vscode.window.showTextDocument(this.reports.uriOf(`${view.title}.sglang-command`, commandText(view)));
  }

  dispose(): void {
    this.panel?.dispose();
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private create(): vscode.WebviewPanel {
    const media = vscode.Uri.joinPath(this.extension, "client", "media");
    const panel = vscode.window.createWebviewPanel(
      "launchlint.preview",
      "Launch preview",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, enableForms: false, enableFindWidget: true, localResourceRoots: [media] },
    );
    const { webview } = panel;
    const address = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(media, name)).toString();
    panel.iconPath = vscode.Uri.joinPath(media, "icon.png");
    webview.onDidReceiveMessage((message: Message) => this.receive(message));
    webview.html = renderFrame(webview.cspSource, address("preview.css"), address("preview.js"));
    panel.onDidDispose(() => {
      this.panel = this.wanted = this.page = undefined;
      this.markup = this.shownText = "";
    });
    return panel;
  }

  private async follow(given: string | undefined, position?: Position): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const active = editor?.document.uri.toString();
    const uri = given ?? active;
    if (uri === undefined) return;
    const cursor = uri === active ? editor?.selection.active : undefined;
    this.wanted = { uri, position: position ?? (cursor && { line: cursor.line, character: cursor.character }) };
    await this.refresh();
  }

  private async refresh(): Promise<void> {
    const { wanted } = this;
    if (!wanted) return;
    const turn = ++this.turn;
    const page = await this.server.request("launchlint/preview", wanted);
    if (turn !== this.turn || !this.panel || !page) return;
    this.page = page;
    // A launch may vanish for a keystroke or two. Its key is kept, so that the view comes back to it.
    const { key = page.selected?.key } = wanted;
    const isThere = key !== undefined && key === page.selected?.key;
    this.wanted = { uri: wanted.uri, key, position: isThere ? page.selected?.location.range.start : wanted.position };
    this.panel.title = `Preview ${posix.basename(vscode.Uri.parse(wanted.uri).path)}`;
    this.render(renderPage(page));
  }

  private render(markup: string): void {
    if (markup === this.markup) return;
    this.markup = markup;
    void this.panel?.webview.postMessage({ markup });
  }

  private async receive(message: Message): Promise<void> {
    const location = this.page?.selected?.location;
    if (message.action === "ready") await this.panel?.webview.postMessage({ markup: this.markup });
    else if (message.action === "shown") this.shownText = message.text;
    else if (message.action === "select") await this.select(message.key);
    else if (message.action === "copy") await this.copy(message.form);
    else if (message.action === "open") await this.openAsText();
    else if (location) await reveal(location);
  }
}
