import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { analyzedNotification, type Requests } from "../../server/src/lsp/protocol";
import { HalfTyped } from "./half-typed";

export type Health = "asleep" | "starting" | "running" | "failed";

/** The language server's process, which starts when it is first needed. */
export class Server implements vscode.Disposable {
  readonly log = vscode.window.createOutputChannel("LaunchLint", { log: true });
  private readonly healthChanged = new vscode.EventEmitter<void>();
  private readonly analyzed = new vscode.EventEmitter<string>();
  readonly onHealthChanged = this.healthChanged.event;
  /** Gives the URI of a document that has been read again. */
  readonly onAnalyzed = this.analyzed.event;
  readonly halfTyped = new HalfTyped();
  health: Health = "asleep";
  private client: LanguageClient | undefined;
  private starting: Promise<LanguageClient | undefined> | undefined;

  constructor(private readonly module: string) {}

  get processId(): number | undefined {
    return this.client?.serverProcess?.pid;
  }

  /** Undefined if the server cannot run; the status item and the log then say so. */
  start(): Promise<LanguageClient | undefined> {
    this.starting ??= this.launch();
    return this.starting;
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  async stop(): Promise<void> {
    await this.starting;
    this.halfTyped.finish();
    const { client } = this;
    this.client = this.starting = undefined;
    await client?.dispose().catch((error: unknown) => this.log.warn(`The server did not stop cleanly: ${error}`));
  }

  async request<Method extends keyof Requests>(
    method: Method,
    params: Requests[Method]["params"],
    token?: vscode.CancellationToken,
  ): Promise<Requests[Method]["result"] | undefined> {
    const client = await this.start();
    if (!client || this.health === "failed") return undefined;
    try {
      return await (token ? client.sendRequest(method, params, token) : client.sendRequest(method, params));
    } catch (error) {
      if (!token?.isCancellationRequested) this.log.error(`${method} failed: ${error}`);
      return undefined;
    }
  }

  dispose(): void {
    this.healthChanged.dispose();
    this.analyzed.dispose();
  }

  private async launch(): Promise<LanguageClient | undefined> {
    this.setHealth("starting");
    try {
      // The protocol library is only loaded now, so that a workspace without SGLang never pays for it.
      const { createClient } = await import("./client");
      const client = createClient(this.module, this.log, this.halfTyped, (health) => {
        if (this.client === client) this.setHealth(health);
      });
      this.client = client;
      client.onNotification(analyzedNotification, ({ uri }: { uri: string }) => this.analyzed.fire(uri));
      await client.start();
      return client;
    } catch (error) {
      this.log.error(`The server did not start: ${error}`);
      this.setHealth("failed");
      return undefined;
    }
  }

  private setHealth(health: Health): void {
    this.health = health;
    this.healthChanged.fire();
  }
}
