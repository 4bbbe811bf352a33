import type { Rule } from "../rule";
import { constraint } from "./constraint";
import { served } from "./examples";
import type { ConstraintInput } from "./input";
import { divisorsOf } from "./sizes";

const dpAttention = "--enable-dp-attention";
const lmHead = "--enable-dp-lm-head";
const broadcast = "--enable-dp-attention-local-control-broadcast";
const withDp = "--tp 8 --dp 8 --enable-dp-attention";

/** Sets DP to the TP size, which is the usual layout under DP attention. */
function spreadFix({ effective, fix }: ConstraintInput): ReturnType<ConstraintInput["fix"]> {
  const tp = effective.tp();
  return tp && tp > 1 ? fix({ "--dp-size": tp, [dpAttention]: true }) : undefined;
}

export const dataParallelRules: readonly Rule[] = [
  constraint({
    id: "dp-attention-with-dp-size-one",
    effect: "ignored",
    since: "0.5.2",
    summary: "DP attention is switched on with a single DP rank, so SGLang switches it off again.",
    details: "Nothing is logged. Attention stays tensor-parallel, and no size is divided or scaled.",
    example: served(`--tp 8 ${dpAttention}`, withDp),
    check(input) {
      const { given, effective, name, fix } = input;
      if (!given(dpAttention) || effective.dp() !== 1 || effective.isRewrittenByCp()) return undefined;
      return {
        at: [dpAttention, "--dp-size"],
        message: `${name(dpAttention)} has no effect at DP 1. Set ${name("--dp-size")} above 1, or remove the switch.`,
        fixes: [fix({ [dpAttention]: null }), spreadFix(input)],
        tag: "unnecessary",
      };
    },
  }),
  constraint({
    id: "dp-attention-needs-dp-size",
    effect: "refuses",
    until: "0.5.2",
    summary: "DP attention is switched on with a single DP rank, which older releases refuse.",
    example: served(`--tp 8 ${dpAttention}`, withDp, { release: "0.5.1" }),
    check(input) {
      const { given, effective, name, fix } = input;
      if (!given(dpAttention) || effective.dp() !== 1) return undefined;
      return {
        at: [dpAttention, "--dp-size"],
        message: `This release refuses ${name(dpAttention)} at DP 1. Set ${name("--dp-size")} above 1, or remove the switch.`,
        fixes: [fix({ [dpAttention]: null }), input.aside(() => spreadFix(input))],
      };
    },
  }),
  constraint({
    id: "dp-lm-head-with-dp-size-one",
    effect: "ignored",
    since: "0.5.3",
    summary: "The DP LM head is switched on with a single DP rank, so SGLang switches it off again.",
    example: served(`--tp 8 ${lmHead}`, `${withDp} ${lmHead}`),
    check(input) {
      const { given, effective, name, fix } = input;
      if (!given(lmHead) || effective.dp() !== 1) return undefined;
      return {
        at: [lmHead, "--dp-size"],
        message: `${name(lmHead)} has no effect at DP 1. Remove it, or use DP attention with ${name("--dp-size")} above 1.`,
        fixes: [fix({ [lmHead]: null }), spreadFix(input)],
        tag: "unnecessary",
      };
    },
  }),
  constraint({
    id: "dp-lm-head-needs-dp-attention",
    effect: "refuses",
    summary: "The DP LM head is switched on without DP attention.",
    details: "From SGLang 0.5.3 on this is refused only with DP above 1.",
    example: served(`--tp 4 --dp 2 ${lmHead}`, `--tp 4 --dp 2 ${lmHead} ${dpAttention}`),
    check({ given, absent, effective, since, name, fix }) {
      if (!given(lmHead) || effective.dpAttention() !== false) return undefined;
      const dp = effective.dp();
      if (dp === undefined || (dp === 1 && (since("0.5.3") || !absent(dpAttention)))) return undefined;
      return {
        at: [lmHead, "--dp-size"],
        message: `${name(lmHead)} needs DP attention, which is off. Add ${name(dpAttention)}, or remove this switch.`,
        fixes: [fix({ [lmHead]: null }), dp > 1 ? fix({ [dpAttention]: true }) : undefined],
        dependsOnRelease: dp === 1,
      };
    },
  }),
  constraint({
    id: "tp-lm-head-all-to-all-layout",
    effect: "refuses",
    since: "0.5.18",
    summary: "The all-to-all LM head is switched on without one DP-attention rank per GPU, or beside the DP LM head.",
    example: served("--tp 8 --enable-tp-lm-head-all-to-all", `${withDp} --enable-tp-lm-head-all-to-all`),
    check({ flags, given, effective, name, fix }) {
      const flag = "--enable-tp-lm-head-all-to-all";
      if (!flags.use(flag) || !flags.isOn(flag)) return undefined;
      const [tp, ranks] = [effective.tp(), effective.attentionDp()];
      const clashes = given(lmHead) && effective.dpAttention();
      if (!clashes && (!tp || !ranks || (ranks > 1 && ranks === tp))) return undefined;
      return {
        at: [flag, lmHead, "--dp-size", "--tp-size"],
        message: clashes
          ? `${name(flag)} and ${name(lmHead)} exclude each other. Keep one of them.`
          : `${name(flag)} needs DP attention with DP equal to TP (${tp}) and above 1. Use that layout, or remove the switch.`,
        fixes: [fix({ [flag]: null })],
      };
    },
  }),
  constraint({
    id: "local-control-broadcast-without-dp-attention",
    effect: "ignored",
    since: "0.5.11",
    summary: "The local control broadcast is switched on without DP attention, the only mode that uses it.",
    example: served(`--tp 8 ${broadcast}`, `${withDp} ${broadcast}`),
    check({ given, effective, name, fix }) {
      if (!given(broadcast) || effective.isRewrittenByCp() || effective.dpAttention() !== false) return undefined;
      return {
        at: [broadcast, dpAttention, "--dp-size"],
        message: `${name(broadcast)} has no effect, since DP attention is off. Remove it.`,
        fixes: [fix({ [broadcast]: null })],
        tag: "unnecessary",
      };
    },
  }),
  constraint({
    id: "dp-attention-tp-not-multiple-of-dp",
    effect: "refuses",
    onAnyDevice: true,
    programs: ["server"],
    summary: "Under DP attention, the TP size is not a multiple of the DP size.",
    details: "The TP size counts all GPUs of the server here, and each DP rank takes an equal share of them.",
    example: served(`--tp 8 --dp 3 ${dpAttention}`, `--tp 8 --dp 4 ${dpAttention}`),
    check({ given, effective, shown, fix }) {
      if (!given(dpAttention) || (effective.isRewrittenByCp() && effective.mla())) return undefined;
      const [tp, dp] = [effective.tp(), effective.dp()];
      if (!tp || !dp || tp % dp === 0) return undefined;
      const nearest = divisorsOf(tp).find((size) => size > dp) ?? tp;
      return {
        at: ["--dp-size", "--tp-size", dpAttention],
        message: `DP attention splits the TP group, and ${shown("--dp-size")} does not divide TP ${tp}. Make TP a multiple of DP.`,
        fixes: [
          nearest > 1 ? fix({ "--dp-size": nearest }) : undefined,
          dp > tp ? fix({ "--tp-size": dp }) : undefined,
        ],
      };
    },
  }),
  constraint({
    id: "dp-attention-zero-requests-per-rank",
    effect: "refuses",
    summary: "The limit on running requests is smaller than the number of DP-attention ranks that share it.",
    details: "Each rank's share is rounded down, and a share of zero stops the workers once the weights have loaded.",
    example: served(`${withDp} --max-running-requests 4`, `${withDp} --max-running-requests 256`),
    check({ given, effective, name, fix }) {
      const flag = "--max-running-requests";
      if (!effective.dpAttention() || effective.runningPerRank() !== 0) return undefined;
      const [limit = 0, dp = 1] = [effective.running(), effective.dp()];
      if (limit < 1) return undefined;
      const whose = given(flag) ? "The limit" : "The default limit";
      return {
        at: [flag, "--dp-size", dpAttention],
        message: `${whose} of ${limit} running requests is shared by ${dp} DP ranks, which leaves each with none. Set ${name(flag)} to ${dp} or more.`,
        fixes: [fix({ [flag]: dp })],
      };
    },
  }),
];
