import type { Successor } from "../catalog/successors";
import type { BoundLaunch } from "../launch/bound-launch";
import { effectiveOf } from "../sglang";

const newSwitch = "--enable-prefill-cp";

/**
 * The older context-parallel switches imply a strategy, which the new one must be told. Any other successor is
 * given back as it is.
 */
export function withCpStrategy(launch: BoundLaunch, successor: Successor): Successor {
  if (!successor.use.includes(newSwitch)) return successor;
  const { flags } = launch;
  const effective = effectiveOf(launch);
  const manual = (note: string): Successor => ({ use: [newSwitch], manual: true, note });
  const mayBeV4 = (effective.model() ?? "deepseek-v4") === "deepseek-v4";
  if (mayBeV4 && !effective.since("0.5.18") && flags.text("--attention-backend") === null) {
    return manual(`Use ${newSwitch}, but on DeepSeek-V4 only with --attention-backend dsv4 at this release.`);
  }
  if (flags.use("--cp-strategy")) return { use: [newSwitch] };
  const mode = flags.use("--dsa-prefill-cp-mode") ?? flags.use("--prefill-cp-mode");
  if (mode) return manual(`Change ${mode.spelling} to --cp-strategy first, and then this to ${newSwitch}.`);
  const strategy = effective.cpMode();
  return strategy
    ? { use: [newSwitch, `--cp-strategy=${strategy}`] }
    : manual(`Use ${newSwitch} with a --cp-strategy.`);
}
