import { statSync } from "node:fs";
import { isAbsolute } from "node:path";
import { isMainThread } from "node:worker_threads";
import { shipped } from "../catalog/catalog";
import { concernsSglang } from "../formats/detect";
import { inGuessOrder } from "../formats/format";
import { formatOf, formats } from "../formats/index";
import { DiskHost } from "../host/disk-host";
import { decode } from "../host/encoding";
import { relativePath, toCorePath, toSystemPath } from "../host/paths";
import { BinaryFile, readTextFile, realPathOf, reasonOf, type TextFile } from "../host/text-file";
import { trustedMachine } from "../host/trusted-machine";
import { walk } from "../host/walk";
import type { Analysis } from "../project/analysis";
import { Configurations } from "../project/configuration";
import type { ConfigurationFile } from "../project/configuration-file";
import { Service } from "../service";
import { limits } from "../text/limits";
import { LineIndex } from "../text/lines";
import { childOf, foldersAbove } from "../text/paths";
import type { Place } from "../text/place";
import { listOf } from "../text/prose";
import { takesFrom } from "./dependents";
import { UsageError } from "./status";
import { clearProgress, complain, note, showProgress } from "./terminal";

export interface InputOptions {
  readonly sglang?: string;
  readonly stdinFilename?: string;
  readonly select?: readonly string[];
}

export interface Input {
  readonly path: string;
  /** Named on the command line, as opposed to found in a folder. */
  readonly named: boolean;
  /** For a file that was not asked for: it counts only if it takes its release or words from one of these. */
  readonly takenFrom?: readonly string[];
  /** What `-` read. */
  readonly piped?: TextFile;
}

/** Something to tell the user about a file. `isTrouble` makes the exit status 2. */
export interface Remark {
  readonly message: string;
  readonly isTrouble: boolean;
}

/** What another thread needs in order to read and name files in the same way. */
export type InputsState = ConstructorParameters<typeof Inputs>;

/** The files that a command is given: it finds, reads and analyses them, and says which it cannot. */
export class Inputs {
  readonly workingDirectory = toCorePath(".");
  readonly host = new DiskHost({
    buffer: (path) => this.unsaved.get(path),
    workingDirectory: this.workingDirectory,
    isBrief: true,
    trusted: trustedMachine(),
  });
  readonly configurations: Configurations;
  readonly service: Service;
  /** What `-` read, even if it is then skipped. */
  piped: Input["piped"];
  private readonly complaints = new Set<string>();
  private readonly notes = new Set<string>();
  private readonly previewed = new Map<string, Analysis>();

  constructor(
    private readonly options: InputOptions,
    /** Texts that stand in for those on disk, such as the result of a fix that is not written. */
    readonly unsaved = new Map<string, string>(),
    private readonly absoluteArguments = new Set<string>(),
  ) {
    this.configurations = new Configurations(this.host, { forcedRelease: options.sglang, turnedOn: options.select });
    this.service = new Service(this.host, (path) => this.configurations.optionsFor(path));
    const { versions, newest } = shipped.server;
    if (isMainThread && options.sglang && !versions.includes(options.sglang)) {
      const standIn = shipped.server.nearest(options.sglang);
      const relation = standIn === newest ? "newer than" : "not in";
      note(`SGLang ${options.sglang} is ${relation} the catalog, so ${standIn} stands in for it.`);
    }
  }

  state(): InputsState {
    return [this.options, this.unsaved, this.absoluteArguments];
  }

  /** Whether something could not be read or written, which makes the exit status 2. */
  get troubled(): boolean {
    return this.complaints.size > 0;
  }

  /** Reports trouble with one file. The others go on. */
  complain(message: string): void {
    if (!this.complaints.has(message)) complain(message);
    this.complaints.add(message);
  }

  /** Says it once, however often the file is read. */
  remark({ message, isTrouble }: Remark): void {
    if (isTrouble) this.complain(message);
    else if (this.notes.size < this.notes.add(message).size) note(message);
  }

  /** Relative to the working directory, unless the user named it or its folder absolutely. */
  readonly shown = (path: string): string => {
    const isAbsolutelyNamed = [path, ...foldersAbove(path)].some((each) => this.absoluteArguments.has(each));
    return isAbsolutelyNamed ? toSystemPath(path) : relativePath(this.workingDirectory, path);
  };

  /** Each file once, less those that configuration ignores. */
  async find(names: readonly string[]): Promise<Input[]> {
    const { stdinFilename } = this.options;
    if (names.includes("-") && names.length > 1) throw new UsageError("- cannot be combined with other paths.");
    if (stdinFilename !== undefined && names.some((name) => name !== "-")) {
      throw new UsageError("--stdin-filename names standard input, so the only path can be -.");
    }
    const found = names[0] === "-" || stdinFilename !== undefined ? [await this.standardInput()] : this.onDisk(names);
    return found.filter(({ path, named }) => {
      if (!this.isConfigured(path)) return false;
      if (!named || !this.configurations.isIgnored(path)) return true;
      note(`Skipped ${this.shown(path)}, which the configuration ignores.`);
      return false;
    });
  }

  /** One at a time, so that memory does not grow with the number of files. */
  *analyses(inputs: readonly Input[], activity: string): Generator<[Input, Analysis]> {
    for (const [done, input] of inputs.entries()) {
      showProgress(activity, done, inputs.length);
      const analysis = this.analyze(input);
      if (analysis) yield [input, analysis];
    }
    clearProgress();
  }

