import type { Setting } from "../../launch/launch";
import type { ReleaseEvidence } from "../../launch/release";
import type { Word } from "../../launch/word";
import { builtins } from "../../readers/shell/builtins";
import { baseName, mayEdit } from "../../readers/shell/file-edits";
import { resolved } from "../../readers/shell/folders";
import { candidatePaths } from "../../readers/shell/includes";
import { Path } from "../../readers/shell/paths";
import type { Invocation, State } from "../../readers/shell/state";
import { textOf } from "../../readers/shell/syntax";
import type { Source } from "../../text/source";
import { asHint } from "../image-release";
import { changesSglang } from "../patched-release";
import { bystanders } from "../wrappers";

/** What the other commands of a script do to a launch: to its release, its ports and the files that it loads. */
export class Surroundings {
  private firstPatch: number | undefined;

  constructor(private readonly state: State) {}

  /** A release is only probable once the script has changed its source. `install` is the command that names it. */
  release(release: ReleaseEvidence | undefined, launch: Invocation, install?: Invocation): ReleaseEvidence | undefined {
    if (release?.kind !== "exact") return release;
    this.firstPatch ??= this.state.steps.findIndex((_, at) => changesSglang(this.textOfSteps(at, at + 1)));
    if (this.firstPatch < 0 || this.firstPatch >= launch.step) return release;
    // An image starts in its checkout. A release from pip has none.
    const text = install
      ? `cd /\n${this.textOfSteps(install.step + 1, launch.step)}`
      : this.textOfSteps(0, launch.step);
    return changesSglang(text) ? asHint(release, `${release.description}, which the script changes`) : release;
  }

  /** Another program that runs beside the launch may be the one that answers on them. */
  publishedPorts({ publishedPorts }: Setting, { step }: Invocation): Setting["publishedPorts"] {
    if (!publishedPorts) return undefined;
    const { steps } = this.state;
    const hasCompany = steps.some(({ program, isLaunch, isBackground }, at) => {
      const overlaps = at < step ? isBackground : steps[step]?.isBackground;
      return overlaps && !isLaunch && !builtins.has(program) && !bystanders.test(program);
    });
    return hasCompany ? undefined : publishedPorts;
  }

  /** Whether the files that some inner code names may not be the workspace's. */
  changesFilesOf(code: string, { moves, step }: Invocation): boolean {
    const names = new Set(code.match(/(?<![\w-])[\w-]+\.(?:ya?ml|sh|env)\b/g));
    const earlier = names.size > 0 ? this.state.steps.slice(0, step) : [];
    return moves !== undefined || [...names].some((name) => mayEdit(this.state, earlier, name));
  }

  /** Whether a file may be other than the workspace has it, or than `write` left it. */
  changesFile(name: Word, launch: Invocation, write?: Invocation): boolean {
    if (write && write.moves !== launch.moves && !/^[/$]/.test(name.text)) return true;
    const steps = this.state.steps.slice(write ? write.step + 1 : 0, launch.step);
    return mayEdit(this.state, steps, baseName(name.fragments));
  }

  /** Whether a later command may change what `write` has written. */
  editsLater(name: string, write: Invocation): boolean {
    return mayEdit(this.state, this.state.steps.slice(write.step + 1), baseName([{ text: name }]), true);
  }

  /** The file that a path names after the script has changed folder. */
  fileAfterMoves(name: Word, { moves, guard }: Invocation): Source | undefined {
    const { host } = this.state;
    const here = new Path(host.budget);
    here.grant(guard);
    const path = resolved(name.fragments, moves, here);
    if (!path || !/\.ya?ml$/.test(path)) return undefined;
    return candidatePaths(path, host.file, host.root)
      .map((each) => host.read(each))
      .find(Boolean);
  }

  private textOfSteps(from: number, to: number): string {
    return this.state.steps
      .slice(from, to)
      .map(({ moment, command }) => textOf(moment.script, command))
      .join("\n");
  }
}
