import type { Decision } from "../../branches/decisions";
import { type Condition, type Launch, type LaunchContext, within } from "../../launch/launch";
import { hasTrainerPrefix } from "../../launch/trainer";
import { launcherWord, placeOfWord, type Word } from "../../launch/word";
import type { Code } from "../../syntax/builder/code";
import type { Built } from "../../syntax/builder/commands";
import { commandsIn } from "../../syntax/builder/index";
import { Outline, type Seeds } from "../../syntax/builder/outline";
import { Builder } from "../../syntax/builder/readers";
import { piecesIn, seedOf, type Text, textOf, type Value } from "../../syntax/builder/values";
import { withinNesting } from "../../text/limits";
import type { Place } from "../../text/place";
import { isUnknown, originOf, placeIn } from "../../text/source";
import { launchCommand } from "../commands/command";
import { namesDiffusion } from "../commands/entry-points";
import { addLaunch, type ReadContext } from "../context";
import { launchMarks, reviseLaunches } from "../nested";
import { conditionsAfter } from "../shell/conditions";
import { droppedKeys, gluedFlags } from "./observations";
import { isProse, variablesOf, withoutBareJson, withUnknownFields, wordsOfItem, wordsOfText } from "./words";

/** The helpers of `sglang.test`, with the command to which they pass `other_args`. */
const launchers: ReadonlyMap<string, readonly string[]> = new Map([
  ["popen_launch_server", ["sglang", "serve"]],
  ["popen_launch_pd_server", ["python3", "-m", "sglang.launch_server"]],
]);

