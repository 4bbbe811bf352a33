import { attnDpSize, dpSize } from "../../sglang/parallelism";
import type { Rule } from "../rule";
import { type CheckSite, constraint, reachesCheck } from "./constraint";
import { served } from "./examples";
import type { ConstraintInput } from "./input";
import { lastTag } from "./verification";

interface Bound extends CheckSite {
  readonly least: number;
  readonly since?: string;
  /** Where it was verified less far than the rest. */
  readonly verified?: string;
  /** Where the flag is older than the first source that shows the check. */
  readonly confirmedFrom?: string;
  /** False where something may replace the value before it does harm. */
  isCertain?(input: ConstraintInput): boolean;
}

const positive: Bound = { least: 1 };
const checked: Bound = { least: 1, checkedIn: "check_server_args" };

const bounds: readonly (readonly [flag: string, bound: Bound])[] = Object.entries({
  "--tp-size": positive,
  "--pp-size": positive,
  "--nnodes": positive,
  [dpSize]: { least: 1, isCertain: ({ given, parallelism }) => given(parallelism.dpAttention.flag) },
  [attnDpSize]: positive,
  "--ep-size": { least: 1, since: "0.4.10", isCertain: ({ effective }) => effective.a2a() === "none" },
  "--attn-cp-size": { least: 1, isCertain: ({ effective }) => !effective.isRewrittenByCp() },
  "--dcp-size": positive,
  "--page-size": { least: 1, isCertain: ({ effective }) => (effective.page() ?? 1) < 1 },
  "--max-running-requests": { least: 1, verified: lastTag },
  "--pp-max-micro-batch-size": { ...checked, since: "0.5.11" },
  "--gpu-id-step": checked,
  "--tokenizer-worker-num": checked,
  "--detokenizer-worker-num": checked,
  "--max-loras-per-batch": { ...checked, isCertain: ({ launch }) => launch.program === "server" },
  "--base-gpu-id": { ...checked, least: 0 },
  "--schedule-conservativeness": { ...checked, least: 0, since: "0.5.5" },
  "--mm-processor-worker-num": { ...checked, least: 0, confirmedFrom: lastTag },
  "--mm-io-worker-num": { ...checked, least: 0, confirmedFrom: lastTag },
  "--sampling-mask-max-tokens": { least: 1, confirmedFrom: "0.5.23" },
  "--prefill-decode-interval": { least: 0, confirmedFrom: "0.5.23" },
  "--prefill-decode-interval-min-bs": { least: 0 },
} satisfies Record<string, Bound>);

