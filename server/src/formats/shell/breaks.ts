import type { Launch } from "../../launch/launch";
import type { BrokenCommand } from "../../launch/shell-observations";
import { type Word, wordOf } from "../../launch/word";
import { brokenChains } from "../../syntax/shell/continuations";
import type { State } from "../../syntax/shell/state";
import type { Script } from "../../syntax/shell/syntax";
import { contains, type Span } from "../../text/place";
import { fragmentsAt, locate, locateEnds, type Origin, originOf, verbatim } from "../../text/source";
import type { ReadContext } from "../context";
import { reviseLaunches } from "../nested";
import { foldedCommentAfter } from "./folded-comments";
import { wouldLaunch } from "./mangled-programs";

/** Runs `read`, which adds a script's launches, and notes the line continuations that fail in that script. */
export function observeBreaks(state: State, context: ReadContext, read: () => void): void {
  const scripts = new Set([state.script, ...state.invocations.map(({ snapshot }) => snapshot.script)]);
  const broken = [...scripts].flatMap(brokenCommandsIn);
  const fileText = (file: string): string | undefined => context.workspace.read(file)?.text;
  broken.push(...state.invocations.flatMap((invocation) => foldedCommentAfter(invocation, fileText) ?? []));
  if (broken.length === 0) read();
  else readBroken(broken, context, read);
}

/** The launches that `read` adds get the flags that are cut off from them as `unsent`. */
export function readBroken(broken: readonly BrokenCommand[], context: ReadContext, read: () => void): void {
  for (const command of broken) context.reading.observations.push(command);
  const places = broken.map(({ whole }) => locateEnds(whole));
  reviseLaunches(context, read, (launch) => {
    const command = broken.find((_, index) => places[index] && contains(places[index], launch.extent));
    return command ? { ...launch, unsent: [...(launch.unsent ?? []), ...flagsCutOff(command, launch)] } : launch;
  });
}

function flagsCutOff({ whole, breaks }: BrokenCommand, { extent }: Launch): Word[] {
  const start = breaks.find(({ gap }) => (locate({ ...gap, start: gap.end })?.start ?? 0) >= extent.end)?.gap.end;
  if (start === undefined) return [];
  const names = whole.source.text.slice(start, whole.end).matchAll(/(?<!\S)(?:#.*|(--[\w-]+))/g);
  return [...names].flatMap(({ 1: name, index }) =>
    name ? wordOf(fragmentsAt(originOf(whole.source, start + index, start + index + name.length), verbatim)) : [],
  );
}

function brokenCommandsIn(script: Script): BrokenCommand[] {
  const at = ({ start, end }: Span): Origin => originOf(script.source, start, end);
  return brokenChains(script).map(({ commands, breaks }) => ({
    kind: "broken-command",
    whole: at({ start: commands[0]?.pos ?? 0, end: commands.at(-1)?.end ?? 0 }),
    breaks: breaks.map((each) => ({ ...each, fault: at(each.fault), gap: at(each.gap) })),
    meantToLaunch: wouldLaunch(commands),
  }));
}
