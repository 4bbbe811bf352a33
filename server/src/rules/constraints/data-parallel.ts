import type { Rule } from "../rule";
import { constraint } from "./constraint";
import { served } from "./examples";

export const dataParallelRules: readonly Rule[] = [
  constraint({
    id: "dp-attention-tp-not-multiple-of-dp",
    effect: "refuses",
    programs: ["server"],
    summary: "Under DP attention, the TP size is not a multiple of the DP size.",
    example: served("--tp 8 --dp 3 --enable-dp-attention", "--tp 8 --dp 4 --enable-dp-attention"),
    check({ effective, shown, fix }) {
      if (!effective.dpAttention()) return undefined;
      const [tp, dp] = [effective.tp(), effective.dp()];
      if (!tp || !dp || tp % dp === 0) return undefined;
      return {
        at: ["--dp-size", "--tp-size", "--enable-dp-attention"],
        message: `DP attention splits the TP group, and ${shown("--dp-size")} does not divide TP ${tp}. Use a DP size that does.`,
        fixes: [fix({ "--dp-size": tp })],
      };
    },
  }),
];
