import { directivesIn } from "../launch/directive";
import { type Setting, within } from "../launch/launch";
import type { Word } from "../launch/word";
import {
  type Dockerfile,
  type Instruction,
  instructionText,
  linesText,
  parseDockerfile,
} from "../readers/dockerfile/instructions";
import { parseYaml } from "../readers/yaml/parse";
import { fragmentsAt, mappedText, maskedText, originOf, type Source, sliceText, verbatim } from "../text/source";
import { allPorts, itemWords, launchContainer, precedesScript } from "./containers/container";
import { cutInstructions } from "./containers/cut-instructions";
import { applyInstruction, emptyStage, type Stage, startStage } from "./containers/dockerfile-stage";
import type { Launcher, ReadContext } from "./context";
import { concernsSglang, languageOf } from "./detect";
import { launchMarks, reviseLaunches } from "./nested";
import { readBroken } from "./script/breaks";

export const readDockerfile: Launcher = (source, outer, context) => {
  const dockerfile = parseDockerfile(maskedText(source));
  readDirectives(source, dockerfile, context);
  const broken = cutInstructions(source, dockerfile.instructions);
  readBroken(broken, context, () => readStages(source, dockerfile, outer, context));
};

function readStages(source: Source, dockerfile: Dockerfile, outer: Setting, context: ReadContext): void {
  const globals = emptyStage();
  const stages: Stage[] = [];
  const named = new Map<string, Stage>();
  for (const instruction of dockerfile.instructions) {
    const stage = stages.at(-1) ?? globals;
    if (instruction.keyword === "FROM") {
      const next = startStage(source, instruction, globals, named);
      stages.push(next);
      if (next.name) named.set(next.name, next);
    } else {
      readBuildStep(source, instruction, () => settingOf(stage, instruction, outer, context), context);
      applyInstruction(source, instruction, stage, globals);
    }
  }
  // What a stage inherits unchanged is checked once, as the last image that runs it.
  const started = new Set<string>();
  for (const stage of [globals, ...stages].reverse()) {
    const { entrypoint, command } = stage;
    const last = command ?? entrypoint;
    const key = `${entrypoint?.start} ${command?.start}`;
    if (!last || started.has(key)) continue;
    started.add(key).add(`${entrypoint?.start} undefined`);
    const setting = settingOf(stage, last, outer, context);
    readStart(source, stage, { ...setting, publishedPorts: allPorts(stage.ports) }, context);
  }
}

function settingOf(
  { env, release, name }: Stage,
  { start }: Instruction,
  outer: Setting,
  context: ReadContext,
): Setting {
  const names = name ? [{ kind: "title" as const, text: name }] : [];
  return within(outer, { env, release, names, group: `${outer.group ?? context.file}:${start}` });
}

function readDirectives(source: Source, { instructions, comments }: Dockerfile, { reading }: ReadContext): void {
  let next = 0;
  for (const { start, end } of comments) {
    while ((instructions[next]?.end ?? end) < start) next++;
    const instruction = instructions[next];
    const subject = instruction && originOf(source, instruction.start, instruction.end);
    const leading = start < (instructions[0]?.start ?? end);
    reading.directives.push(...directivesIn({ origin: originOf(source, start, end), subject, leading }));
  }
}

/** A server that is started while building, or a script that a heredoc writes. */
function readBuildStep(source: Source, instruction: Instruction, setting: () => Setting, context: ReadContext): void {
  const { keyword, start, end, heredocs } = instruction;
  const written = source.text.slice(start, end);
  if (!/^(?:RUN|COPY)$/.test(keyword) || (!launchMarks.test(written) && !/server_args/.test(written))) return;
  const line = instructionText(source, instruction, "shell");
  const command = sliceText(line, /^(?:--\S+(?:\s|\\\n)+)*/.exec(line.text)?.[0].length ?? 0);
  if (keyword === "RUN" && heredocs.length === 0) context.read("shell", command, setting());
  const target = command.text.replace(/<<\S+/g, "").trim();
  for (const heredoc of heredocs) {
    const body = linesText(source, heredoc);
    const runs = keyword === "RUN" && /^(?:(?:ba)?sh\b.*|(python[\d.]*)(?: -)?)?$/.exec(target);
    const language = runs ? (runs[1] ? "python" : "shell") : languageOf(target, body.text);
    if (language && concernsSglang(body.text, language)) context.read(language, body, setting());
  }
}

/** The words of the exec form. Docker takes whatever is not a JSON list of strings for a shell line. */
function execWords(source: Source, instruction: Instruction, previous?: Word): Word[] | undefined {
  const text = instructionText(source, instruction, "plain");
  if (!/^\s*\[\s*(?:"(?:[^"\\]|\\.)*"\s*(?:,\s*(?=")|(?=\])))*\]\s*$/.test(maskedText(text))) return undefined;
  const [list] = parseYaml(text).documents;
  if (list?.kind !== "list") return undefined;
  return itemWords(list, (item) => mappedText(fragmentsAt(originOf(item), verbatim)), previous);
}

function readStart(source: Source, { entrypoint, command }: Stage, setting: Setting, context: ReadContext): void {
  const readLine = (line: Instruction): void => context.read("shell", instructionText(source, line, "shell"), setting);
  const first = entrypoint ? execWords(source, entrypoint) : [];
  const rest = command && first ? execWords(source, command, first.at(-1)) : [];
  const parts = [entrypoint, command].filter((part) => part !== undefined);
  const extent = originOf(
    source,
    Math.min(...parts.map(({ start }) => start)),
    Math.max(...parts.map(({ end }) => end)),
  );
  const start = (): boolean => launchContainer(first ?? [], rest ?? [], extent, setting, context);
  if (entrypoint && !first) readLine(entrypoint);
  else if (command && rest?.length) start();
  else {
    // `docker run` supplies the rest of the flags, except to a script.
    const isWhole = first?.some(precedesScript);
    const isStarted = reviseLaunches(context, start, (launch) => (isWhole ? launch : { ...launch, partial: "flags" }));
    if (!isStarted && command && !rest) readLine(command);
  }
}
