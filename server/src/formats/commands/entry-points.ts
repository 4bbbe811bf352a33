import { posix } from "node:path";
import type { Entry } from "../../launch/launch";
import type { Word } from "../../launch/word";
import { isUnknown } from "../../text/source";
import { overridesSglang } from "../trainers/overrides";

export interface EntryPoint {
  readonly entry: Entry;
  /** The words that start the program. The last of them is, or ends, its name. */
  readonly command: readonly Word[];
  /** How many of those name it: two for `sglang serve`. */
  readonly nameLength: number;
  readonly words: readonly Word[];
  /** The words are a trainer's `key.path=value` overrides, of which it makes the server's fields. */
  readonly hasOverrides?: boolean;
}

const modules = new Map<string, Entry>([
  ["sglang.launch_server", "launch_server"],
  ["dynamo.sglang", "dynamo"],
  ["sglang_router.launch_router", "router"],
  ["sglang_router.launch_server", "router-and-servers"],
]);

const subcommands = new Map<string, Entry>([
  ["sglang serve", "serve"],
  ...["sglang-router", "smg", "amg"].flatMap((program): [string, Entry][] => [
    [`${program} launch`, "router"],
    [`${program} server`, "router-and-servers"],
  ]),
]);

/** The name of the program that a word runs. */
export function programName(word: Word | undefined): string {
  return word ? word.text.slice(word.text.lastIndexOf("/") + 1) : "";
}

export function isPython(word: Word | undefined): boolean {
  return /^(?:python[\d.]*|pypy3?)$/.test(programName(word));
}

/** Where the options of a Python interpreter at `start` end: at `-m`, `-c`, `-` or the script. */
export function afterPythonOptions(words: readonly Word[], start: number): number {
  let at = start + 1;
  while (/^-(?!m|c?$)/.test(words[at]?.text ?? "")) at += /^-[WX]$/.test(words[at]?.text ?? "") ? 2 : 1;
  return at;
}

/** The SGLang program that the words from `start` on run, if any. */
export function entryPointAt(words: readonly Word[], start: number): EntryPoint | undefined {
  const first = words[start];
  if (!first) return undefined;
  const found = (entry: Entry, end: number, nameLength = 1): EntryPoint => {
    return { entry, nameLength, command: words.slice(start, end), words: words.slice(end) };
  };
  const subcommand = subcommands.get(`${programName(first)} ${words[start + 1]?.text}`);
  if (subcommand) return found(subcommand, start + 2, 2);
  const isInterpreter = isPython(first) || isUnknown(first) || programName(first) === "torchrun";
  const at = isInterpreter ? afterPythonOptions(words, start) : start;
  const module = words[at]?.text === "-m" ? modules.get(words[at + 1]?.text ?? "") : undefined;
  if (module && isInterpreter) return found(module, at + 2);
  const script = words[at]?.text ?? "";
  const attached = isInterpreter && script.startsWith("-m") ? modules.get(script.slice(2)) : undefined;
  if (attached) return found(attached, at + 1);
  if (/(?:^|\/)sglang\/launch_server\.py$/.test(script)) return found("launch_server", at + 1);
  const isScript = script.endsWith(".py") || (isPython(first) && script !== "-c");
  const end = script === "-m" ? at + 2 : at + 1;
  if (isScript && words.slice(end).some(overridesSglang)) return { ...found("launch_server", end), hasOverrides: true };
  // A benchmark that compares engines has `--sglang-` flags of its own.
  const isTrainer =
    isScript &&
    !/^bench/.test(programName(words[end - 1])) &&
    words.slice(end).some(({ text }) => /^--(?:eval-)?sglang[-_]/.test(text));
  return isTrainer ? found("trainer", end) : undefined;
}

const diffusionFlags =
  /^--(?:num-gpus|(?:ulysses|ring|sp)-degree|performance-mode|model-variant|pipeline-class-name|enable-cfg-parallel|(?:dit|vae|text-encoder)-[\w-]+|model-type=diffusion)(?:=|$)/;
const diffusionModels =
  /diffus|(?<![a-z])(?:flux|wan-?\d|wan-ai|ltx|sana|mova|sd3|sdxl|helios|cosmos|ideogram|krea|lingbot|[ti]i?2[vi])(?![a-z])|-image|hunyuan-?(?:video|3d)|fastwan|fasthunyuan/i;

/** `sglang serve` hands image and video models to another parser. `path` is that of the file, within its workspace. */
export function isDiffusion({ entry, words }: Pick<EntryPoint, "entry" | "words">, path: string): boolean {
  if (entry !== "serve") return false;
  const given = (flag: RegExp): string | undefined => {
    const at = words.findIndex(({ text }) => flag.test(text));
    return words[at]?.text.split("=")[1] ?? (at < 0 ? undefined : words[at + 1]?.text);
  };
  const type = given(/^--model-type(?:=|$)/);
  // Any other type is a plugin's, which brings a parser of its own too.
  if (type !== undefined && /^\w+$/.test(type) && type !== "auto") return type !== "llm";
  // A diffusion language model runs on the ordinary server.
  if (words.some(({ text }) => text.startsWith("--dllm-"))) return false;
  const model = given(/^--model(?:-path)?(?:=|$)/) ?? words[0]?.text ?? "";
  if (diffusionModels.test(model.split(posix.sep).slice(-2).join("/"))) return true;
  return /diffusion|multimodal_gen/i.test(path) || words.some(({ text }) => diffusionFlags.test(text));
}

/** For text that could not be read as words. */
export function namesDiffusion(text: string, path: string): boolean {
  const isFlag = (word: string): boolean => diffusionFlags.test(word);
  return /diffusion|multimodal_gen/i.test(path) || diffusionModels.test(text) || text.split(/[\s"',]+/).some(isFlag);
}
