import type { BrokenCommand, LineBreak } from "../../launch/shell-observations";
import type { Instruction } from "../../syntax/dockerfile/instructions";
import { faultIn } from "../../syntax/shell/continuations";
import { originOf, type Source } from "../../text/source";
import { launchMarks } from "../nested";

/** Docker skips comments, blank lines and spaces after a backslash. Only a line that does not end in one cuts a command. */
export function cutInstructions(source: Source, instructions: readonly Instruction[]): BrokenCommand[] {
  const { text } = source;
  if (instructions[0]?.mark === "`") return [];
  const isRemainder = (each: Instruction | undefined): each is Instruction =>
    each?.keyword === "" && /^(?:--?[a-z]|["\]])/.test(text.slice(each.start, each.start + 3));
  return instructions.flatMap((head, index): BrokenCommand[] => {
    if (!/^(?:RUN|CMD|ENTRYPOINT)$/.test(head.keyword) || head.heredocs.length > 0) return [];
    const breaks: LineBreak[] = [];
    let last = head;
    for (let next = instructions[index + 1]; isRemainder(next); next = instructions[index + 1 + breaks.length]) {
      const found = breakAfter(source, last, next.start);
      if (!found) break;
      breaks.push(found);
      last = next;
    }
    if (breaks.length === 0) return [];
    const meantToLaunch = launchMarks.test(head.keyword === "RUN" ? text.slice(head.start, last.end) : text);
    const whole = originOf(source, head.start, last.end);
    return [{ kind: "broken-command", whole, breaks, meantToLaunch, refusedBy: "Docker" }];
  });
}

function breakAfter(source: Source, { start, end, lines }: Instruction, next: number): LineBreak | undefined {
  const from = lines.at(-1)?.start ?? start;
  const line = source.text.slice(from, end);
  const code = line
    .slice(0, /[\s\\]#|$/.exec(line)?.index)
    .trimEnd()
    .replace(/\\$/, "")
    .trimEnd();
  const word = { pos: from + Math.max(code.lastIndexOf(" "), code.lastIndexOf("\t")) + 1, end: from + code.length };
  const found = faultIn([line.slice(code.length)], word.end, word);
  const gap = originOf(source, word.end, next);
  return found && { cause: found.cause, fault: { source, ...found.fault }, gap, remainder: "unrunnable" };
}
