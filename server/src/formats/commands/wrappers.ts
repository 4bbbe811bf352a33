import { type LaunchContext, within } from "../../launch/launch";
import { type Word, wordOf } from "../../launch/word";
import { isUnknown, originOf, type Source } from "../../text/source";
import { containerCommand } from "./docker-run";
import { afterPythonOptions, type EntryPoint, entryPointAt, isPython, programName } from "./entry-points";
import { readWrapper, type WrapperEffect, wrapperNamed } from "./known-wrappers";
import { variableIn } from "./option-values";
import { asLine, relayedScript, withSlots } from "./relays";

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
  readonly launchContext: LaunchContext;
  /** Which of the caller's variables get through. */
  readonly inherits: (name: string) => boolean;
}

/** Programs whose arguments are only text to them. */
export const nonLaunchingPrograms =
  /^(?:echo|printf|[pef]?grep|rg|p?kill(?:all)?|ps|pidof|sed|awk|tee|tail|wait|sleep|rm|cp|mv|mkdir|find|man|which|type|git|curl|vllm|(?:\w*_)?(?:log|print|info|warn(?:ing)?|error|die|fail|usage|msg|say|debug)(?:_\w*)?)$/;
const shells = /^(?:ba|z|da)?sh$/;
const engines = /^(?:(?:docker|podman)(?:-compose)?|nerdctl)$/;

export function unwrap(command: readonly Word[]): Unwrapped {
  let words = command;
  let launchContext: LaunchContext = {};
  let inherits: Unwrapped["inherits"] = () => true;
  let isTrusted = true;
  const enter = ({ passes, launchContext: inner }: WrapperEffect): void => {
    const before = inherits;
    inherits = (name) => passes(name) && before(name);
    launchContext = within(
      { ...launchContext, env: launchContext.env?.filter(({ name }) => passes(name.text)) },
      inner,
    );
  };
  const startsCommand = (at: number): boolean =>
    engines.test(programName(words[at])) || (targetAt(words, at)?.kind ?? "other") !== "other";
  for (let at = 0; at < words.length; at++) {
    const word = words[at];
    if (!word || word.text.startsWith("-")) continue;
    const variable = variableIn(word);
    if (variable) {
      if (isTrusted && (!launchContext.unfollowed || !/^--./.test(words[at - 1]?.text ?? "")))
        launchContext = within(launchContext, { env: [variable] });
      continue;
    }
    const name = programName(word);
    const target = targetAt(words, at);
    const wrapper = target?.kind === "launch" ? undefined : wrapperNamed(name);
    if (wrapper) {
      const { effect, options, end, isModule } = readWrapper(wrapper, words, at, startsCommand);
      enter(effect);
      if (wrapper.slots) words = [...words.slice(0, end), ...withSlots(words.slice(end), wrapper.slots(options))];
      if (isModule) words = [...words.slice(0, end), ...asModuleRun(words.slice(end))];
      if (!target) at = end - 1;
    }
    if (target) {
      // After a program that we do not know, `sglang serve` with no flag is more likely prose.
      if (!isTrusted && target.kind === "launch" && !target.words[0]?.text.startsWith("-")) break;
      if (shells.test(name))
        launchContext = { ...launchContext, scriptArguments: argumentsOfScript(words.slice(at), target) };
      return { target, launchContext, inherits };
    }
    if (engines.test(name)) {
      const verb = words.findIndex(({ text }, index) => index > at && /^(?:run|exec)$/.test(text));
      if (verb < 0) break;
      const isCompose = words.slice(at, verb).some(({ text }) => /(?:^|-)compose$/.test(text));
      const inner = containerCommand(words.slice(verb + 1), words[verb]?.text === "run" && !isCompose);
      enter({ passes: (each) => inner.passed.includes(each), launchContext: inner.launchContext });
      [words, at] = [inner.words, -1];
    } else if (!wrapper) {
      if (nonLaunchingPrograms.test(name) || name === "cat") break;
      if (at === 0) isTrusted = isUnknown(word);
      // It may add flags, set variables, or run the command in another place.
      launchContext = {
        ...launchContext,
        unfollowed: launchContext.unfollowed ?? originOf(word),
        unreadEnv: true,
        elsewhere: true,
      };
    }
  }
  return { target: { kind: "other", words }, launchContext, inherits };
}

/** `uv run -m MODULE` stands for `python -m MODULE`. The words that are not written take the module's place. */
function asModuleRun(words: readonly Word[]): Word[] {
  const own = words.slice(words[0]?.text === "--" ? 1 : 0);
  const origin = own[0] && originOf(own[0]);
  return [...["python", "-m"].map((text) => wordOf([{ text, origin }])), ...own];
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
  // Without a script among its words, `sbatch` reads one from its input.
  const isOption = ({ text }: Word, index: number): boolean =>
    text.startsWith("-") || /^(?:-\w|--[\w-]+)$/.test(words[at + index]?.text ?? "");
  return name === "sbatch" && words.slice(at + 1).every(isOption) ? { kind: "code", language: "shell" } : undefined;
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
