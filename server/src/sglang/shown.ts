import type { BoundLaunch } from "../launch/bound-launch";
import { counted } from "../text/prose";
import { type Effective, effectiveOf } from "./effective";
import type { EffectiveValue } from "./effective-value";
import type { Parallelism } from "./parallelism";
import { trainerValues } from "./trainer";

type Shown = (effective: Effective, parallelism: Parallelism) => EffectiveValue | undefined;

const gpus: Shown = (effective, parallelism) => {
  const value = parallelism.gpus();
  if (value === undefined) return undefined;
  const [pp = 1, replicas = 1] = [parallelism.pp.value, parallelism.replicas.value];
  const groups = parallelism.attentionDp.value ?? 1;
  const factors = [
    `TP ${parallelism.tp.value}`,
    ...(pp > 1 ? [`PP ${pp}`] : []),
    ...(replicas > 1 ? [`DP ${replicas}`] : []),
  ];
  return {
    key: "gpus",
    label: effective.launch.program === "trainer" ? "GPUs per engine" : "GPUs",
    value,
    derivation: factors.join(" × ") + (groups > 1 ? `, shared by the ${groups} DP-attention ranks` : ""),
    flag: "--tp-size",
    hint: factors.length > 1 ? `${value} GPUs in all` : undefined,
  };
};

const gpusPerNode: Shown = (_, parallelism) => {
  const [value, nodes = 1] = [parallelism.gpusPerNode(), parallelism.nodes.value];
  if (value === undefined) return undefined;
  const derivation = `${counted(value * nodes, "GPU")} over ${counted(nodes, "node")}`;
  const hint = nodes > 1 ? `${counted(value, "GPU")} a node` : undefined;
  return { key: "gpusPerNode", label: "GPUs per node", value, derivation, flag: "--nnodes", hint };
};

const dpAttention: Shown = (effective, parallelism) => {
  const [value, flag] = [parallelism.dpAttention.value, parallelism.dpAttention.flag];
  if (value === undefined) return undefined;
  const cleared = !value && effective.flags.use(flag) !== undefined;
  const needs = parallelism.usesSwitch ? "the switch needs DP above 1" : "it needs a size above 1";
  const off = cleared ? needs : "not switched on";
  const derivation = value ? `switched on, with DP ${parallelism.attentionDp.value}` : off;
  return { key: "dpAttention", label: "DP attention", value, derivation, flag, hint: cleared ? "off" : undefined };
};

const attentionTp: Shown = (_, parallelism) => {
  const value = parallelism.attentionTp();
  const [dp = 1, cp = 1] = [parallelism.attentionDp.value, parallelism.attentionCp.value];
  if (value === undefined) return undefined;
  const derivation = `TP ${parallelism.tp.value}${dp > 1 ? ` ÷ DP ${dp}` : ""}${cp > 1 ? ` ÷ CP ${cp}` : ""}`;
  return { key: "attentionTpSize", label: "Attention TP size", value, derivation, flag: parallelism.attentionDp.flag };
};

const ep: Shown = (effective, parallelism) => {
  const [value, a2a, flag] = [parallelism.ep.value, effective.a2a(), "--ep-size"];
  if (value === undefined) return undefined;
  const changed = effective.flags.number(flag) !== value;
  const derivation = changed ? `the TP size${a2a === "none" ? "" : `, under ${a2a}`}` : sourceOf(effective, flag);
  return { key: "epSize", label: "EP size", value, derivation, flag, hint: changed ? `${value}` : undefined };
};

const page: Shown = (effective) => {
  const [resolved, flag] = [effective.resolvedPage(), "--page-size"];
  if (!resolved) return undefined;
  const { size: value, forcedBy } = resolved;
  const derivation = forcedBy ? `required by ${forcedBy}` : sourceOf(effective, flag);
  const hint = forcedBy && effective.flags.number(flag) !== value ? `${value}` : undefined;
  return { key: "pageSize", label: "Page size", value, derivation, flag, hint };
};

