import type { Decision, Decisions } from "../../branches/decisions";
import { explore } from "../../branches/explore";
import { type BranchPath, Lazy } from "../../branches/paths";
import type { LaunchContext, ScenarioName, Variable, Workload } from "../../launch/launch";
import type { ReleaseEvidence } from "../../launch/release";
import { type Word, wordOf } from "../../launch/word";
import { survives } from "../../syntax/shell/exits";
import { CommandParts, type Export } from "../../syntax/shell/invocation";
import { inputOf } from "../../syntax/shell/printing";
import type { Invocation, State } from "../../syntax/shell/state";
import { textOf } from "../../syntax/shell/syntax";
import { unfollowedOn } from "../../syntax/shell/unfollowed";
import { keyOf, knownText } from "../../syntax/shell/value";
import { fragmentsAt, type MappedText, mappedText, type Origin, verbatim } from "../../text/source";
import { programName } from "../commands/entry-points";
import { endedModuleIn } from "../commands/module-runs";
import { type Unwrapped, unwrap } from "../commands/wrappers";
import { releaseInstalledBy } from "../releases/pip-install";
import { workloadOf } from "./benchmarks";
import { commandKey, isAnotherProgram } from "./other-programs";

/** What one command does along one path. */
export type Effect =
  | Start
  | { readonly kind: "benchmark"; readonly workload: Workload }
  | { readonly kind: "module"; readonly name: Word; readonly unwrapped: Unwrapped }
  | { readonly kind: "install"; readonly release: ReleaseEvidence }
  /** `text` is absent where the file gets more than is known. */
  | { readonly kind: "write"; readonly name: string; readonly text?: MappedText };

/** A launch, or code that may hold one. */
export interface Start {
  readonly kind: "start";
  readonly unwrapped: Unwrapped;
  readonly env: readonly Variable[];
  readonly names: readonly ScenarioName[];
  readonly hasEmptyExpansion?: boolean;
}

export interface Run<Kind extends Effect = Effect> {
  readonly invocation: Invocation;
  readonly decided: Decisions;
  readonly effect: Kind;
  readonly unfollowed: Origin | undefined;
}

interface Environment {
  /** Asking for it forks a path on the variables that make another launch. */
  readonly decisive: Lazy<unknown>;
  readonly whole: Lazy<Variable[]>;
}

/** A launch is split on the conditions behind these variables. Any other that differs between its paths is left out. */
const decisiveVariables = /^(?:SGL|(?:CUDA|HIP|ROCR)_VISIBLE_DEVICES$)/;
const scenarioVariables = /^(?:\w+_)?(?:SCENARIO|OPTIMI[SZ]ATION)(?:_(?:NAME|TYPE))?$/i;
const scenarioTests = /scenario|optimi[sz]ation|low.?lat|throughput|(?:max|high).?tpt|\blatency\b/i;

/** Expands the commands that can matter, each along the paths that make a difference to it. */
export class Runs {
  /** The commands that run something other than a launch on some path. */
  readonly otherPrograms = new Set<string>();
  private readonly scenarioChoices;
  private readonly scenarioNames;
  /** The variables that programs may inherit, each with whether the script itself inherits it. */
  private readonly exports: ReadonlyMap<string, boolean>;

  constructor(
    private readonly state: State,
    private readonly outer: LaunchContext,
  ) {
    const { choices, script, variables } = state;
    const names = variables.names();
    this.scenarioChoices = choices.filter((choice) => choice.script === script && scenarioTests.test(choice.text));
    this.scenarioNames = names.filter((name) => scenarioVariables.test(name));
    this.exports = new Map([
      ...names.flatMap((name) => (name.startsWith("export ") ? [[name.slice("export ".length), false] as const] : [])),
      ...(outer.env ?? []).flatMap(({ name }) => (variables.isAssigned(name.text) ? [[name.text, true] as const] : [])),
    ]);
  }

  all(): Run[] {
    const { invocations } = this.state;
    const marked = invocations.map((invocation) => (invocation.mentionsLaunch ? this.runsOf(invocation) : undefined));
    // A written file that starts nothing matters only to a launch that loads it.
    const needsFiles = marked.some((runs) => runs?.some(loadsConfig));
    return invocations.flatMap((invocation, index) => marked[index] ?? (needsFiles ? this.runsOf(invocation) : []));
  }

  private runsOf(invocation: Invocation): Run[] {
    const given = new Map(this.outer.conditions?.map(({ id, holds }) => [id, holds]));
    const isPossible = ({ test, holds }: Decision): boolean => given.get(test.id) !== !holds;
    return explore(this.state.host.budget, invocation.guard, this.effectOf(invocation), invocation.mostPaths)
      .filter(
        ({ path }) =>
          (given.size === 0 || path.decided.decisions.every(isPossible)) && survives(path, invocation.exits),
      )
      .map(({ path, result }) => ({
        invocation,
        decided: path.decided,
        effect: result(),
        unfollowed: unfollowedOn(path, invocation),
      }));
  }

