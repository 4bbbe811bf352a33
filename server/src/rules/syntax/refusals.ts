import type { Fault, FlagUse } from "../../launch/binding";
import type { BoundLaunch } from "../../launch/bound-launch";
import type { Word } from "../../launch/word";

function refusedWords(fault: Fault): readonly Word[] {
  if (fault.kind === "stray") return fault.words;
  return "value" in fault
    ? [fault.value, ...(fault.argument.inline ? [fault.argument.word] : [])]
    : [fault.argument.word];
}

/** Whether the parser stops at one of these words. */
export function isRefused({ binding }: BoundLaunch, words: readonly Word[]): boolean {
  return binding.faults.some((fault) => refusedWords(fault).some((word) => words.includes(word)));
}

/** Whether a server is certain to get no model, or one of these words in its place. */
export function lacksModel(launch: BoundLaunch, garbled: readonly Word[]): boolean {
  if (launch.program !== "server") return false;
  const [model] = launch.flags.use("--model-path")?.values ?? [];
  return model ? garbled.includes(model) : launch.flags.presence("--model-path") === "absent";
}

/** The words right after this one that belong to no flag, as the values of a spoilt flag do. */
export function straysAfter({ words, binding }: BoundLaunch, word: Word): readonly Word[] {
  const next = words[words.indexOf(word) + 1];
  const fault = binding.faults.find((each) => each.kind === "stray" && next && each.words.includes(next));
  return fault?.kind === "stray" && next ? fault.words.slice(fault.words.indexOf(next)) : [];
}

/** The value that a word gives to one of SGLang's flags: itself, or what follows its `=`. */
export function valueIn(launch: BoundLaunch, word: Word): Word | undefined {
  const use = useOf(launch, word);
  return use?.inline ? use.values[0] : use && word;
}

/** The flag that gets a value from a word. */
export function useOf({ binding }: BoundLaunch, word: Word): FlagUse | undefined {
  return binding.uses.find((use) => (use.inline ? use.word === word : use.values.includes(word)));
}

export function isModel(launch: BoundLaunch, word: Word): boolean {
  const use = useOf(launch, word);
  return launch.program === "server" && use !== undefined && use === launch.flags.use("--model-path");
}
