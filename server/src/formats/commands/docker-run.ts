import type { LaunchContext, Variable, Written } from "../../launch/launch";
import type { Word } from "../../launch/word";
import { allDefined } from "../../text/all-defined";
import { isUnknown } from "../../text/source";
import { releaseOfImage } from "../releases/image";
import { isPython, programName } from "./entry-points";
import { type GivenOption, lengthOf, type OptionValue, optionsAt, variableIn, writtenNumber } from "./option-values";
import { unknownResources } from "./slurm";

interface ContainerCommand {
  readonly words: readonly Word[];
  readonly launchContext: LaunchContext;
  /** The variables that `-e NAME` hands on. */
  readonly passed: readonly string[];
}

/** Those of `docker run` and `exec`, of Compose's commands of the same names, and Podman's `--replace`. */
const switches =
  /^(?:-[ditPqT]|--(?:rm|detach|interactive|tty|init|privileged|publish-all|read-only|no-healthcheck|oom-kill-disable|sig-proxy|quiet|disable-content-trust|use-api-socket|replace|build|dry-run|no-(?:TTY|tty)|no-deps|quiet-pull|remove-orphans|service-ports|use-aliases))$/;

/** An option that we do not know takes a value, unless another option or SGLang's image comes next. */
function takesValue(name: string, next: Word | undefined): boolean {
  return !switches.test(name) && !/^(?:--?[a-z]|(?:[\w.]+\/)?lmsysorg\/sglang)/i.test(next?.text ?? "");
}

/** The words after `docker run` or `docker exec`. */
export function containerCommand(words: readonly Word[], isNew: boolean): ContainerCommand {
  const options: GivenOption[] = [];
  // Most options are variables, so the searches for the others leave them out.
  const variables: OptionValue[] = [];
  const has = (names: RegExp): boolean => options.some(({ name }) => names.test(name));
  const named = (names: RegExp): OptionValue[] =>
    options.flatMap(({ name, value, words }) => (value && names.test(name) ? { name, value, words } : []));
  let hasUnknownOptions = false;
  let at = 0;
  for (let word = words[at]; word; word = words[at]) {
    const found = word.text.startsWith("-") ? optionsAt(words, at, takesValue) : [];
    if (found.length === 0 && (!isUnknown(word) || isImage(words, at, has(/^--entrypoint$/)))) break;
    hasUnknownOptions ||= found.length === 0;
    for (const option of found) {
      const { name, value } = option;
      if (value && (name === "-e" || name === "--env")) variables.push({ name, value, words: option.words });
      else options.push(option);
    }
    at += lengthOf(found, words, at);
  }
  const env = variables.flatMap(({ value, words: whole }): Variable | [] => variableIn(value, whole) ?? []);
  const passed = variables.map(({ value }) => value.text);
  const [image, ...command] = words.slice(at);
  // The engine starts the container, so the GPUs of the caller's job do not bound it.
  const inside: LaunchContext = { env, unreadEnv: has(/^--env-file$/), elsewhere: true, resources: unknownResources };
  if (!isNew || !image) return { words: command, launchContext: inside, passed };
  const entrypoint = named(/^--entrypoint$/).at(-1)?.value;
  const isClosed = !hasUnknownOptions && !has(/^(?:--net(?:work)?|--pod|-P|--publish-all)$/);
  const maySeeMore =
    hasUnknownOptions ||
    has(/^--(?:privileged|runtime|device)$/) ||
    passed.some((text) => text.startsWith("NVIDIA_VIS"));
  const launchContext: LaunchContext = {
    ...inside,
    release: releaseOfImage(image),
    publishedPorts: isClosed ? allDefined(named(/^(?:-p|--publish)$/).map(portOf)) : undefined,
    resources: { ...unknownResources, gpusPerNode: maySeeMore ? undefined : gpusOf(named(/^--gpus$/)) },
  };
  return { words: entrypoint?.text ? [entrypoint, ...command] : command, launchContext, passed };
}

/** The value is a line of CSV, so a list of devices needs quotes of its own. */
function gpusOf([option, another]: readonly OptionValue[]): Written<number> | undefined {
  if (!option || another) return undefined;
  const fields = option.value.text.match(/"[^"]*"|[^,]+/g) ?? [];
  const counts = fields.flatMap((field) => {
    const [, key = "count", value = ""] = /^"?(?:(\w+)=)?([^"]*)/.exec(field) ?? [];
    if (key === "device") return value === "all" ? value : String(value.split(",").length);
    return key === "count" ? value : [];
  });
  return counts.length === 1 ? writtenNumber(option.value, option.name, counts[0]) : undefined;
}

/** Whether an unknown word is the image, and not more options. */
function isImage(words: readonly Word[], at: number, hasEntrypoint: boolean): boolean {
  const next = words[at + 1];
  if (!next || isPython(next) || /^(?:(?:ba)?sh|sglang)$/.test(programName(next))) return true;
  if (isUnknown(next)) return words[at + 2]?.text === "-m";
  return next.text.startsWith("-") ? hasEntrypoint : !/[:/]/.test(next.text);
}

/** The port inside the container. Undefined if it is unknown, or a range. */
function portOf({ name, value }: OptionValue): Written<number> | undefined {
  return writtenNumber(value, name, /(?:^|:)(\d+)(?:\/tcp)?$/.exec(value.text)?.[1]);
}