const program = /sglang["'`][,\s[]+["'`]serve\b/;

const builderMarks = new RegExp(`${launchMarks.source}|${program.source}|popen_launch_`);
/** In a folder of diffusion models, `sglang serve` has another parser unless one of these says otherwise. */
const languageModelMarks =
  /sglang(?:_router)?[./]launch_|dynamo\.sglang|-sglang[-_]|sglang-router|\b[sa]mg\b|popen_launch_|model-type|dllm/;

/** What a parser calls itself in its help starts nothing. */
const parserName = /ArgumentParser\(\s*prog="[^"\n]*"/g;

export function mayBuild(text: string, { file, workspace }: ReadContext): boolean {
  if (!builderMarks.test(text) || !builderMarks.test(text.replace(parserName, ""))) return false;
  return !namesDiffusion("", file.slice(workspace.root.length)) || languageModelMarks.test(text);
}

const seeds: Seeds = {
  launchers: new Set(launchers.keys()),
  isEntryPoint: (text, written) =>
    text.includes("sglang") && (launchMarks.test(text) || (/(?:^|\/)sglang$/.test(text) && program.test(written))),
};

/** The offsets at which a text may start a command. */
export function builderMarksIn(text: string): number[] {
  return Array.from(text.matchAll(new RegExp(builderMarks, "g")), ({ index }) => index);
}

/** False for code that names entry points only in messages, comments and the like. */
export function startsCommand(code: Code): boolean {
  return new Outline(code, seeds).factsOf(code.top).whole.hasSeed;
}

/** Reads the commands that Python or JavaScript puts together. */
export function readBuilders(lower: () => Code, outer: LaunchContext, context: ReadContext): void {
  const { reading } = context;
  const outline = withinNesting(() => new Outline(lower(), seeds));
  const { commands, isSampled } = withinNesting(() => commandsIn(outline));
  const reader = new CommandReader(outline, context);
  if (isSampled && commands.length > 0) reading.isSampled = true;
  // Where SGLang is the last `else` among engines, a path on which the engine is none of them is not meant.
  const chosen = new Set(commands.flatMap((command) => (isSglangChosen(command) ? command.seed : [])));
  for (const command of commands) {
    if (chosen.has(command.seed) && isSglangChosen(command) === false) continue;
    reader.read(command, within(outer, contextOf(command, outline.code)));
  }
}

function isSglangChosen({ decisions }: Built): boolean | undefined {
  return decisions.find(({ test }) => test.selects?.values[0]?.toLowerCase() === "sglang")?.holds;
}

export function contextOf({ decisions, setting, env, fate, at, seed, value }: Built, code: Code): LaunchContext {
  const chosen = new Set(
    decisions.filter(({ test, holds }) => holds && test.selects).map(({ test }) => test.about?.subject),
  );
  const isTelling = ({ test, holds }: Decision): boolean => holds || !test.about || !chosen.has(test.about.subject);
  const named = [...setting.scenarios].map(([variable, text]): Condition => {
    const label = `${variable} = ${text}`;
    return { id: label, label, holds: true, selects: { variable, values: [text] } };
  });
  const asked = conditionsAfter({}, decisions.filter(isTelling));
  const isAsked = ({ selects }: Condition): boolean =>
    asked.some((each) => each.holds && each.selects?.values[0] === selects?.values[0]);
  const conditions = [...named.filter((each) => !isAsked(each)), ...asked];
  const gpu = conditions.find(
    ({ holds, selects }) => holds && /(?:hardware|\bhw|gpu(?:_?type)?)$/i.test(selects?.variable ?? ""),
  );
  const isKernelMode = piecesIn(value).some(({ text }) => /(?:^|[ =])low_latency\b/.test(text));
  const isWhole = fate === "run" || fate === "shown";
  const { start, end } = at ?? { start: seed, end: seed + 1 };
  return {
    conditions,
    // Beside DeepEP's kernel mode of that name, `TestLowLatency` tells nothing of the workload.
    names: (isKernelMode ? [] : setting.titles).map((text) => ({ kind: "title", text })),
    resources: gpu?.selects?.values[0] === "true" ? undefined : gpu && { gpuType: gpu.selects?.values[0] },
    env: variablesOf(env, code),
    unreadEnv: fate !== "shown",
    unfollowed: isWhole
      ? decisions.find(({ test }) => test.isUnfollowed)?.test.origin
      : { ...originOf(code.source, start, end), assumption: "other code adds nothing to the command" },
  };
}

/** An item that ends in a backslash is a line of a script. */
function continuesLine(item: Value | undefined): boolean {
  return item?.kind === "text" && item.text.endsWith("\\");
}

class CommandReader {
  private readonly builder: Builder;
  private readonly code: Code;
  private readonly ownFlags: ReadonlySet<string>;

  constructor(
    outline: Outline,
    private readonly context: ReadContext,
  ) {
    this.builder = new Builder(outline);
    this.code = outline.code;
    this.ownFlags = outline.declaredFlags;
  }

  read(command: Built, launchContext: LaunchContext): void {
    const { context, builder } = this;
    const { observations, launches } = context.reading;
    const [observed, launched] = [observations.length, launches.length];
    const { value, fate, launcher } = command;
    const isLoose =
      command.isLoose ||
      piecesIn(value).some(({ spoils }) => spoils) ||
      (value.kind === "list" && value.items.some((item) => item.kind === "unknown" && item.spoils));
    const revise = (launch: Launch): Launch => {
      const hasModel = launch.words.some(
        ({ text }, index) => /^--(?:model|config)/.test(text) || (index === 0 && !text.startsWith("-")),
      );
      // A document's sample of a generator leaves parts out.
      const isSample = fate === "shown" && !("file" in this.code.source);
      const isOpen = (fate !== "run" && fate !== "shown") || isSample || launch.words.at(-1)?.doubt === "words";
      const isStart = isOpen && !hasModel && launch.entry !== "router";
      const partial = isLoose ? "names" : (launch.partial ?? (launcher || isStart ? "flags" : undefined));
      return { ...launch, builder, partial, group: undefined };
    };
    reviseLaunches(context, () => this.launch(command, launchContext), revise);
    const added = launches.slice(launched);
    if (isLoose || added.length === 0) observations.length = observed;
    for (const launch of added) observations.push(...gluedFlags(command, launch));
    if (added.length > 0 && !isLoose) observations.push(...droppedKeys(command, this.code.source));
  }

  private launch(command: Built, launchContext: LaunchContext): void {
    const { value, launcher, at } = command;
    const { source } = this.code;
    const extent = at && placeIn(source, at.start, at.end);
    if (value.kind === "text") {
      this.launchText(value, command, launchContext);
      return;
    }
    const texts = value.items.filter((item) => item.kind === "text");
    const parts = texts.filter(({ text }) => /^\s*--[\w-]+\s+\S/.test(text));
    const startsWhole = /\s/.test(value.items[0]?.kind === "text" ? value.items[0].text.trim() : "");
    if (!launcher && command.fate !== "run" && (startsWhole || parts.length > 1)) {
      // The parts of a command that other code joins, or several whole commands.
      const isParts = !startsWhole || texts[1]?.text.trimStart().startsWith("-");
      const joined = value.items.flatMap((item) => [
        ...(item.kind === "text" ? item.fragments : (wordsOfItem(item, this.code)[0]?.fragments ?? [])),
        { text: continuesLine(item) ? "\n" : " " },
      ]);
      if (continuesLine(value.items.at(-1))) joined.push({ text: "…", doubt: "words" });
      for (const text of isParts ? [textOf(joined)] : texts)
        if (seedOf(text) !== undefined) this.launchText(text, command, launchContext);
      return;
    }
    const words = value.items.flatMap((item) => wordsOfItem(item, this.code));
    // The interpreter is named elsewhere.
    if (words[0]?.text === "-m") words.unshift({ ...launcherWord("python3"), addedBy: undefined });
    if (launcher) {
      const origin = originOf(source, launcher.at.start, launcher.at.end);
      const start = (launchers.get(launcher.name) ?? []).map((text) => ({
        ...launcherWord(text, undefined, origin),
        addedBy: undefined,
      }));
      const [model] = launcher.model ? wordsOfItem(launcher.model, this.code) : [];
      launchCommand(
        [...start, ...words],
        { ...launchContext, model: model && !isUnknown(model) ? model.text : undefined },
        this.context,
        extent,
      );
    } else if (!this.launchTrainer(words, launchContext)) launchCommand(words, launchContext, this.context);
  }

  private launchText(written: Text, { fate }: Built, launchContext: LaunchContext): void {
    const isWhole = fate === "run" || fate === "shown";
    const text = !isWhole && this.code.isPython ? withoutBareJson(written) : written;
    const words = isWhole && !text.text.includes("sglang-") ? [] : wordsOfText(text);
    if (!isWhole && isProse(words) && (words.length > 0 || !text.text.includes("--")) && !/^\s*#|[;&|]/.test(text.text))
      return;
    if (words.find(({ doubt }) => !doubt)?.text.startsWith("--") && this.launchTrainer(words, launchContext)) return;
    // Lines with no backslash between them are meant for a function that splits at any white space.
    if (!isWhole && this.code.isPython && /[^\\\s]\s*\n\s*--/.test(text.text) && !text.text.includes("\\\n"))
      launchCommand(words, launchContext, this.context);
    else this.context.read("shell", withUnknownFields(text), launchContext);
  }

  /** Flags with a trainer's prefix need no entry point. A script's own `--sglang-url` is none of them. */
  private launchTrainer(all: readonly Word[], launchContext: LaunchContext): boolean {
    const words = all.filter(({ text }) => !this.ownFlags.has(text.split("=", 1)[0] ?? ""));
    const first = words.find(({ text }) => text.includes("sglang-") && hasTrainerPrefix(text) && !text.endsWith("-"));
    const place: Place | undefined = first && placeOfWord(first);
    if (place)
      addLaunch(this.context, {
        ...launchContext,
        entry: "trainer",
        command: [],
        place,
        extent: place,
        words,
        partial: "flags",
      });
    return place !== undefined;
  }
}
