import type { Rule } from "../rule";
import { attentionRules } from "./attention";
import { cacheRules } from "./caches";
import { cudaGraphRules } from "./cuda-graphs";
import { dataParallelRules } from "./data-parallel";
import { deepSeekV4Rules } from "./deepseek-v4";
import { deploymentRules } from "./deployments";
import { disaggregationRules } from "./disaggregation";
import { dispatchRules } from "./dispatch";
import { draftSizeRules } from "./draft-sizes";
import { draftTreeRules } from "./draft-trees";
import { expertRules } from "./experts";
import { loraRules } from "./lora";
import { modelRules } from "./models";
import { moeRunnerRules } from "./moe-runners";
import { nodeRules } from "./nodes";
import { parallelismRules } from "./parallelism";
import { rangeRules } from "./ranges";
import { routerRules } from "./router";
import { servingRules } from "./serving";
import { speculationRules } from "./speculation";
import { trainerRules } from "./trainer";

export const constraintRules: readonly Rule[] = [
  ...dataParallelRules,
  ...nodeRules,
  ...parallelismRules,
  ...rangeRules,
  ...expertRules,
  ...dispatchRules,
  ...moeRunnerRules,
  ...speculationRules,
  ...draftSizeRules,
  ...draftTreeRules,
  ...attentionRules,
  ...cudaGraphRules,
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
