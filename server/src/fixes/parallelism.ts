import type { BoundLaunch } from "../launch/bound-launch";
import { parallelismOf } from "../sglang";
import { attnDpSize, dpSize, dpSwitch } from "../sglang/parallelism";

/** What a fix makes of each flag or variable: a value, `true` for a switch, or null to remove it. */
export type Changes = Readonly<Record<string, string | number | true | null>>;

/** The changes that leave a launch with one replica of so many attention groups, spelled for its release. */
export function setParallelism(launch: BoundLaunch, { attentionDp }: { readonly attentionDp: number }): Changes {
  const withoutOld = { [dpSize]: null, [dpSwitch]: null };
  if (attentionDp === 1) return { [attnDpSize]: null, ...withoutOld };
  // A launch that has the switch keeps it, since its release may only be assumed.
  if (!parallelismOf(launch).usesSwitch) return { [attnDpSize]: attentionDp, ...withoutOld };
  const isOn = launch.doubts.withoutDoubts(() => parallelismOf(launch).dpAttention.value);
  return {
    ...(launch.flags.use(dpSize)?.value === attentionDp ? {} : { [dpSize]: attentionDp }),
    ...(isOn ? {} : { [dpSwitch]: true }),
  };
}
