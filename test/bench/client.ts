import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { environment } from "./measure";

export interface Server {
  readonly name: string;
  /** For Node. */
  readonly args: readonly string[];
  /** By section. */
  readonly settings?: Record<string, object>;
  /** How long it waits after an edit, as its source has it. */
  readonly debounce?: number;
}

export interface Sample {
  readonly name: string;
  readonly path: string;
  readonly text: string;
  readonly languageId: string;
  /** Matches up to the number that is edited. */
  readonly edited: RegExp;
}

const capabilities = {
  workspace: { configuration: true, workspaceFolders: true },
  textDocument: {
    hover: { contentFormat: ["markdown"] },
    completion: {
      completionItem: { snippetSupport: true, resolveSupport: { properties: ["documentation"] } },
      completionList: { itemDefaults: ["editRange", "insertTextFormat", "data"] },
    },
  },
};

export type Client = Awaited<ReturnType<typeof connect>>;

/** Starts a server and plays its editor over standard input and output. Settles once `initialize` is answered. */
export async function connect(server: Server, folder: string) {
  const child = spawn(process.execPath, server.args, { env: environment, stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const connection = createMessageConnection(
    new StreamMessageReader(child.stdout),
    new StreamMessageWriter(child.stdin),
  );
  const settingsOf = (item?: { section: string }) => server.settings?.[item?.section ?? ""] ?? {};
  let document = TextDocument.create("", "", 0, "");
  let edited = { start: 0, end: 0 };
  let publications = 0;
  let onDiagnostics = (_count: number) => {};
  connection.onRequest((method, params) =>
    method === "workspace/configuration" ? params.items.map(settingsOf) : null,
  );
  connection.onNotification("textDocument/publishDiagnostics", ({ uri, version = document.version, diagnostics }) => {
    if (uri !== document.uri) return;
    publications++;
    if (version === document.version) onDiagnostics(diagnostics.length);
  });
  connection.listen();
  const rootUri = pathToFileURL(folder).href;
  const workspaceFolders = [{ name: "bench", uri: rootUri }];
  const answer = await connection.sendRequest("initialize", {
    processId: null,
    rootUri,
    workspaceFolders,
    capabilities,
  });
  void connection.sendNotification("initialized", {});

  return {
    publications: () => publications,

    open({ path, text, languageId, edited: pattern }: Sample) {
      const uri = pathToFileURL(path).href;
      const match = pattern.exec(text);
      if (!match) throw new Error(`${path} has nothing to edit.`);
      const start = match.index + match[0].length;
      edited = { start, end: start + text.slice(start).search(/\D/) };
      document = TextDocument.create(uri, languageId, 1, text);
      void connection.sendNotification("textDocument/didOpen", { textDocument: { uri, languageId, version: 1, text } });
    },

    /** Each edit gives a text that the server has not seen. */
    edit() {
      const text = String(document.version + 100);
      const change = {
        range: { start: document.positionAt(edited.start), end: document.positionAt(edited.end) },
        text,
      };
      TextDocument.update(document, [change], document.version + 1);
      edited.end = edited.start + text.length;
      const contentChanges = [answer.capabilities.textDocumentSync === 1 ? { text: document.getText() } : change];
      const textDocument = { uri: document.uri, version: document.version };
      void connection.sendNotification("textDocument/didChange", { textDocument, contentChanges });
    },

    /** Waits for at least so many diagnostics of the current text. */
    diagnosed: (least = 1) =>
      new Promise<void>((resolve, reject) => {
        const timer = setTimeout(() => reject(new Error(`${server.name} gave no diagnostics.`)), 60_000);
        onDiagnostics = (count) => {
          if (count < least) return;
          clearTimeout(timer);
          resolve();
        };
      }),

    /** Asks at an offset from the start of the edited number. An empty answer is a failure. */
    async ask(method: string, offset: number) {
      const params = { textDocument: { uri: document.uri }, position: document.positionAt(edited.start + offset) };
      const result = await connection.sendRequest(`textDocument/${method}`, params);
      if (!result || (result.items ?? result).length === 0) throw new Error(`${server.name} has no ${method}.`);
    },

    /** Resident bytes. */
    memory(): number {
      const status = `/proc/${child.pid}/status`;
      const kilobytes = existsSync(status)
        ? /VmRSS:\s*(\d+)/.exec(readFileSync(status, "utf8"))?.[1]
        : execFileSync("ps", ["-o", "rss=", "-p", String(child.pid)], { encoding: "utf8" });
      return Number(kilobytes) * 1024;
    },

    async stop() {
      await connection.sendRequest("shutdown");
      connection.dispose();
      child.kill();
      await exited;
    },
  };
}
