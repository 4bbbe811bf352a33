import type { Doubts } from "./doubts";
import type { FlagValues } from "./flag-values";

/** What SGLang makes of the flags once it has parsed them. Undefined means unknown. */
export class Effective {
  constructor(
    private readonly flags: FlagValues,
    private readonly doubts: Doubts,
  ) {}

  /** Whether DP attention is really on: SGLang clears the switch at DP 1. */
  dpAttention(): boolean | undefined {
    const [on, size] = [this.flags.isOn("--enable-dp-attention"), this.flags.number("--dp-size")];
    this.doubts.note(undefined);
    if (on === false || size === 1) return false;
    return on && typeof size === "number" ? size > 1 : undefined;
  }

  /** The values worth showing, each with how it came about. */
  all(): EffectiveValue[] {
    return [];
  }
}

export interface EffectiveValue {
  /** Its name under `effective` in the preview's JSON: `gpus`, `scheduleConservativeness`. */
  readonly key: string;
  readonly label: string;
  readonly value: number | string | boolean;
  /** With the launch's own numbers: `3.33 × 0.3 under DP attention`. */
  readonly derivation: string;
  /** The flag whose meaning it gives, for hovers. */
  readonly flag?: string;
  /** Short text to show beside that flag's written value, when SGLang changes it: `1.0`, `4096 a rank`. */
  readonly hint?: string;
}
