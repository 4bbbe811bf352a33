import type { Rule } from "../rule";
import { leftoverConservativeness, roundedConservativeness, uncommentedConservativeness } from "./conservativeness";
import { deprecatedFlag } from "./deprecated-flag";
import { dpAttentionLowLatency } from "./dp-attention-low-latency";
import { duplicateFlag } from "./duplicate-flag";
import { flagStyle } from "./flag-style";
import { releasePastCatalog } from "./release-past-catalog";
import { silentFallback } from "./silent-fallback";

export const adviceRules: readonly Rule[] = [
  dpAttentionLowLatency,
  flagStyle,
  roundedConservativeness,
  uncommentedConservativeness,
  leftoverConservativeness,
  deprecatedFlag,
  duplicateFlag,
  silentFallback,
  releasePastCatalog,
];
