export interface EffectiveValue {
  /** Its name under `effective` in the preview's JSON: `gpus`, `scheduleConservativeness`. */
  readonly key: string;
  readonly label: string;
  readonly value: number | string | boolean;
  /** With the launch's own numbers: `3.33 × 0.3 under DP attention`. */
  readonly derivation: string;
  /** The flag whose meaning it gives, for hovers. */
  readonly flag?: string;
  /** Short text to show beside that flag's written value, when SGLang changes it: `0.999`, `4096 a rank`. */
  readonly hint?: string;
}
