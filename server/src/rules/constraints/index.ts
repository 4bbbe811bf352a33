import type { Rule } from "../rule";

export const constraintRules: readonly Rule[] = [
  // A list for each topic.
];
