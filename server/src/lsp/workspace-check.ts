import {
  type CancellationToken,
  WorkDoneProgress,
  type WorkDoneProgressBegin,
  type WorkDoneProgressEnd,
  type WorkDoneProgressReport,
} from "vscode-languageserver";
import { textIfReadable } from "../host/text-file";
import { walk } from "../host/walk";
import type { Analysis } from "../project/analysis";
import type { Requests } from "./protocol";
import { dependsOn, type Session } from "./session";

type Check = Requests["launchlint/checkWorkspace"];

export interface Publisher {
  show(analysis: Analysis): void;
  clear(path: string): void;
}

/** How long the check runs before it lets other messages in. */
const sliceMilliseconds = 15;

/** Checks the files that are not open, and keeps their diagnostics true as they change on disk. */
export class WorkspaceCheck {
  /** The checked files that concern SGLang, with the files that each looked for. */
  private readonly checked = new Map<string, { files: ReadonlySet<string> }>();
  private readonly stale = new Set<string>();
  private isRefreshing = false;
  private sliceEnd = 0;

  constructor(
    private readonly session: Session,
    private readonly publisher: Publisher,
  ) {}

  async run({ workDoneToken }: Check["params"], token: CancellationToken): Promise<Check["result"]> {
    const { connection, project } = this.session;
    const progress = (value: WorkDoneProgressBegin | WorkDoneProgressReport | WorkDoneProgressEnd): void => {
      if (workDoneToken !== undefined) void connection.sendProgress(WorkDoneProgress.type, workDoneToken, value);
    };
    await project.ready;
    progress({ kind: "begin", title: "Checking the workspace", cancellable: true, percentage: 0 });
    const paths = new Set(this.checked.keys());
    const isIgnored = (path: string): boolean => project.configurations.isIgnored(path);
    for (const root of project.folders) {
      for (const path of walk(root, { root, isIgnored })) {
        paths.add(path);
        if ((await this.pause()) && token.isCancellationRequested) break;
      }
    }
    const findings = new Set<string>();
    let files = 0;
    for (const path of paths) {
      if (token.isCancellationRequested) break;
      const open = this.session.documentAt(path);
      const analysis = open ? (await this.session.latest(open.uri))?.analysis : this.check(path);
      if (open) this.checked.set(path, { files: new Set([path]) });
      for (const { rule, place } of analysis?.findings ?? []) findings.add(`${rule} ${place.file} ${place.start}`);
      files++;
      const percentage = Math.floor((100 * files) / paths.size);
      if (await this.pause()) progress({ kind: "report", percentage, message: `${files} of ${paths.size} files` });
    }
    progress({ kind: "end" });
    return { files, findings: findings.size, cancelled: token.isCancellationRequested };
  }

  changed(changed: string | undefined): void {
    for (const [path, known] of this.checked) {
      if (!this.session.documentAt(path) && (changed === undefined || dependsOn(known, changed))) this.stale.add(path);
    }
    if (this.stale.size > 0 && !this.isRefreshing) void this.refresh();
  }

  private async refresh(): Promise<void> {
    this.isRefreshing = true;
    for (const path of this.stale) {
      await this.session.quiet();
      this.stale.delete(path);
      try {
        if (!this.session.documentAt(path)) this.check(path);
      } catch (error) {
        this.session.logFault(error);
      }
    }
    this.isRefreshing = false;
  }

  private check(path: string): Analysis | undefined {
    const text = textIfReadable(path);
    const analysis = text === undefined ? undefined : this.session.project.analyze({ path, text });
    if (analysis) this.publisher.show(analysis);
    else this.publisher.clear(path);
    if (analysis && (analysis.launches.length > 0 || analysis.findings.length > 0 || this.checked.has(path))) {
      this.checked.set(path, { files: new Set(analysis.files.keys()) });
    }
    return analysis;
  }

  /** Whether it paused. */
  private async pause(): Promise<boolean> {
    if (performance.now() < this.sliceEnd) return false;
    await this.session.quiet();
    this.sliceEnd = performance.now() + sliceMilliseconds;
    return true;
  }
}
