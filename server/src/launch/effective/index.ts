export { Effective, prefillCpSwitches } from "./effective";
export type { Environment } from "./environment";
export type { Layout, Rank } from "./layout";
export type { EffectiveValue } from "./shown";
