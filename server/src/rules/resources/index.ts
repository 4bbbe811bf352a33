import type { Rule } from "../rule";
import { contextTooShort } from "./context-too-short";
import { gpuCount } from "./gpu-count";
import { unreachableHost } from "./unreachable-host";

export const resourceRules: readonly Rule[] = [gpuCount, contextTooShort, unreachableHost];
