import { posix } from "node:path";
import { explore } from "../../branches/explore";
import type { BranchPath, Predicate } from "../../branches/paths";
import { along, always } from "../../branches/predicate";
import { type FileSource, isUnknown, mappedText } from "../../text/source";
import { doubtAll } from "./assignments";
import { setPositionals } from "./builtins";
import { Expander } from "./expander";
import { baseName } from "./file-edits";
import { resolved } from "./folders";
import { positionals } from "./snapshot";
import type { State } from "./state";
import { type Command, parseScript, type Script } from "./syntax";
import { locatedText, type ShellFragment } from "./value";

/** Files and commands that set up a shell or an environment, and leave a script's own variables alone. */
const setUp =
  /\bactivate\b|\b(?:conda|mamba)\.sh|\b(?:conda|(?:micro)?mamba|pyenv) (?:shell|init)|\/modules?\b|shellenv|cargo\/env|setvars\.sh/;
/** The same, but they may well set a variable that the script has set too. */
const profiles = /\.bashrc|[./_]profile\b|set_?env\.sh/;

const mostCached = 16;
const parsed = new Map<string, Script>();

/** A library is parsed once, however often the scripts that source it are edited. */
export function parseLibrary(source: FileSource): Script {
  const cached = parsed.get(source.file);
  const script = cached?.source.text === source.text ? cached : parseScript(source);
  parsed.delete(source.file);
  parsed.set(source.file, script);
  if (parsed.size > mostCached) parsed.delete(parsed.keys().next().value ?? "");
  return script;
}

/** Where a path may point. The working folder is not known, so it is tried from each folder above the script. */
export function candidatePaths(path: string, file: string, root: string): string[] {
  if (/^(?:\/|[A-Za-z]:\/)/.test(path)) return [path];
  const candidates: string[] = [];
  for (let folder = posix.dirname(file); ; folder = posix.dirname(folder)) {
    candidates.push(posix.join(folder, path));
    if (folder.length <= root.length || folder === posix.dirname(folder)) return candidates;
  }
}

/** `source` and `eval`: more code for the same shell. */
export class Includes {
  private readonly open: string[] = [];

  constructor(
    private readonly state: State,
    private readonly runScript: (script: Script, file: string | undefined) => Predicate,
  ) {}

  source(command: Command): Predicate {
    const { state } = this;
    const [word, ...rest] = command.args;
    if (word?.type !== "Word") return always;
    const snapshot = state.snapshot();
    const pieces = new Expander(snapshot, state.pathHere()).text(word);
    const settled = locatedText(pieces);
    const options =
      settled === undefined
        ? explore(state.host.budget, state.guard, (path) => locatedText(new Expander(snapshot, path).text(word)) ?? "")
        : [];
    const names = new Set([settled ?? [], ...options.map(({ result }) => result)].flat());
    const run = (name: string): Predicate => {
      const exact = resolved(settled === undefined ? [{ text: name }] : pieces, state.moves, state.pathHere());
      const certain = this.find(exact ?? "");
      // A checkout tends to be the same wherever it is mounted, so the workspace's file is a fair guess.
      const file = certain ?? (exact === name ? undefined : this.find(name));
      if (!file || state.edits.of(baseName([{ text: name }])).length > 0) return this.unread(command);
      if (!certain) state.doubt(command);
      state.sourced.push({ from: state.origin(word), file: file.file });
      if (file.file === state.host.file || this.open.includes(file.file)) return always;
      const [{ guard }, mark, { time }] = [state, state.jumps.length, state.variables];
      if (rest.length > 0) setPositionals(state, rest);
      this.open.push(file.file);
      this.runScript(parseLibrary(file), file.file);
      this.open.pop();
      if (rest.length > 0) state.variables.rewind(positionals, time);
      state.land(mark, () => true);
      state.resume(guard, mark);
      return always;
    };
    if (names.size === 1) return run([...names].join(""));
    if (options.length > 8) return this.unread(command);
    for (const { path, result } of options) state.branch(along(path), undefined, () => run(result));
    return always;
  }

  evaluate(command: Command): Predicate {
    const { state } = this;
    const { mostPaths } = state;
    const snapshot = state.snapshot();
    const textOn = (path: BranchPath): ShellFragment[] =>
      new Expander(snapshot, path)
        .fields(command.args)
        .flatMap(({ pieces }, index) => (index ? [{ text: " " }, ...pieces] : pieces));
    const mentionsLaunch = state.mentionsLaunch(state.text(command));
    const texts = this.alternatives(textOn, mentionsLaunch);
    let isUnread = false;
    state.mostPaths = Math.max(Math.floor(mostPaths / texts.length), 1);
    for (const { path, result } of texts) {
      if (result.every(isUnknown)) isUnread ||= result.length > 0;
      else {
        const text = mappedText(result);
        // Unknown text is parsed again, so it may hold any command.
        isUnread ||= !mentionsLaunch && result.some(isUnknown);
        state.host.budget.spend(text.text.length >> 4);
        const run = (): Predicate => this.runScript(parseScript(text), state.file);
        // A path that leaves tests open overlaps the others, so its assignments must not reach them.
        const isPartial = path?.hasOpenTests && texts.length > 1;
        state.branch(
          path && texts.length > 1 ? along(path) : always,
          undefined,
          isPartial ? () => state.isolated(run) : run,
        );
      }
    }
    state.mostPaths = mostPaths;
    return isUnread ? this.unread(command) : always;
  }

  /** Text that cannot start a launch is followed down a few paths at most. */
  private alternatives(
    textOn: (path: BranchPath) => ShellFragment[],
    mentionsLaunch: boolean,
  ): { path?: BranchPath; result: ShellFragment[] }[] {
    const { state } = this;
    if (mentionsLaunch) return explore(state.host.budget, state.guard, textOn, state.mostPaths);
    const settled = [{ result: textOn(state.pathHere()) }];
    if (!settled[0]?.result.some(isUnknown)) return settled;
    const all = explore(state.host.budget, state.guard, textOn, 16);
    return all.some(({ path }) => path.hasOpenTests) ? settled : all;
  }

  private find(name: string): FileSource | undefined {
    const { host } = this.state;
    for (const path of name === "" ? [] : candidatePaths(name, host.file, host.root)) {
      const file = host.read(path);
      if (file) return file;
    }
    return undefined;
  }

  private unread(command: Command): Predicate {
    const { state } = this;
    const text = state.text(command);
    if (setUp.test(text)) return always;
    if (profiles.test(text)) {
      if (state.variables.time > 0) state.doubt(command);
      return always;
    }
    state.hasUnreadInclude = true;
    state.doubt(command);
    doubtAll(state);
    return always;
  }
}
