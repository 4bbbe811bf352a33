import { type Setting, within } from "../launch/launch";
import type { Word } from "../launch/word";
import { isUnknown, type Source } from "../text/source";
import { containerCommand } from "./docker-run";
import { afterPythonOptions, type EntryPoint, entryPointAt, isPython, programName } from "./entry-points";
import { variableIn } from "./option-values";
import { releaseRunWith } from "./pip-install";
import { raySetting } from "./ray";
import { asLine, relayedScript, withSlots } from "./relays";
import { slurmSetting } from "./slurm";

/** What a command runs, once its wrappers are taken off. */
export type Target =
  | ({ readonly kind: "launch" } & EntryPoint)
  | {
      readonly kind: "code";
      readonly language: "shell" | "python" | "yaml";
      /** Without it, the code comes from standard input. */
      readonly text?: Source;
    }
  | { readonly kind: "other"; readonly words: readonly Word[] };

export interface Unwrapped {
  readonly target: Target;
  /** What the wrappers add. */
  readonly setting: Setting;
  /** Which of the caller's variables get through. */
  readonly inherits: (name: string) => boolean;
}

/** Programs whose arguments are only text to them. */
export const bystanders =
  /^(?:echo|printf|[pef]?grep|rg|p?kill(?:all)?|ps|pidof|sed|awk|tee|tail|wait|sleep|rm|cp|mv|mkdir|find|man|which|type|git|curl|vllm|(?:\w*_)?(?:log|print|info|warn(?:ing)?|error|die|fail|usage|msg|say|debug)(?:_\w*)?)$/;
/** Programs that run the command which follows their own options. */
const passing =
  /^(?:exec|env|nohup|timeout|time|sudo|srun|numactl|taskset|nsys|ncu|uvx?|ray|setsid|stdbuf|nice|command|conda|poetry|mpirun|kubectl|apptainer|singularity)$/;
const shells = /^(?:ba|z|da)?sh$/;

export function unwrap(command: readonly Word[]): Unwrapped {
  let words = command;
  let setting: Setting = {};
  let inherits: Unwrapped["inherits"] = () => true;
  /** Where `srun`'s options start. */
  let slurmAt: number | undefined;
  let isTrusted = true;
  const moveElsewhere = (passed: readonly string[]): void => {
    const before = inherits;
    inherits = (name) => passed.includes(name) && before(name);
    setting = { ...setting, env: setting.env?.filter(({ name }) => passed.includes(name.text)) };
  };
  for (let at = 0; at < words.length; at++) {
    const word = words[at];
    if (!word || word.text.startsWith("-")) continue;
    const name = programName(word);
    const variable = variableIn(word);
    const target = variable ? undefined : targetAt(words, at);
    const isContainer = /^(?:docker|podman|nerdctl)$/.test(name);
    if (slurmAt !== undefined && (target || isContainer))
      setting = within(setting, slurmSetting(words.slice(slurmAt, at)));
    if (target) {
      // After a program that we do not know, `sglang serve` with no flag is more likely prose.
      if (!isTrusted && target.kind === "launch" && !target.words[0]?.text.startsWith("-")) break;
      if (/^(?:ssh|pdsh|clush|pssh|su|runuser)$/.test(name)) moveElsewhere([]);
      const options = words.slice(0, at);
      if (options.some((each) => programName(each) === "ray")) setting = within(setting, raySetting(options));
      if (name === "sbatch") setting = within(setting, slurmSetting(words.slice(at + 1)));
      const release = releaseRunWith(options);
      if (release) setting = { ...setting, release };
      if (shells.test(name)) setting = { ...setting, scriptArguments: argumentsOfScript(words.slice(at), target) };
      return { target, setting, inherits };
    }
    if (isContainer) {
      const verb = words.findIndex(({ text }, index) => index > at && /^(?:run|exec)$/.test(text));
      if (verb < 0) break;
      const inner = containerCommand(
        words.slice(verb + 1),
        words[verb]?.text === "run" && words[at + 1]?.text !== "compose",
      );
      moveElsewhere(inner.passed);
      [words, at, slurmAt, setting] = [inner.words, -1, undefined, within(setting, inner.setting)];
    } else if (variable) {
      if (isTrusted && !/^--/.test(words[at - 1]?.text ?? "")) setting = within(setting, { env: [variable] });
    } else if (bystanders.test(name) || name === "cat") break;
    else if (/^(?:xargs|parallel)$/.test(name)) words = [...words.slice(0, at + 1), ...withSlots(words.slice(at + 1))];
    else if (name === "srun") slurmAt = at + 1;
    else if (name === "env" && words[at + 1]?.text === "-i") moveElsewhere([]);
    else if (at === 0) isTrusted = passing.test(name) || isUnknown(word) || /^[$>]$/.test(name);
  }
  return { target: { kind: "other", words }, setting, inherits };
}

