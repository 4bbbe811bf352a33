import type { Variable, Written } from "../../launch/launch";
import type { ReleaseEvidence } from "../../launch/release";
import { wordOf } from "../../launch/word";
import { type Instruction, instructionText } from "../../readers/dockerfile/instructions";
import { splitWords } from "../../readers/split-words";
import { type MappedText, mappedText, placeIn, type Source, sliceText } from "../../text/source";
import { releaseOfImage } from "../image-release";
import { installedRelease } from "../nearby-release";
import { interpolate } from "./interpolate";

/** An image as far as it is built. A stage starts as a copy of the one that it is built `FROM`. */
export interface Stage {
  readonly name?: string;
  /** Build arguments and variables, which instructions can refer to. */
  readonly values: Map<string, MappedText>;
  readonly env: Variable[];
  readonly ports: (Written<number> | undefined)[];
  release?: ReleaseEvidence;
  entrypoint?: Instruction;
  command?: Instruction;
}

export function emptyStage(): Stage {
  return { values: new Map(), env: [], ports: [] };
}

function expanded(text: Source, { values }: Stage): MappedText {
  return interpolate(text, { dollar: "\\$", doubt: "word", lookUp: (name) => values.get(name) });
}

/** Docker splits an instruction before it fills in references. */
function wordsOf(source: Source, instruction: Instruction, stage: Stage): MappedText[] {
  const words = splitWords(instructionText(source, instruction, "plain"), "joins");
  return words.map(({ fragments }) => expanded(mappedText(fragments), stage));
}

export function startStage(
  source: Source,
  from: Instruction,
  globals: Stage,
  named: ReadonlyMap<string, Stage>,
): Stage {
  const [image, , alias] = wordsOf(source, from, globals).filter(({ text }) => !text.startsWith("--"));
  const name = alias?.text.toLowerCase();
  const base = image && named.get(image.text.toLowerCase());
  if (!base) return { ...emptyStage(), name, release: image && releaseOfImage(image) };
  return { ...base, name, values: new Map(base.values), env: [...base.env], ports: [...base.ports] };
}

export function applyInstruction(source: Source, instruction: Instruction, stage: Stage, globals: Stage): void {
  const { keyword } = instruction;
  if (keyword === "CMD") stage.command = instruction;
  else if (keyword === "ENTRYPOINT") stage.entrypoint = instruction;
  else if (keyword === "ARG" || keyword === "ENV") assign(wordsOf(source, instruction, stage), keyword, stage, globals);
  else if (keyword === "EXPOSE") stage.ports.push(...wordsOf(source, instruction, stage).map(portOf));
  else if (keyword === "RUN") {
    const commands = expanded(instructionText(source, instruction, "shell"), stage);
    const installsCheckout = /pip3? install\b.*(?:\s-e\s.*(?:sglang|python)|git\+.*sglang)/s.test(commands.text);
    stage.release = installedRelease(commands) ?? stage.release;
    if (installsCheckout && stage.release?.kind === "exact") stage.release = { ...stage.release, kind: "hint" };
  }
}

function portOf(word: MappedText): Written<number> | undefined {
  const port = /^(\d+)(?:\/\w+)?$/.exec(word.text)?.[1];
  return port ? { value: Number(port), place: placeIn(word), label: "EXPOSE" } : undefined;
}

function assign(words: readonly MappedText[], keyword: "ARG" | "ENV", stage: Stage, globals: Stage): void {
  const set = (name: MappedText, value: MappedText | undefined): void => {
    if (value) stage.values.set(name.text, value);
    if (value && keyword === "ENV") stage.env.push({ name: wordOf(name.fragments), value: wordOf(value.fragments) });
  };
  const [first, ...rest] = words;
  if (keyword === "ENV" && first && !first.text.includes("=")) {
    set(first, mappedText(rest.flatMap(({ fragments }, index) => (index ? [{ text: " " }, ...fragments] : fragments))));
    return;
  }
  for (const word of words) {
    const equals = word.text.indexOf("=");
    if (equals < 0) set(word, globals.values.get(word.text));
    else set(sliceText(word, 0, equals), sliceText(word, equals + 1));
  }
}
