import type { Rule } from "../rule";
import { defensiveGetattr } from "./defensive-getattr";

export const pythonRules: readonly Rule[] = [defensiveGetattr];