  /** Undefined, after a complaint, for a file that cannot be read. Undefined too for a dependent that proves to be none. */
  analyze(input: Input, tell = (remark: Remark): void => this.remark(remark)): Analysis | undefined {
    const { path, takenFrom } = input;
    const previewed = this.previewed.get(path);
    if (this.previewed.delete(path)) return previewed;
    if (!takenFrom) return this.readAndAnalyze(input, tell);
    const analysis = this.readAndAnalyze(input, () => undefined);
    return analysis && takesFrom(analysis, takenFrom) ? analysis : undefined;
  }

  /** Analyses a file ahead of its turn, at which it is not read again. */
  preview(input: Input): Analysis | undefined {
    const analysis = this.analyze(input);
    if (analysis) this.previewed.set(input.path, analysis);
    return analysis;
  }

  /** As `file:line:column`. */
  positionIn({ path, text }: ConfigurationFile, { start }: Place): string {
    const { line, column } = new LineIndex(text).position(start);
    return `${this.shown(path)}:${line}:${column}`;
  }

  private readAndAnalyze(input: Input, tell: (remark: Remark) => void): Analysis | undefined {
    const { path, named, piped } = input;
    const file = this.read(input, tell);
    if (!file) return undefined;
    const document = { path, text: file.text };
    if (file.truncated && (named || concernsSglang(file.text, formatOf(path, file.text)))) {
      return this.service.analyzeOversized(document);
    }
    const analysis = this.service.analyze(document);
    if (analysis.format) return analysis;
    for (const { editorIds } of piped ? inGuessOrder(formats) : []) {
      const attempt = this.service.analyze({ ...document, languageId: editorIds[0] });
      if (attempt.launches.length > 0 || attempt.findings.length > 0) return attempt;
    }
    if (!piped && concernsSglang(file.text)) {
      const titles = formats.map(({ title }) => title);
      const reason = `its name and first line do not show ${listOf(titles, "or")}`;
      tell({ message: `Skipped ${this.shown(path)}: ${reason}.`, isTrouble: false });
    }
    return analysis;
  }

  private read(
    { path, named, piped }: Input,
    tell: (remark: Remark) => void,
  ): Pick<TextFile, "text" | "truncated"> | undefined {
    const unsaved = this.unsaved.get(path);
    if (unsaved !== undefined) return { text: unsaved, truncated: false };
    try {
      return piped ?? readTextFile(path);
    } catch (error) {
      // A folder may well hold a self-extracting installer or a subtitle file.
      if (named || !(error instanceof BinaryFile)) tell(this.unreadable(path, reasonOf(error)));
      return undefined;
    }
  }

  private onDisk(names: readonly string[]): Input[] {
    const found = new Map<string, Input>();
    for (const name of names.length > 0 ? names : ["."]) {
      if (name === "") throw new UsageError("A path is empty.");
      const path = toCorePath(name);
      if (isAbsolute(name)) this.absoluteArguments.add(path);
      const reals = new Map<string, string>();
      for (const input of this.at(path, reals)) {
        const key = names.length > 1 ? (reals.get(input.path) ?? realPathOf(input.path) ?? input.path) : input.path;
        const earlier = found.get(key);
        found.set(key, earlier ? { ...earlier, named: earlier.named || input.named } : input);
      }
    }
    return [...found.values()];
  }

  private at(path: string, reals = new Map<string, string>()): Input[] {
    try {
      if (!statSync(toSystemPath(path)).isDirectory()) return [{ path, named: true }];
    } catch (error) {
      this.remark(this.unreadable(path, reasonOf(error)));
      return [];
    }
    const anyFile = childOf(path, "*");
    this.isConfigured(anyFile);
    const files = walk(path, {
      root: this.host.rootOf(anyFile),
      isIgnored: (each) => this.configurations.isIgnored(each),
      onFound: (each, real) => reals.set(each, real),
      onUnreadable: (folder, reason) => this.remark(this.unreadable(folder, reason)),
    });
    return Array.from(files, (each) => ({ path: each, named: false }));
  }

  private async standardInput(): Promise<Input> {
    const name = this.options.stdinFilename ?? "-";
    const path = toCorePath(name);
    if (isAbsolute(name)) this.absoluteArguments.add(path);
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of process.stdin) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limits.fileBytes) break;
    }
    const bytes = Buffer.concat(chunks);
    const text = decode(bytes);
    if (text === undefined)
      throw new UsageError("Cannot read standard input: it is binary data, or UTF-16 without a BOM.");
    this.piped = { text, bytes, truncated: size > limits.fileBytes };
    return { path, named: true, piped: this.piped };
  }

  /** Findings under a configuration that was misread would mislead, and fixes could do harm. */
  private isConfigured(path: string): boolean {
    const file = this.configurations.fileFor(path);
    if (!file || file.problems.length === 0) return true;
    for (const { place, message } of file.problems) this.complain(`${this.positionIn(file, place)}: ${message}`);
    return false;
  }

  private unreadable(path: string, reason: string): Remark {
    return { message: `Cannot read ${this.shown(path)}: ${reason}.`, isTrouble: true };
  }
}
