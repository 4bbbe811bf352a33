import { Expander } from "./expander";
import { Path } from "./paths";
import type { State, Step } from "./state";
import type { CommandArgument } from "./syntax";
import { keyOf, type Piece } from "./value";

/** Commands that read, run or send a file as it is. */
const leavesAlone =
  /^(?:[.:[]|source|test|echo|printf|cat|ls|grep|head|tail|wc|stat|diff|chmod|chown|mkdir|dirname|basename|realpath|readlink|export|local|declare|readonly|trap|(?:ba|z)?sh|exec|nohup|sbatch|srun|qsub|ssh|tmux|docker|podman|kubectl|oc)$/;

export function baseName(path: readonly Piece[]): string {
  return keyOf(path).replace(/^.*[/=]/s, "");
}

/**
 * Whether one of some steps may write a file of this name, or make another file of it. With `keepsText`, one that
 * writes it anew does not count.
 */
export function mayEdit(state: State, steps: readonly Step[], name: string, keepsText = false): boolean {
  const path = new Path(state.host.budget);
  return steps.some(({ moment, command, redirects, program, feeder, isLaunch }) => {
    const isEditor = !isLaunch && !leavesAlone.test(program) && !(keepsText && program === "rm");
    // A copy into a folder keeps its name.
    const copiesToFile = /^s?cp$/.test(program) && !/[./]"?$/.test(command.args.at(-1)?.text ?? "");
    const words: CommandArgument[] = isEditor ? command.args.slice(copiesToFile ? -1 : 0) : [];
    if (isEditor && feeder) words.push(...feeder.args);
    for (const each of redirects) {
      if (each.type !== "Redirect" || !each.target) continue;
      if (each.operator === "<" ? isEditor : !keepsText || each.operator.endsWith(">>")) words.push(each.target);
    }
    return words.some((word) => {
      if (word.type !== "Word") return false;
      const text = word.text.includes("$") ? keyOf(new Expander(moment, path).text(word)) : word.value;
      const ending = (program === "cp" ? /\*(\.\w+|)$/ : /\*(\.\w+)$/).exec(text)?.[1];
      return ending !== undefined
        ? name.endsWith(ending)
        : text.split(/[\s/='"(),]/).includes(name) || text.endsWith(`/${name}`) || text === name;
    });
  });
}
