import type { Rule } from "../rule";
import { defensiveGetattr } from "./defensive-getattr";
import { gluedFlags } from "./glued-flags";

export const pythonRules: readonly Rule[] = [defensiveGetattr, gluedFlags];
