export { fp8Block } from "./checkpoint";
export { type Effective, effectiveOf, prefillCpSwitches } from "./effective";
export type { EffectiveValue } from "./effective-value";
export type { Environment } from "./environment";
export { type Layout, layoutOf, type Rank } from "./layout";
export { pagesOf } from "./page";
export { shownValues } from "./shown";
