import { attnDpSize } from "../../sglang/parallelism";
import { mayRunOnAmd } from "../../sglang/vendor";
import type { Rule } from "../rule";
import { type CheckSite, constraint, reachesCheck, type Violation } from "./constraint";
import { served } from "./examples";
import type { ConstraintInput } from "./input";
import { lastTag, relaxed } from "./verification";

/** A state of a launch, named by the flag or variable that brings it about. */
interface Term {
  readonly name: string;
  holds(input: ConstraintInput): boolean;
}

/** A switch that stops start-up together with, or without, something else. */
interface Pair extends CheckSite {
  readonly one: Term;
  readonly other: Term;
  /** Where the switch is older than the check. */
  readonly since?: string;
  readonly until?: string;
  /** Where the first source that shows the check is later than the switch, and earlier releases may make it too. */
  readonly confirmedFrom?: string;
  /** Where it was verified less far than the rest. */
  readonly verified?: string;
}

const on = (name: string): Term => ({
  name,
  holds: ({ given, flags }) => given(name) && Boolean(flags.value(name)),
});
const lacking = (name: string): Term => ({
  name,
  holds: ({ absent, flags }) => flags.flag(name) !== undefined && absent(name),
});
const several = (name: string): Term => ({
  name,
  holds: ({ given, flags }) => given(name) && (flags.number(name) ?? 1) > 1,
});
const among = (name: string, values: readonly string[]): Term => ({
  name,
  holds: ({ given, flags }) => given(name) && values.includes(flags.text(name) ?? ""),
});

const mode = "--disaggregation-mode";
const speculation: Term = {
  name: "--speculative-algorithm",
  holds: ({ effective }) => effective.speculates() === true,
};
const decoding: Term = { name: mode, holds: ({ effective }) => effective.mode() === "decode" };
const disaggregated: Term = { name: mode, holds: ({ effective }) => (effective.mode() ?? "off") !== "off" };
const attentionCp: Term = {
  name: "--attn-cp-size",
  holds: ({ parallelism }) => (parallelism.attentionCp.value ?? 1) > 1,
};
const specV2: Term = { name: "SGLANG_ENABLE_SPEC_V2", holds: ({ env }) => env.isOn("SGLANG_ENABLE_SPEC_V2") === true };
const dcp = several("--dcp-size");
const dcpOnNvidia: Term = { ...dcp, holds: (input) => dcp.holds(input) && !mayRunOnAmd(input.effective) };
const [hierarchical, unified] = [on("--enable-hierarchical-cache"), on("--enable-unified-memory")];
const [lmcache, linker] = [on("--enable-lmcache"), on("--enable-unified-cache-external-linker")];
const [watermark, overlap] = [on("--enable-watermark"), on("--enable-two-batch-overlap")];
const attentionDp: Term = {
  name: attnDpSize,
  holds: ({ parallelism }) => parallelism.dpAttention.value === true,
};
const publishesLoad: Term = {
  name: "--load-publish-endpoint",
  holds: ({ flags }) => !/^\s*(?:off)?\s*$/i.test(flags.text(publishesLoad.name) ?? ""),
};
/** Layers of GLM-5.2 reuse the top-k of an earlier one, which the overlapped batches do not carry. */
const sharesIndex: Term = {
  name: "--model-path",
  holds: ({ effective }) => (effective.checkpoint()?.indexTopkFreq ?? 1) > 1,
};
const late = { confirmedFrom: "0.5.23" } as const;
const lateCheck = { ...late, checkedIn: "check_server_args" } as const;
const workers = several("--tokenizer-worker-num");

const conflicts: readonly Pair[] = [
  { one: on("--disaggregation-decode-tp"), other: decoding },
  { one: on("--disaggregation-decode-dp"), other: decoding },
  { one: on("--disaggregation-decode-enable-offload-kvcache"), other: specV2, since: "0.5.5.post3", until: "0.5.10" },
  { one: attentionCp, other: several("--pp-size"), until: "0.5.10" },
  { one: on("--enable-prefill-context-parallel"), other: on("--enable-dsa-prefill-context-parallel"), until: relaxed },
  {
    one: on("--enforce-shared-experts-fusion"),
    other: overlap,
    since: "0.5.12",
    until: "0.5.14",
    checkedIn: "check_server_args",
  },
  { one: dcpOnNvidia, other: speculation, until: "0.5.17" },
  { one: on("--enable-http2"), other: workers, until: "0.5.14" },
  { one: on("--enable-http2"), other: on("--enable-ssl-refresh") },
  { one: on("--enable-int8-mamba-checkpoint"), other: hierarchical },
  { one: on("--enable-linear-replayssm"), other: disaggregated },
  { one: unified, other: hierarchical, until: relaxed },
  { one: unified, other: lmcache },
  { one: unified, other: speculation, until: "0.5.18" },
  { one: unified, other: disaggregated, until: "0.5.18" },
  { one: on("--min-free-slots-delay"), other: several("--pp-size"), since: "0.5.18", checkedIn: "check_server_args" },
  { one: overlap, other: sharesIndex, since: "0.5.13", verified: lastTag },
  ...["--dsa-prefill-backend", "--dsa-decode-backend"].map((flag) => ({
    one: among(flag, ["trtllm", "fa3", "flashmla_auto"]),
    other: on("--enable-hisparse"),
    since: "0.5.10",
    verified: lastTag,
    checkedIn: "check_server_args" as const,
  })),
  { one: on("--enable-response-store"), other: disaggregated },
  ...[hierarchical, on("--hicache-storage-backend"), lmcache, unified].map((other) => ({
    one: linker,
    other,
    ...late,
  })),
  ...[
    disaggregated,
    on("--enable-custom-logit-processor"),
    on("--dllm-algorithm"),
    on("--speculative-use-rejection-sampling"),
  ].map((other) => ({ one: watermark, other, ...lateCheck })),
  ...[hierarchical, on("--disable-radix-cache"), speculation, attentionDp, disaggregated].map((other) => ({
    one: lmcache,
    other,
    since: "0.5.23",
  })),
  { one: unified, other: overlap, since: "0.5.23" },
];