function targetAt(words: readonly Word[], at: number): Target | undefined {
  const entryPoint = entryPointAt(words, at);
  if (entryPoint) return { kind: "launch", ...entryPoint };
  const name = programName(words[at]);
  if (isPython(words[at])) {
    const next = afterPythonOptions(words, at);
    const option = words[next]?.text ?? "-";
    if (option === "-c" || option === "-")
      return { kind: "code", language: "python", text: option === "-c" ? words[next + 1] : undefined };
    // A profiler or a debugger may stand between: `python -m debugpy … -m sglang.launch_server`.
    const inner = words.findLastIndex(({ text }) => text === "-m");
    const wrapped = inner > next ? entryPointAt([...words.slice(at, at + 1), ...words.slice(inner)], 0) : undefined;
    return wrapped ? { kind: "launch", ...wrapped } : { kind: "other", words: words.slice(at) };
  }
  if (shells.test(name)) return shellTarget(words.slice(at));
  if (name === "ssh") return remoteTarget(words.slice(at + 1));
  const text = relayedScript(name, words.slice(at + 1));
  if (text) return { kind: "code", language: "shell", text };
  const isApplied = /^(?:kubectl|oc)$/.test(name) && words.some(({ text }) => /^(?:apply|create)$/.test(text));
  if (isApplied && words.some(({ text }) => /^(?:-f)?-$/.test(text))) return { kind: "code", language: "yaml" };
  return name === "sbatch" && words.slice(at + 1).every(({ text }) => text.startsWith("-"))
    ? { kind: "code", language: "shell" }
    : undefined;
}

function shellTarget(words: readonly Word[]): Target {
  let hasText = false;
  for (let at = 1; at < words.length; at++) {
    const option = words[at]?.text ?? "";
    if (!/^[-+]/.test(option))
      return hasText ? { kind: "code", language: "shell", text: words[at] } : { kind: "other", words };
    if (/^-\w*s/.test(option)) break;
    hasText ||= /^-\w*c/.test(option);
    if (/^[-+]\w*o$/i.test(option)) at++;
  }
  return { kind: "code", language: "shell" };
}

/** `$0` and the arguments after it, for `bash -c SCRIPT NAME …` and `bash -s -- …`. */
function argumentsOfScript(words: readonly Word[], target: Target): readonly Word[] | undefined {
  if (target.kind !== "code") return undefined;
  const isLastOwn = (word: Word): boolean => (target.text ? word === target.text : /^-\w*s/.test(word.text));
  const at = words.findIndex(isLastOwn);
  const rest = at < 0 ? [] : words.slice(at + 1);
  const all = target.text ? rest : [...words.slice(0, 1), ...rest.slice(rest[0]?.text === "--" ? 1 : 0)];
  // Without arguments they stay unknown, since whoever starts a container may add some.
  return all.length > 1 && all[0]?.doubt !== "words" ? all : undefined;
}

/** `ssh` joins the words after the host, and a shell on the other side reads them again. */
function remoteTarget(words: readonly Word[]): Target {
  let at = 0;
  const skipOptions = (): void => {
    for (let text = words[at]?.text; text?.startsWith("-"); text = words[at]?.text) {
      at += /^-\w*[BbcDEeFIiJLlmOopQRSWw]$/.test(text) && text.length <= 4 ? 2 : 1;
    }
  };
  skipOptions();
  while (
    words[at]?.doubt === "words" &&
    words[at + 1] &&
    /^(?:-|\S*@)|^\$\S+$/.test(words[at + 1]?.text ?? "") &&
    at + 2 < words.length
  ) {
    at++;
    skipOptions();
  }
  at++;
  skipOptions();
  const remote = words.slice(at);
  if (remote.length === 0 || /^(?:ba)?sh(?: -\w*s| -l)*(?: --.*)?$/.test(remote.map(({ text }) => text).join(" "))) {
    return { kind: "code", language: "shell" };
  }
  return { kind: "code", language: "shell", text: asLine(remote) };
}
