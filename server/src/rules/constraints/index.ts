import type { Rule } from "../rule";
import { cacheRules } from "./caches";
import { deepSeekV4Rules } from "./deepseek-v4";
import { deploymentRules } from "./deployments";
import { disaggregationRules } from "./disaggregation";
import { loraRules } from "./lora";
import { modelRules } from "./models";
import { routerRules } from "./router";
import { servingRules } from "./serving";
import { trainerRules } from "./trainer";

export const constraintRules: readonly Rule[] = [
  // A list for each topic.
  ...cacheRules,
  ...disaggregationRules,
  ...modelRules,
  ...loraRules,
  ...servingRules,
  ...routerRules,
  ...deploymentRules,
  ...trainerRules,
  ...deepSeekV4Rules,
];
