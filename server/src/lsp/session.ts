import {
  type CancellationToken,
  type ClientCapabilities,
  type Connection,
  LSPErrorCodes,
  ResponseError,
  TextDocuments,
} from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { cellAt, pathOfCell, setsUp, setupListOf } from "../formats/notebook/cell-paths";
import { foldersThatConsult } from "../formats/releases/project";
import type { Analysis } from "../project/analysis";
import { childOf } from "../text/paths";
import { fitHeapTo } from "./heap";
import { Locator } from "./locator";
import { Project } from "./project";
import { cellOfUri, nameOfVirtual, pathOfUri, uriOfPath } from "./uris";

/** An open document as a request sees it. */
export interface View {
  readonly document: TextDocument;
  readonly path: string;
  readonly analysis: Analysis;
  /** The analyses that read this file: those of other open documents, which know its context, and then its own. */
  readonly readers: readonly Analysis[];
}

export interface SessionListener {
  /** `edited` is false where the text is as before, and another file or the configuration has changed. */
  analyzed?(analysis: Analysis, edited: boolean): void;
  closed?(path: string): void;
  /** A file has changed, in a buffer or on disk. Undefined stands for all of them. */
  changed?(path: string | undefined): void;
}

/** Messages take a few turns of the event loop to get from the stream to their handler. */
const quietTurns = 4;

/** The open documents and their analyses, which it keeps up to date. */
export class Session {
  readonly project: Project;
  capabilities: ClientCapabilities = {};
  private readonly documents = new TextDocuments(TextDocument);
  private readonly open = new Map<string, TextDocument>();
  private readonly paths = new Map<string, string>();
  private readonly setupLists = new Map<string, string>();
  private readonly analyses = new Map<string, Analysis>();
  private readonly stale = new Set<string>();
  private readonly listeners: SessionListener[] = [];
  private changes = 0;
  private isWorking = false;

  constructor(readonly connection: Connection) {
    this.project = new Project((path) => this.open.get(path)?.getText() ?? this.setupLists.get(path));
    this.documents.onDidChangeContent(({ document }) => {
      const cell = cellOfUri(document.uri);
      const path = cell
        ? pathOfCell(this.pathOf(cell.notebook), document.languageId, cell.id)
        : this.pathOf(document.uri);
      this.paths.set(document.uri, path);
      this.open.set(path, document);
      this.listSetup(path, setsUp(cell ? document.getText() : ""));
      this.fileChanged(path);
    });
    this.documents.onDidClose(({ document }) => this.close(document.uri));
    this.documents.listen(connection);
  }

  listen(listener: SessionListener): void {
    this.listeners.push(listener);
  }

  pathOf(uri: string): string {
    // A document that is not on disk stands in the first folder, whose configuration it gets.
    return this.paths.get(uri) ?? pathOfUri(uri) ?? `${this.project.folders[0] ?? "/untitled"}/${nameOfVirtual(uri)}`;
  }

  /** For an open document, the editor's own spelling. */
  readonly uriOf = (path: string): string => this.open.get(path)?.uri ?? uriOfPath(path);

  documentAt(path: string): TextDocument | undefined {
    return this.open.get(path);
  }

  locator(analysis: Pick<Analysis, "files">): Locator {
    return new Locator(analysis, this.uriOf);
  }

  /** The file's own analysis goes stale, and so does each that looked for it. */
  fileChanged(path: string): void {
    if (this.project.fileChanged(path)) {
      this.everythingChanged();
      return;
    }
    if (this.open.has(path)) this.stale.add(path);
    for (const [reader, analysis] of this.analyses) if (dependsOn(analysis, path)) this.stale.add(reader);
    for (const listener of this.listeners) listener.changed?.(path);
    this.work();
  }

  everythingChanged(): void {
    for (const path of this.open.keys()) this.stale.add(path);
    for (const listener of this.listeners) listener.changed?.(undefined);
    this.work();
  }

