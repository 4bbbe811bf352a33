import type { Condition, ScenarioName, Setting, Variable, Workload } from "../../launch/launch";
import type { ReleaseEvidence } from "../../launch/release";
import { type Word, wordOf } from "../../launch/word";
import { survives } from "../../readers/shell/exits";
import type { Decision, Facts } from "../../readers/shell/facts";
import { CommandParts, type Export } from "../../readers/shell/invocation";
import { explore, type Path } from "../../readers/shell/paths";
import type { Invocation, State } from "../../readers/shell/state";
import { keyOf, knownText } from "../../readers/shell/value";
import { fragmentsAt, locate, type MappedText, mappedText, verbatim } from "../../text/source";
import { workloadOf } from "../benchmarks";
import { programName } from "../entry-points";
import { releaseInstalledBy } from "../pip-install";
import { type Unwrapped, unwrap } from "../wrappers";

/** What one command does along one path. */
export type Effect =
  | Start
  | { readonly kind: "benchmark"; readonly workload: Workload }
  | { readonly kind: "install"; readonly release: ReleaseEvidence }
  /** `text` is absent where the file gets more than is known. */
  | { readonly kind: "write"; readonly name: string; readonly text?: MappedText };

/** A launch, or code that may hold one. */
export interface Start {
  readonly kind: "start";
  readonly unwrapped: Unwrapped;
  readonly env: readonly Variable[];
  readonly names: readonly ScenarioName[];
}

export interface Run<Kind extends Effect = Effect> {
  readonly invocation: Invocation;
  readonly facts: Facts;
  readonly effect: Kind;
}

/** A launch is split on the conditions behind these variables. Any other that differs between its paths is left out. */
const decisiveVariables = /^(?:SGL|(?:CUDA|HIP|ROCR)_VISIBLE_DEVICES$)/;
const scenarioVariables = /^(?:\w+_)?(?:SCENARIO|OPTIMI[SZ]ATION)(?:_(?:NAME|TYPE))?$/i;
const scenarioTests = /scenario|optimi[sz]ation|low.?lat|throughput|(?:max|high).?tpt|\blatency\b/i;

/** Expands the commands that can matter, each along the paths that make a difference to it. */
export class Runs {
  private readonly scenarioChoices;
  private readonly scenarioNames;
  /** The variables that programs may inherit, each with whether the script itself inherits it. */
  private readonly exports: ReadonlyMap<string, boolean>;

  constructor(
    private readonly state: State,
    private readonly outer: Setting,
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
    const given = new Map(this.outer.conditions?.map(({ id, holds }) => [id, holds]));
    return this.state.invocations.flatMap((invocation) =>
      explore(this.state.host.budget, invocation.guard, this.effectOf(invocation), invocation.mostPaths)
        .filter(({ path }) => path.facts.decisions.every(({ test, holds }) => given.get(test.id) !== !holds))
        .filter(({ path }) => survives(path, invocation.exits))
        .map(({ path, result }) => ({ invocation, facts: path.facts, effect: result })),
    );
  }

  private effectOf(invocation: Invocation): (path: Path) => Effect | undefined {
    const command = new CommandParts(invocation);
    const parts = command.words(({ pieces, site }) => wordOf(pieces, site));
    let environment: ((path: Path) => Variable[]) | undefined;
    return (path) => {
      const words: Word[] = [];
      for (const part of parts) for (const word of path.get(part) ?? []) words.push(word);
      let unwrapped = unwrap(words);
      const { target } = unwrapped;
      if (target.kind === "other") return sideEffectOf(target.words, command, path);
      if (target.kind === "code" && !target.text) {
        const input = command.input(path);
        if (!input) return undefined;
        unwrapped = { ...unwrapped, target: { ...target, text: mappedText(input) } };
      }
      if (target.kind === "code" && target.language !== "shell")
        return { kind: "start", unwrapped, env: [], names: [] };
      for (const { truth } of this.scenarioChoices) path.get(truth);
      environment ??= this.environmentOf(command);
      return { kind: "start", unwrapped, names: this.namesAt(invocation, path), env: environment(path) };
    };
  }

  private namesAt({ moment, functions }: Invocation, path: Path): ScenarioName[] {
    const fields = this.scenarioNames.flatMap((name): ScenarioName[] => {
      const pieces = this.state.variables.read(name, moment.time, path).items[0]?.pieces ?? [];
      // A default is no more likely than the values that the script's tests name.
      const text = pieces.some(({ symbol }) => symbol) ? undefined : knownText(pieces);
      return text ? [{ kind: "field", text }] : [];
    });
    return [...fields, ...functions.map((text): ScenarioName => ({ kind: "title", text }))];
  }

  private environmentOf(command: CommandParts): (path: Path) => Variable[] {
    const leading = command.leading(variableOf);
    const exported = new Map(
      [...this.exports].map(([name, isInherited]) => [name, command.exported(name, isInherited, variableOf)]),
    );
    const decisive = [
      ...leading,
      ...[...exported].flatMap(([name, lazy]) => (decisiveVariables.test(name) ? lazy : [])),
    ];
    return (path) => {
      for (const lazy of decisive) path.get(lazy);
      path.stopForking();
      const env = (this.outer.env ?? []).filter(({ name }) => {
        const own = exported.get(name.text);
        return !own || path.get(own) === undefined;
      });
      for (const lazy of [...exported.values(), ...leading]) {
        const variable = path.get(lazy);
        if (variable) env.push(variable);
      }
      return env;
    };
  }
}

function variableOf({ name, pieces, site, assignment }: Export): Variable {
  return { name: wordOf(fragmentsAt(name.at, verbatim), name), value: wordOf(pieces, site), assignment };
}

function sideEffectOf(words: readonly Word[], command: CommandParts, path: Path): Effect | undefined {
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

export function conditionOf({ test, holds }: Decision): Condition {
  const { id, label, origin, selects } = test;
  return { id, holds, label: holds ? label : `not ${label}`, place: locate(origin), selects };
}

export function isScenarioTest({ test }: Decision): boolean {
  return scenarioTests.test(test.label);
}
