import type { BoundLaunch } from "../launch/bound-launch";
import { parallelismOf } from "../sglang";
import { dpSize, dpSwitch } from "../sglang/parallelism";

/** What a fix makes of each flag or variable: a value, `true` for a switch, or null to remove it. */
export type Changes = Readonly<Record<string, string | number | true | null>>;

/** The changes that leave a launch with one replica of so many attention groups, spelled for its release. */
export function setParallelism(launch: BoundLaunch, { attentionDp }: { readonly attentionDp: number }): Changes {
  if (attentionDp === 1) return { [dpSize]: null, [dpSwitch]: null };
  const isOn = launch.doubts.withoutDoubts(() => parallelismOf(launch).dpAttention.value);
  return {
    ...(launch.flags.use(dpSize)?.value === attentionDp ? {} : { [dpSize]: attentionDp }),
    ...(isOn ? {} : { [dpSwitch]: true }),
  };
}
