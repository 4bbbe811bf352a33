import type { Rule } from "../rule";
import { deprecatedEnv } from "./deprecated-env";
import { invalidEnv } from "./invalid-env";
import { unknownEnv } from "./unknown-env";

export const environmentRules: readonly Rule[] = [unknownEnv, deprecatedEnv, invalidEnv];
