export { fp8Block } from "./checkpoint";
export { Effective, prefillCpSwitches } from "./effective";
export type { Environment } from "./environment";
export type { Layout, Rank } from "./layout";
export { pagesOf } from "./page";
export type { EffectiveValue } from "./shown";
