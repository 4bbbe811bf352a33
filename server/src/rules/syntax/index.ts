import type { Rule } from "../rule";
import { brokenContinuation } from "./broken-continuation";

export const syntaxRules: readonly Rule[] = [brokenContinuation];
