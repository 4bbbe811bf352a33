import { type Flag, type FlagSet, flagOf, isSwitch } from "../catalog/flag-set";
import { isUnknown } from "../text/source";
import { type DeclaredFlag, optionsOf } from "./option-table";
import type { Word } from "./word";

/** Server settings that Miles fills in itself and so does not register, with the trainer flag that decides them. */
export const unregisteredFlags: Readonly<Record<string, string | undefined>> = {
  "--model-path": "--hf-checkpoint",
  "--random-seed": "--seed",
  "--enable-memory-saver": "--offload-rollout",
  "--enable-return-routed-experts": "--use-rollout-routing-replay",
  "--enable-return-indexer-topk": "--use-rollout-indexer-replay",
  "--config": undefined,
  "--trust-remote-code": undefined,
  "--port": undefined,
  "--nnodes": undefined,
  "--node-rank": undefined,
  "--dist-init-addr": undefined,
  "--gpu-id-step": undefined,
  "--base-gpu-id": undefined,
  "--nccl-port": undefined,
  "--skip-server-warmup": undefined,
};

function ownFlags(): Flag[] {
  return [
    flagOf("--sglang-router-ip", { type: "str" }),
    flagOf("--sglang-router-port", { type: "int" }),
    flagOf("--sglang-router-policy", { type: "str" }),
    flagOf("--sglang-router-request-timeout-secs", { type: "int", default: 14400 }),
    flagOf("--sglang-server-concurrency", { type: "int", default: 512 }),
    flagOf("--sglang-config", { type: "str" }),
    flagOf("--no-sglang-lora-use-virtual-experts", { action: "store_false", default: true }),
  ];
}

export function hasTrainerPrefix(spelling: string): boolean {
  return /^--(?:(?:no-)?(?:eval-)?sglang|router)[-_]/.test(spelling);
}

/** Megatron's parser, the default, takes full names alone. The one for FSDP takes prefixes too. */
export function mayAbbreviate(words: readonly Word[]): boolean {
  const index = words.findLastIndex(({ text }) => /^--train-backend(?:=|$)/.test(text));
  const flag = words[index];
  const value = flag?.text.includes("=") ? flag : flag && words[index + 1];
  return value !== undefined && (isUnknown(value) || value.text.endsWith("fsdp"));
}

function prefixed(flag: Flag, prefix: string, owner: DeclaredFlag["owner"]): DeclaredFlag[] {
  return flag.options.map((bare) => {
    const negated = flag.action === "boolean_optional" && bare.startsWith("--no-");
    return { text: negated ? `--no-${prefix}${bare.slice(5)}` : `--${prefix}${bare.slice(2)}`, bare, flag, owner };
  });
}

/** An evaluation switch can also turn off what the rollout engine has on. */
function negatable(flag: Flag): Flag {
  if (!isSwitch(flag) || flag.action !== "store_true") return flag;
  const options = flag.options.flatMap((option) => [option, `--no-${option.slice(2)}`]);
  return { ...flag, action: "boolean_optional", options };
}

/** The server's flags as a trainer registers them. */
export function trainerOptions(server: FlagSet): DeclaredFlag[] {
  const registered = server.flags.filter((flag) => !flag.options.some((name) => name in unregisteredFlags));
  const forEvaluation = registered.filter((flag) => !flag.options.includes("--tp-size"));
  return [
    ...registered.flatMap((flag) => prefixed(flag, "sglang-", "server")),
    ...forEvaluation.flatMap((flag) => prefixed(negatable(flag), "eval-sglang-", "evaluation")),
    ...optionsOf(ownFlags(), "launcher"),
  ];
}
