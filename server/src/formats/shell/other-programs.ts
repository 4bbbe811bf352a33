import type { Word } from "../../launch/word";
import { type Node, type Script, textOf } from "../../syntax/shell/syntax";
import { isUnknown } from "../../text/source";

/** Equal for one command, however often its script is parsed. */
export function commandKey(script: Script, command: Node): string {
  return `${command.pos} ${textOf(script, command)}`;
}

/** A dry run only prints the launch. */
export function isAnotherProgram(program: Word | undefined): boolean {
  return program !== undefined && !isUnknown(program) && !/^(?:echo|printf|true|:)$/.test(program.text);
}
