import type { BoundLaunch } from "../launch/bound-launch";
import { parallelismOf } from "./effective";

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
  const parallelism = parallelismOf(launch);
  const gpus = parallelism.gpus();
  const [tp, pp, dp] = [parallelism.tp.value, parallelism.pp.value, parallelism.dpRanks.value];
  const perNode = launch.program === "trainer" ? gpus : parallelism.gpusPerNode();
  if (!gpus || !perNode || !tp || !pp || !dp || gpus > mostRanks) return undefined;
  const dpAttention = parallelism.dpAttention.value === true;
  const perDpRank = dpAttention ? tp / dp : tp;
  const attentionTp = parallelism.attentionTp() ?? perDpRank;
  const ep = parallelism.ep.value ?? 1;
  const perMoeGroup = tp / (launch.flags.number("--moe-dp-size") || 1);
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
