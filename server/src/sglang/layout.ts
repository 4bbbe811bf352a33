import type { BoundLaunch } from "../launch/bound-launch";
import { effectiveOf } from "./effective";

/** Where the ranks of a launch run. Plain data, for a picture. */
export interface Layout {
  readonly sizes: Readonly<Record<keyof Omit<Rank, "gpu">, number>>;
  /** Whether `dp` counts attention groups inside one TP group, rather than whole replicas. */
  readonly dpAttention: boolean;
  /** The ranks of each node. Where a trainer places the engine, all are on one. */
  readonly nodes: readonly (readonly Rank[])[];
}

/** One process, with its place in each kind of group. */
export interface Rank {
  /** Its position among the GPUs that the launch uses on its node. */
  readonly gpu: number;
  readonly pp: number;
  readonly tp: number;
  readonly dp: number;
  readonly attentionTp: number;
  /** Zero throughout where the EP size is unknown. */
  readonly ep: number;
}

/** More than a picture can show. */
const mostRanks = 1024;

export function layoutOf(launch: BoundLaunch): Layout | undefined {
  const effective = effectiveOf(launch);
  const [gpus, tp, pp, dp] = [effective.gpus(), effective.tp(), effective.pp(), effective.dp()];
  const perNode = launch.program === "trainer" ? gpus : effective.gpusPerNode();
  if (!gpus || !perNode || !tp || !pp || !dp || gpus > mostRanks) return undefined;
  const dpAttention = effective.dpAttention() === true;
  const perDpRank = dpAttention ? tp / dp : tp;
  const attentionTp = effective.attentionTp() ?? perDpRank;
  const ep = effective.ep() ?? 1;
  const perMoeGroup = tp / (effective.flags.number("--moe-dp-size") || 1);
  if (!Number.isInteger(perDpRank) || perMoeGroup % ep !== 0) return undefined;
  const rankAt = (index: number): Rank => ({
    gpu: index % perNode,
    pp: Math.floor(index / tp) % pp,
    tp: index % tp,
    dp: dpAttention ? Math.floor((index % tp) / perDpRank) : Math.floor(index / (tp * pp)),
    attentionTp: index % attentionTp,
    ep: Math.floor((index % perMoeGroup) / (perMoeGroup / ep)),
  });
  const nodes = Array.from({ length: gpus / perNode }, (_, node) =>
    Array.from({ length: perNode }, (_, gpu) => rankAt(node * perNode + gpu)),
  );
  return { sizes: { pp, tp, dp, attentionTp, ep }, dpAttention, nodes };
}
