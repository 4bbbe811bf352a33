import type { Rule } from "../rule";
import { configKey } from "./config-key";
import { configNotLoaded } from "./config-not-loaded";
import { configRefused } from "./config-refused";
import { droppedKey } from "./dropped-key";
import { recipeStructure } from "./recipe-structure";
import { restoredKey } from "./restored-key";
import { rowMismatch } from "./row-mismatch";

export const recipeRules: readonly Rule[] = [
  configKey,
  configNotLoaded,
  configRefused,
  recipeStructure,
  restoredKey,
  droppedKey,
  rowMismatch,
];
