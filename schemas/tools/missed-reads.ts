import type { DirectRead } from "../../server/src/catalog/variable-format";
import type { VariableSnapshot } from "../../server/src/catalog/variable-snapshot";
import { compareVersions } from "../../server/src/catalog/versions";

/** With no `how`, code uses the variable's declaration. */
type Read = readonly [name: string, first: string, last: string, how?: DirectRead];

/** Reads in kernel code that the snapshots of these releases lack. The probe finds them by itself. */
const missedReads: readonly Read[] = [
  ["SGLANG_PER_TOKEN_GROUP_QUANT_8BIT_V2", "0.5.3.post2", "0.5.10.post1", "bool"],
  ["SGLANG_DISABLE_FA4_WARMUP", "0.5.4.post2", "0.5.9", "raw"],
  ["SGLANG_MOE_CONFIG_DIR", "0.5.11", "0.5.18", "raw"],
  ["SGLANG_LORA_CONFIG_DIR", "0.5.11", "0.5.15.post1", "raw"],
  ["SGLANG_OPT_FUSED_MOE_ACTIVATION_QUANT_FUSE", "0.5.13", "0.5.18", "native"],
  ["SGLANG_OPT_FUSED_MOE_ACTIVATION_VEC", "0.5.13", "0.5.18", "native"],
  ["SGLANG_MINIMAX_M3_FUSED_SWIGLU_MXFP8", "0.5.14", "0.5.15.post1"],
  ["SGLANG_MINIMAX_M3_FUSED_MOE_COMBINE", "0.5.14", "0.5.15.post1"],
  ["SGLANG_OPT_USE_GATE_TOPK_JIT", "0.5.16", "0.5.16"],
  ["SGLANG_MAX_BATCH_REQS_PER_HTTP_REQ", "0.5.17", "0.5.18", "native"],
  ["SGLANG_TRITON_SLOW_COMPILE_THRESHOLD_SECS", "0.5.18", "0.5.18"],
  ["SGLANG_CRASH_ON_TRITON_LOAD_AFTER_READY", "0.5.18", "0.5.18"],
  ["SGLANG_TRITON_LOAD_WARNING_THRESHOLD_GB", "0.5.18", "0.5.18"],
];

export function withMissedReads(snapshot: VariableSnapshot): VariableSnapshot {
  const reads = missedReads.filter(
    ([, first, last]) => compareVersions(first, snapshot.sglang) <= 0 && compareVersions(snapshot.sglang, last) <= 0,
  );
  const declared = snapshot.declared.map((variable) => {
    const [name, , , how] = reads.find(([name]) => name === variable.name) ?? [];
    return name ? { ...variable, unreferenced: false, ...(how && { also_read_as: [how] }) } : variable;
  });
  const undeclared = reads.flatMap(([name, , , how]) =>
    how && !declared.some((variable) => variable.name === name) ? [{ name, read_as: [how] }] : [],
  );
  return { ...snapshot, declared, undeclared: [...snapshot.undeclared, ...undeclared] };
}
