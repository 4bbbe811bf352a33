import type { Rule } from "../rule";
import { dataParallelRules } from "./data-parallel";

export const constraintRules: readonly Rule[] = [
  // A list for each topic.
  ...dataParallelRules,
];
