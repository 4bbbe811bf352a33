import type { BoundLaunch } from "../launch/bound-launch";
import { isUnknown } from "../text/source";

/** The variables of a launch, read as SGLang reads them. Undefined means unknown. */
export class Environment {
  constructor(private readonly launch: BoundLaunch) {}

  /** Null if the file does not set it. Some of a launch's flags alone say nothing about its variables. */
  text(name: string): string | null | undefined {
    const variable = this.launch.variable(name);
    if (variable) return isUnknown(variable.value) ? undefined : variable.value.text;
    if (this.launch.written.partial) return undefined;
    if (this.launch.written.unreadEnv || this.launch.written.unfollowed) this.doubtIfUnset(name);
    return null;
  }

  isSet(name: string): boolean | undefined {
    if (this.launch.variable(name)) return true;
    return this.text(name) === null ? false : undefined;
  }

  isOn(name: string): boolean | undefined {
    const text = this.text(name);
    return text === undefined ? undefined : /^(?:1|true|yes|y)$/i.test(text ?? "");
  }

  /** Text that is no whole number counts as unknown, since releases differ in what they make of it. */
  number(name: string, fallback: number): number | undefined {
    const text = this.text(name);
    if (text === null) return fallback;
    return text !== undefined && /^\s*[+-]?\d+\s*$/.test(text) ? Number(text) : undefined;
  }

  /** Makes the finding a warning at most if the file leaves this variable to the caller or the image. */
  doubtIfUnset(name: string): void {
    if (!this.launch.variable(name)) this.launch.doubts.note(`This assumes that nothing else sets ${name}.`);
  }
}
