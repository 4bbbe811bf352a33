import type { Rule } from "../rule";
import { ambiguousFlag } from "./ambiguous-flag";
import { invalidValue } from "./invalid-value";
import { missingModel } from "./missing-model";
import { missingValue } from "./missing-value";
import { removedFlag } from "./removed-flag";
import { removedModule } from "./removed-module";
import { strayArgument } from "./stray-argument";
import { unknownCommand } from "./unknown-command";
import { unknownFlag } from "./unknown-flag";

export const argumentRules: readonly Rule[] = [
  unknownFlag,
  ambiguousFlag,
  invalidValue,
  missingValue,
  strayArgument,
  missingModel,
  removedFlag,
  unknownCommand,
  removedModule,
];
