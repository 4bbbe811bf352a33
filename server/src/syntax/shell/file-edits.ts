import { posix } from "node:path";
import { BranchPath, type Budget } from "../../branches/paths";
import { cached } from "../../text/cached";
import { Expander } from "./expander";
import type { Step } from "./state";
import type { CommandArgument } from "./syntax";
import { keyOf, type ShellFragment } from "./value";

/** Commands that read, run or send a file as it is. */
const leavesAlone =
  /^(?:[.:[]|source|test|echo|printf|cat|ls|grep|head|tail|wc|stat|diff|chmod|chown|mkdir|dirname|basename|realpath|readlink|export|local|declare|readonly|trap|(?:ba|z)?sh|exec|nohup|sbatch|srun|qsub|ssh|tmux|docker|podman|kubectl|oc)$/;

export function baseName(path: readonly ShellFragment[]): string {
  return keyOf(path).replace(/^.*[/=]/s, "");
}

interface Edit {
  readonly step: number;
  /** It deletes the file or writes it anew, so nothing of its text is kept. */
  readonly replaces: boolean;
}

/** The steps of a script that may write a file, or make another file of it. Files are known by their base names. */
export class FileEdits {
  private readonly byName = new Map<string, Edit[]>();
  private indexed = 0;

  constructor(
    private readonly steps: readonly Step[],
    private readonly budget: Budget,
  ) {}

  /** The edits of a file in the steps so far. */
  of(name: string): Edit[] {
    for (const step of this.steps.slice(this.indexed)) this.index(step, this.indexed++);
    return [name, `*${posix.extname(name)}`, "*"].flatMap((key) => this.byName.get(key) ?? []);
  }

  private index({ snapshot, command, redirects, program, feeder, isLaunch }: Step, step: number): void {
    const note = (word: CommandArgument, replaces: boolean): void => {
      if (word.type !== "Word") return;
      const text = word.text.includes("$")
        ? keyOf(new Expander(snapshot, new BranchPath(this.budget)).text(word))
        : word.value;
      for (const name of new Set([baseName([{ text }]), ...text.split(/[\s/='"(),]/)])) {
        if (name === "*" && program !== "cp") continue;
        cached(this.byName, name, (): Edit[] => []).push({ step, replaces });
      }
    };
    const isEditor = !isLaunch && !leavesAlone.test(program);
    // A copy into a folder keeps its name.
    const copiesToFile = /^s?cp$/.test(program) && !/[./]"?$/.test(command.args.at(-1)?.text ?? "");
    const named = isEditor ? [...command.args.slice(copiesToFile ? -1 : 0), ...(feeder?.args ?? [])] : [];
    for (const word of named) note(word, program === "rm");
    for (const each of redirects) {
      if (each.type !== "Redirect" || !each.target || (each.operator === "<" && !isEditor)) continue;
      note(each.target, each.operator !== "<" && !each.operator.endsWith(">>"));
    }
  }
}