const chunk: Shown = (effective) => {
  const [value, whole = 0, flag] = [effective.chunk(), effective.wholeChunk(), "--chunked-prefill-size"];
  if (value === undefined) return undefined;
  const base = { key: "chunkedPrefillPerRank", label: "Prefill chunk per rank", value, flag };
  if (whole <= 0) return { ...base, derivation: "chunking is off" };
  return { ...base, ...perRank(effective, flag, whole, "the default for this GPU") };
};

const running: Shown = (effective) => {
  const [value, whole = 0, flag] = [effective.runningPerRank(), effective.running(), "--max-running-requests"];
  if (value === undefined) return undefined;
  const fallback = `the default ${effective.model() === "deepseek-v4" ? "for DeepSeek-V4" : "with speculation"}`;
  const how = perRank(effective, flag, whole, fallback);
  return { key: "maxRunningRequestsPerRank", label: "Running requests per rank", value, flag, ...how };
};

const conservativeness: Shown = (effective, parallelism) => {
  const [value, flag] = [effective.conservativeness(), "--schedule-conservativeness"];
  if (value === undefined) return undefined;
  const base = { key: "scheduleConservativeness", label: "Schedule conservativeness", value, flag };
  if (!parallelism.dpAttention.value) return { ...base, derivation: sourceOf(effective, flag) };
  const isWritten = effective.flags.use(flag) !== undefined;
  const derivation = `${isWritten ? "" : "the default "}${effective.flags.number(flag)} × 0.3 under DP attention`;
  return { ...base, derivation, hint: isWritten ? `${value}` : undefined };
};

const memoryFraction: Shown = (effective) => {
  const [value, flag] = [effective.memoryFraction(), "--mem-fraction-static"];
  const written = effective.flags.number(flag);
  if (value === undefined || value === written) return undefined;
  const derivation = `${written} × 0.85 under aiter, with a context above 8192`;
  return { key: "memFractionStatic", label: "Static memory fraction", value, derivation, flag, hint: `${value}` };
};

const draftTokens: Shown = (effective) => {
  const { flags } = effective;
  const [steps, flag] = [flags.number("--speculative-num-steps"), "--speculative-num-draft-tokens"];
  if (!steps || !["EAGLE", "EAGLE3", "STANDALONE"].includes(effective.algorithm() ?? "")) return undefined;
  if (flags.number("--speculative-eagle-topk") !== 1 || flags.use("--speculative-adaptive")) return undefined;
  const value = steps + 1;
  const derivation = `${counted(steps, "step")} + 1, at top-k 1`;
  const hint = flags.number(flag) === value ? undefined : `${value}`;
  return { key: "speculativeDraftTokens", label: "Draft tokens", value, derivation, flag, hint };
};

const radixCache: Shown = (effective) => {
  const off = effective.radixOff();
  if (effective.launch.role !== "decode" || !off) return undefined;
  return { key: "radixCache", label: "Radix cache", value: false, derivation: "off by default on a decode server" };
};

function sourceOf(effective: Effective, flag: string): string {
  return effective.flags.use(flag) ? "as written" : "the default";
}

function perRank(
  effective: Effective,
  flag: string,
  whole: number,
  fallback: string,
): Pick<EffectiveValue, "derivation" | "hint"> {
  const ranks = effective.parallelism.attentionDp.value ?? 1;
  const isWritten = effective.flags.use(flag) !== undefined;
  if (ranks === 1) return { derivation: isWritten ? "as written" : fallback };
  return {
    derivation: `${whole}${isWritten ? "" : ` (${fallback})`} ÷ ${ranks} DP-attention ranks`,
    hint: isWritten ? `${Math.floor(whole / ranks)} a rank` : undefined,
  };
}

const inOrder: readonly Shown[] = [
  gpus,
  gpusPerNode,
  dpAttention,
  attentionTp,
  ep,
  page,
  chunk,
  running,
  conservativeness,
  memoryFraction,
  draftTokens,
  radixCache,
];

function workOut(launch: BoundLaunch): EffectiveValue[] {
  if (launch.program === "router") return [];
  const effective = effectiveOf(launch);
  return [...inOrder.flatMap((shown) => shown(effective, effective.parallelism) ?? []), ...trainerValues(effective)];
}

/** The values worth showing, each with how it came about. */
export function shownValues(launch: BoundLaunch): EffectiveValue[] {
  return launch.derived(workOut);
}
