import type { Setting, Variable, Written } from "../launch/launch";
import type { Word } from "../launch/word";
import { isUnknown } from "../text/source";
import { isPython, programName } from "./entry-points";
import { releaseOfImage } from "./image-release";
import { type OptionValue, optionAt, variableIn, writtenNumber } from "./option-values";

export interface ContainerCommand {
  readonly words: readonly Word[];
  readonly setting: Setting;
  /** The variables that `-e NAME` hands on. */
  readonly passed: readonly string[];
}

/** Every other option takes a value. */
const switches =
  /^(?:-[ditPq]+|--(?:rm|detach|interactive|tty|init|privileged|publish-all|read-only|no-healthcheck|oom-kill-disable|sig-proxy|quiet|replace))$/;

/** The words after `docker run` or `docker exec`. */
export function containerCommand(words: readonly Word[], isNew: boolean): ContainerCommand {
  const options: OptionValue[] = [];
  const named = (names: RegExp): OptionValue[] => options.filter(({ name }) => names.test(name));
  let hasUnknownOptions = false;
  let at = 0;
  for (let word = words[at]; word; word = words[at]) {
    const option = switches.test(word.text) || /^-[pev][^=]/.test(word.text) ? undefined : optionAt(words, at);
    if (option) options.push(option);
    else if (!word.text.startsWith("-")) {
      if (!isUnknown(word) || isImage(words, at, named(/^--entrypoint$/).length > 0)) break;
      hasUnknownOptions = true;
    } else hasUnknownOptions ||= !switches.test(word.text);
    at += option?.words.length ?? 1;
  }
  const variables = named(/^(?:-e|--env)$/);
  const env = variables.flatMap(({ value, words: whole }): Variable | [] => variableIn(value, whole) ?? []);
  const passed = variables.map(({ value }) => value.text);
  const [image, ...command] = words.slice(at);
  const unreadEnv = named(/^--env-file$/).length > 0;
  if (!isNew || !image) return { words: command, setting: { env, unreadEnv }, passed };
  const entrypoint = named(/^--entrypoint$/).at(-1)?.value;
  const isClosed = !hasUnknownOptions && named(/^--(?:net(?:work)?|pod)$/).length === 0;
  const publishedPorts = isClosed && !words.some(({ text }) => /^(?:-P|--publish-all)$/.test(text));
  const setting: Setting = {
    env,
    unreadEnv,
    release: releaseOfImage(image),
    publishedPorts: publishedPorts ? portsOf(named(/^(?:-p|--publish)$/)) : undefined,
  };
  return { words: entrypoint?.text ? [entrypoint, ...command] : command, setting, passed };
}

/** Whether an unknown word is the image, and not more options. */
function isImage(words: readonly Word[], at: number, hasEntrypoint: boolean): boolean {
  const next = words[at + 1];
  if (!next || isPython(next) || /^(?:(?:ba)?sh|sglang)$/.test(programName(next))) return true;
  if (isUnknown(next)) return words[at + 2]?.text === "-m";
  return next.text.startsWith("-") ? hasEntrypoint : !/[:/]/.test(next.text);
}

/** The ports inside the container. Undefined if one is unknown, or a range. */
function portsOf(options: readonly OptionValue[]): Written<number>[] | undefined {
  const ports = options.map(({ name, value }) =>
    writtenNumber(value, name, /(?:^|:)(\d+)(?:\/tcp)?$/.exec(value.text)?.[1]),
  );
  return ports.every((port) => port !== undefined) ? ports : undefined;
}