export const rangeRules: readonly Rule[] = [
  constraint({
    id: "value-out-of-range",
    effect: "refuses",
    failsLater:
      "`_calculate_rank_ranges` or `_compute_parallelism_ranks` in `entrypoints/engine.py` for a parallel size, and in `alloc_memory_pool` in `managers/tp_worker.py` for the request limit",
    verified: "0.5.23",
    summary: "A size or a count is zero or negative, which the parser accepts and start-up does not.",
    example: served("--tp 0", "--tp 8"),
    check(input) {
      const { launch, flags, since, shown, fix } = input;
      for (const [flag, bound] of bounds) {
        const written = flags.use(flag)?.value;
        if (typeof written !== "number") continue;
        const { least, since: first, verified, confirmedFrom, isCertain } = bound;
        if (written >= least || (first && !since(first)) || !reachesCheck(bound, launch)) continue;
        if (flags.number(flag) === undefined || (flag === "--tp-size" && launch.program === "trainer")) continue;
        return {
          at: [flag],
          message: `${shown(flag)} is out of range. Use ${least} or more, or remove the flag for its default.`,
          fixes: [fix({ [flag]: null })],
          severity: isCertain?.(input) === false ? "warning" : undefined,
          dependsOnRelease: first !== undefined,
          verified,
          confirmedFrom,
        };
      }
      return undefined;
    },
  }),
  constraint({
    id: "mem-fraction-out-of-range",
    effect: "refuses",
    failsLater:
      "`_profile_available_bytes` in `mem_cache/kv_cache_configurator.py`, or the allocation of the cache that it sizes",
    verified: "0.5.23",
    summary: "The static share of GPU memory is not between 0 and 1.",
    example: served("--tp 8 --mem-fraction-static 85", "--tp 8 --mem-fraction-static 0.85"),
    check({ flags, absent, shown, fix }) {
      const flag = "--mem-fraction-static";
      const share = flags.use(flag) && flags.number(flag);
      if (typeof share !== "number" || !(share <= 0 || share > 1)) return undefined;
      const isPercent = share >= 10 && share < 100;
      const cause = share <= 0 ? "leaves no memory for the KV cache" : "asks for more memory than the GPU has";
      return {
        at: [flag],
        message: `${shown(flag)} ${cause}. It is a fraction between 0 and 1${isPercent ? ", not a percentage" : ""}.`,
        fixes: [isPercent ? fix({ [flag]: Number((share / 100).toPrecision(6)) }) : undefined],
        severity: share <= 0 || (share >= 2 && absent("--max-total-tokens")) ? undefined : "warning",
      };
    },
  }),
  constraint({
    id: "chunked-prefill-not-multiple-of-page",
    effect: "refuses",
    checkedIn: "check_server_args",
    verified: "0.5.23",
    summary: "The prefill chunk of one rank is not a whole number of pages.",
    example: served("--page-size 64 --chunked-prefill-size 5000", "--page-size 64 --chunked-prefill-size 4096"),
    check({ launch, flags, parallelism, effective, since, name, fix }) {
      const flag = "--chunked-prefill-size";
      if (since("0.5.3") && (launch.role === undefined || launch.role === "decode")) return undefined;
      const chunk = effective.chunk() ?? 0;
      // No page is larger, so the common sizes need no look at the model.
      if (chunk <= 0 || (chunk % 256 === 0 && !flags.use("--page-size"))) return undefined;
      const { size = 0, forcedBy } = effective.resolvedPage() ?? {};
      if (size < 1 || chunk % size === 0) return undefined;
      const [whole = chunk, ranks = 1] = [effective.wholeChunk(), parallelism.attentionDp.value];
      // The oldest releases compare the two as they are written.
      const failsAsWritten = whole % (flags.number("--page-size") ?? 1) !== 0;
      if (!since("0.4.9.post4") && !failsAsWritten) return undefined;
      const step = size * ranks;
      const share = ranks > 1 ? `${chunk} (${whole} ÷ DP ${ranks})` : `${chunk}`;
      return {
        at: [flag, "--page-size", parallelism.attentionDp.flag],
        message: `A prefill chunk of ${share} is not a multiple of the page size, ${size}${forcedBy ? ` for ${forcedBy}` : ""}. Make ${name(flag)} a multiple of ${step}.`,
        fixes: [fix({ [flag]: Math.max(1, Math.floor(whole / step)) * step })],
        dependsOnRelease: !failsAsWritten || launch.role === "decode",
      };
    },
  }),
  constraint({
    id: "unchunked-prefill-with-pages",
    effect: "refuses",
    until: "0.5.1",
    summary: "Chunking is turned off with -1 on pages of several tokens, which the oldest releases refuse.",
    example: served("--page-size 64 --chunked-prefill-size -1", "--page-size 64", { release: "0.4.10" }),
    check({ flags, given, shown, fix }) {
      const flag = "--chunked-prefill-size";
      if (!given(flag) || flags.number(flag) !== -1 || (flags.number("--page-size") ?? 1) <= 1) return undefined;
      return {
        at: [flag, "--page-size"],
        message: `This release fails to start with ${shown(flag)} and ${shown("--page-size")}. Use a large multiple of the page size.`,
        fixes: [fix({ [flag]: null })],
      };
    },
  }),
  constraint({
    id: "port-leaves-no-grpc-port",
    effect: "refuses",
    since: "0.5.11",
    until: "0.5.16",
    programs: ["server"],
    summary: "The port is so high that the gRPC port, 10000 above it, does not exist.",
    example: served("--port 60000", "--port 30000", { release: "0.5.12" }),
    check({ flags, given, env, shown }) {
      const port = given("--port") && flags.number("--port");
      if (!port || port <= 55535 || env.isSet("SGLANG_GRPC_PORT") !== false) return undefined;
      return {
        at: ["--port"],
        message: `${shown("--port")} puts the gRPC port at ${port + 10000}, so start-up fails even with gRPC off. Use 55535 or less, or set SGLANG_GRPC_PORT.`,
      };
    },
  }),
];
