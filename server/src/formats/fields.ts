import { shipped } from "../catalog/catalog";
import type { Flag } from "../catalog/flag-set";
import type { Launch } from "../launch/launch";
import { type Site, type Word, wordOf } from "../launch/word";
import { type Fragment, isUnknown, type MappedText, type Origin, originOf } from "../text/source";
import { launchServer } from "./context";

/** A name with its value: a keyword of `Engine(...)`, a key of a mapping, an override. */
export interface Field {
  /** As written, with underscores or dashes, and with no `--` before it. */
  readonly name: MappedText;
  /** `null` is `None`. A list has a word for each item, and a value that is not known is one word in doubt. */
  readonly value: boolean | null | readonly Word[];
  /** The flag, without its dashes, where a launcher's own name for it differs: `tp-size`. */
  readonly flag?: string;
  /** Without one, the name is not a spelling, and fixes only change text in place. */
  readonly site?: Site;
  /** Without a site: the text whose deletion takes the name out, with its value. */
  readonly removal?: Origin;
}

/**
 * Who reads the names. `ServerArgs` takes its own fields and nothing else, so `tensor_parallel_size` and `tp` fail there.
 * An unknown `launcher` may make a flag of any name that argparse takes.
 */
export type FieldReader = "ServerArgs" | "launcher";

type FieldLaunch = Pick<Launch, "entry" | "command" | "words" | "unsent" | "partial">;

/** The part of a launch that names and values give. Whoever reads them may add flags, so none counts as absent. */
export function launchOfFields(fields: readonly Field[], reader: FieldReader): FieldLaunch {
  const words: Word[] = [];
  const unsent: Word[] = [];
  for (const field of fields) {
    const { value } = field;
    const word = flagWordOf(field, reader);
    const flag = flagNamed(word.text);
    if (value === null || value === false || (value !== true && value.length === 0)) unsent.push(word);
    else if (value === true) words.push(word);
    else if (!flag || flag.type) words.push(word, ...value);
    // Whether a switch is on is not known.
    else if (value.some(isUnknown)) unsent.push(word);
    else if (/^(?:0|0\.0|false|no|off|none)?$/i.test(value[0]?.text ?? "")) unsent.push(word);
    else words.push(word);
  }
  return { ...launchServer, words, unsent, partial: "flags" };
}

/** Fields whose flag has another name. */
const flagsOfFields = new Map([
  ["ep-join-mode", "elastic-ep-join-mode"],
  ["ep-join-rank-offset", "elastic-ep-join-rank-offset"],
  ["fp4-gemm-runner-backend", "fp4-gemm-backend"],
  ["fp8-gemm-runner-backend", "fp8-gemm-backend"],
]);

/** The flag that a field stands for: `--tp-size` for `tp_size`. */
export function flagOfField(name: string): string {
  const dashed = name.replaceAll("_", "-");
  return `--${(name.includes("_") && flagsOfFields.get(dashed)) || dashed}`;
}

/** The flag as the last release that has it declares it. */
export function flagNamed(option: string): Flag | undefined {
  const version = shipped.server.releasesWith(option).at(-1);
  return version === undefined ? undefined : shipped.server.declaring(option, version);
}

function flagWordOf({ name, flag, site, removal }: Field, reader: FieldReader): Word {
  const text = flag ?? flagOfField(name.text).slice(2);
  const origin = originOf(name);
  const encode = flag === undefined && !name.text.includes("-") ? withUnderscores : undefined;
  const fragments: readonly Fragment[] = name.fragments.some(isUnknown) ? name.fragments : [{ text, origin, encode }];
  const word = wordOf([{ text: "--" }, ...fragments], site);
  return reader === "ServerArgs" && flag === undefined ? { ...word, isField: true, removal } : word;
}

function withUnderscores(text: string): string {
  return text.replaceAll("-", "_");
}