const companions: readonly Pair[] = [
  { one: on("--ssl-keyfile"), other: lacking("--ssl-certfile") },
  { one: on("--ssl-certfile"), other: lacking("--ssl-keyfile") },
  { one: on("--ssl-ca-certs"), other: lacking("--ssl-certfile") },
  { one: on("--enable-ssl-refresh"), other: lacking("--ssl-certfile") },
  {
    one: on("--export-metrics-to-file"),
    other: lacking("--export-metrics-to-file-dir"),
    checkedIn: "check_server_args",
  },
  { one: on("--enable-prefix-mm-cache"), other: lacking("--encoder-only") },
  { one: on("--language-only"), other: lacking("--encoder-urls"), until: "0.5.13" },
  { one: on("--enable-flashinfer-trtllm-moe"), other: lacking("--enable-ep-moe"), until: "0.4.10.post1" },
  { one: on("--prefill-only-disable-kv-cache"), other: lacking("--is-embedding") },
  { one: publishesLoad, other: lacking("--kv-events-config"), ...lateCheck },
  { one: on("--watermark-config"), other: lacking("--enable-watermark"), ...lateCheck },
  { one: on("--enable-linker-mla-dedup"), other: lacking(linker.name), ...late },
  { one: on("--speculative-draft-sink-size"), other: lacking("--speculative-draft-window-size"), ...late },
];

function firstOf(pairs: readonly Pair[], input: ConstraintInput): Pair | undefined {
  const holds = ({ one, other, since, until, checkedIn }: Pair): boolean =>
    reachesCheck({ checkedIn }, input.launch) &&
    (!since || input.since(since)) &&
    !(until && input.since(until)) &&
    one.holds(input) &&
    other.holds(input);
  return pairs.find((pair) => input.flags.use(pair.one.name) && holds(pair));
}

function violationOf({ one, other, since, until, confirmedFrom, verified }: Pair, message: string): Violation {
  const dependsOnRelease = since !== undefined || until !== undefined;
  return { at: [one.name, other.name], message, dependsOnRelease, confirmedFrom, verified };
}

function listed(pairs: readonly Pair[], joint: string): string {
  const line = ({ one, other, since, until }: Pair): string =>
    `- \`${one.name}\` ${joint} \`${other.name}\`${since ? ` from SGLang ${since}` : ""}${until ? ` before ${since ? "" : "SGLang "}${until}` : ""}.`;
  return pairs.map(line).join("\n");
}

/** Plain refusals that need no explanation of their own. */
export const pairRules: readonly Rule[] = [
  constraint({
    id: "conflicting-flags",
    effect: "refuses",
    verified: "0.5.23",
    summary: "Two features are on that SGLang refuses to combine.",
    scope: listed(conflicts, "excludes some or all values of"),
    example: served("--enable-unified-memory --enable-lmcache", "--enable-lmcache"),
    check(input) {
      const { parallelism, shown, fix } = input;
      const pair = firstOf(conflicts, input);
      if (!pair) return undefined;
      const other = pair.other === attentionDp ? parallelism.dpAttention.flag : pair.other.name;
      const message = `${shown(pair.one.name)} fails to start together with ${shown(other)}. Drop one of the two.`;
      return { ...violationOf(pair, message), fixes: [fix({ [pair.one.name]: null })] };
    },
  }),
  constraint({
    id: "missing-companion-flag",
    effect: "refuses",
    verified: "0.5.23",
    summary: "A flag lacks another that it needs.",
    scope: listed(companions, "needs"),
    example: served("--ssl-keyfile key.pem", "--ssl-keyfile key.pem --ssl-certfile cert.pem"),
    check(input) {
      const pair = firstOf(companions, input);
      if (!pair) return undefined;
      const [one, other] = [input.name(pair.one.name), input.name(pair.other.name)];
      return violationOf(pair, `${one} fails to start without ${other}. Pass both, or neither.`);
    },
  }),
];