  /** The latest state of a document, once the edits that have already arrived are in. Undefined if it is not open. */
  async latest(uri: string): Promise<View | undefined> {
    if (this.stale.size > 0) await this.quiet();
    const path = this.pathOf(uri);
    const document = this.open.get(path);
    if (!document) return undefined;
    const others = [...this.analyses].filter(([reader, { files }]) => reader !== path && files.get(path));
    const analysis = this.analysisOf(path, document);
    const readers = others.flatMap(([reader]) => this.current(reader) ?? []).filter(({ files }) => files.get(path));
    return { document, path, analysis, readers: [...readers, analysis] };
  }

  /** Answers a request about one version of a document, or refuses it if an edit has overtaken it. */
  async answer<Result>(uri: string, token: CancellationToken, respond: (view: View) => Result): Promise<Result | null> {
    const version = this.documents.get(uri)?.version;
    if (this.stale.size > 0) await this.quiet();
    if (token.isCancellationRequested) throw new ResponseError(LSPErrorCodes.RequestCancelled, "Cancelled.");
    const view = await this.latest(uri);
    if (!view) return null;
    if (view.document.version !== version) throw new ResponseError(LSPErrorCodes.ContentModified, "The text changed.");
    return respond(view);
  }

  /** Waits for the settings, and until no more edits are on their way. This is no debounce: it takes no time when idle. */
  async quiet(): Promise<void> {
    await this.project.ready;
    for (let turns = 0, seen = this.changes; turns < quietTurns; turns++) {
      await new Promise(setImmediate);
      if (seen !== this.changes) [turns, seen] = [-1, this.changes];
    }
  }

  logFault(error: unknown): void {
    this.connection.console.error(error instanceof Error ? (error.stack ?? error.message) : String(error));
  }

  private close(uri: string): void {
    const path = this.pathOf(uri);
    this.analyses.delete(path);
    this.stale.delete(path);
    // Listeners still see the document, so that its diagnostics are cleared under the editor's spelling of the URI.
    for (const listener of this.listeners) listener.closed?.(path);
    this.open.delete(path);
    this.paths.delete(uri);
    this.listSetup(path, false);
    this.fileChanged(path);
  }

  /** Keeps the list through which a notebook's cells find those that install and import SGLang. */
  private listSetup(path: string, isListed: boolean): void {
    const cell = cellAt(path);
    if (!cell) return;
    const list = setupListOf(cell.notebook);
    const before = this.setupLists.get(list)?.split("\n") ?? [];
    if (before.includes(path) === isListed) return;
    const after = isListed ? [...before, path] : before.filter((other) => other !== path);
    if (after.length > 0) this.setupLists.set(list, after.join("\n"));
    else this.setupLists.delete(list);
    this.fileChanged(list);
  }

  private work(): void {
    this.changes++;
    if (this.isWorking || this.stale.size === 0) return;
    this.isWorking = true;
    void this.drain();
  }

  /** One file at a time, so that requests are answered in between. */
  private async drain(): Promise<void> {
    while (this.stale.size > 0) {
      await this.quiet();
      const [path] = this.stale;
      try {
        if (path !== undefined) this.current(path);
      } catch (error) {
        this.logFault(error);
      }
    }
    this.isWorking = false;
  }

  private current(path: string): Analysis | undefined {
    const document = this.open.get(path);
    return document && this.analysisOf(path, document);
  }

  private analysisOf(path: string, document: TextDocument): Analysis {
    const known = this.analyses.get(path);
    if (!this.stale.delete(path) && known) return known;
    fitHeapTo(document.getText());
    const analysis = this.project.analyze({ path, text: document.getText(), languageId: document.languageId });
    const edited = known?.document.text !== analysis.document.text;
    this.analyses.set(path, analysis);
    for (const listener of this.listeners) listener.analyzed?.(analysis, edited);
    return analysis;
  }
}

/** A folder that is moved or deleted comes as one event. A new lock file or the like counts for those who looked there. */
export function dependsOn({ files }: { files: { keys(): Iterable<string> } }, path: string): boolean {
  const listed = foldersThatConsult(path).map((folder) => childOf(folder, ""));
  for (const file of files.keys()) {
    if (file === path || listed.includes(file) || (file.startsWith(`${path}/`) && !file.endsWith("/"))) return true;
  }
  return false;
}