  /** Forks on what matters, and leaves the rest of the effect to be worked out if the path is kept. */
  private effectOf(invocation: Invocation): (path: BranchPath) => (() => Effect) | undefined {
    const command = new CommandParts(invocation);
    const unwrapping = command.argv(({ pieces, site }) => wordOf(pieces, site), unwrap);
    let environment: Environment | undefined;
    return (path) => {
      let unwrapped = path.get(unwrapping);
      if (!unwrapped) return undefined;
      const { target } = unwrapped;
      if (target.kind === "other") {
        if (isAnotherProgram(target.words[0]))
          this.otherPrograms.add(commandKey(invocation.snapshot.script, invocation.command));
        const name = endedModuleIn(target.words);
        const effect: Effect | undefined = name
          ? { kind: "module", name, unwrapped }
          : sideEffectOf(target.words, command, path);
        return effect && (() => effect);
      }
      if (target.kind === "code" && !target.text) {
        const input = command.input(path);
        if (!input) return undefined;
        unwrapped = { ...unwrapped, target: { ...target, text: mappedText(input) } };
      }
      if (target.kind === "code" && target.language !== "shell")
        return () => ({ kind: "start", unwrapped, env: [], names: [] });
      for (const { predicate } of this.scenarioChoices) path.get(predicate);
      environment ??= this.environmentOf(command);
      const { decisive, whole } = environment;
      const names = this.namesAt(invocation, path);
      path.get(decisive);
      // Text that is parsed again keeps no trace of what was expanded into it.
      const isParsedAgain =
        target.kind === "code"
          ? hasExpansion(invocation)
          : invocation.snapshot.script !== this.state.script && !invocation.snapshot.script.isFile;
      const hasEmptyExpansion = isParsedAgain || command.hasEmptyWord(path);
      return () => ({ kind: "start", unwrapped, names, env: path.get(whole) ?? [], hasEmptyExpansion });
    };
  }

  private namesAt({ snapshot, functions }: Invocation, path: BranchPath): ScenarioName[] {
    const fields = this.scenarioNames.flatMap((name): ScenarioName[] => {
      const pieces = this.state.variables.read(name, snapshot.time, path).items[0]?.pieces ?? [];
      // A default is no more likely than the values that the script's tests name.
      const text = pieces.some(({ symbol }) => symbol) ? undefined : knownText(pieces);
      return text ? [{ kind: "field", text }] : [];
    });
    return [...fields, ...functions.map((text): ScenarioName => ({ kind: "title", text }))];
  }

  private environmentOf(command: CommandParts): Environment {
    const leading = command.leading(variableOf);
    const exported = new Map(
      [...this.exports].map(([name, isInherited]) => [name, command.exported(name, isInherited, variableOf)]),
    );
    const decisive = [
      ...leading,
      ...[...exported].flatMap(([name, lazy]) => (decisiveVariables.test(name) ? lazy : [])),
    ];
    const whole = new Lazy((path) => {
      const env = (this.outer.env ?? []).filter(({ name }) => {
        const own = exported.get(name.text);
        return !own || path.get(own) === undefined;
      });
      for (const lazy of [...exported.values(), ...leading]) {
        const variable = path.get(lazy);
        if (variable) env.push(variable);
      }
      return env;
    });
    return { whole, decisive: new Lazy((path) => decisive.map((lazy) => path.get(lazy))) };
  }
}

function hasExpansion({ command, feeder, snapshot }: Invocation): boolean {
  const input = inputOf(command) ?? (feeder && inputOf(feeder));
  const nodes = [command, feeder, input?.type === "HereDoc" ? input.body : undefined];
  return nodes.some((node) => node && textOf(snapshot.script, node).includes("$"));
}

function loadsConfig({ effect }: Run): boolean {
  const target = effect.kind === "start" ? effect.unwrapped.target : undefined;
  return target?.kind === "launch" && target.words.some(({ text }) => text === "--config");
}

function variableOf({ name, pieces, site, assignment }: Export): Variable {
  return { name: wordOf(fragmentsAt(name.at, verbatim), name), value: wordOf(pieces, site), assignment };
}

function sideEffectOf(words: readonly Word[], command: CommandParts, path: BranchPath): Effect | undefined {
  const workload = workloadOf(words);
  if (workload) return { kind: "benchmark", workload };
  const release = releaseInstalledBy(words);
  if (release) return { kind: "install", release };
  const output = words.length === 1 && programName(words[0]) === "cat" ? command.output(path) : undefined;
  const input = output && command.input(path);
  if (!output || !input) return undefined;
  return { kind: "write", name: fileKey(output.name), text: output.appends ? undefined : mappedText(input) };
}

export function fileKey(name: Word["fragments"]): string {
  return keyOf(name).replace(/^\.\//, "");
}

export function isScenarioTest({ test }: Decision): boolean {
  return scenarioTests.test(test.label);
}
