import { type Flag, type FlagSet, flagOf, isSwitch } from "../catalog/flag-set";
import { type Option, optionsOf } from "./option-table";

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

function prefixed(flag: Flag, prefix: string, owner: Option["owner"]): Option[] {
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
export function trainerOptions(server: FlagSet): Option[] {
  const registered = server.flags.filter((flag) => !flag.options.some((name) => name in unregisteredFlags));
  const forEvaluation = registered.filter((flag) => !flag.options.includes("--tp-size"));
  return [
    ...registered.flatMap((flag) => prefixed(flag, "sglang-", "server")),
    ...forEvaluation.flatMap((flag) => prefixed(negatable(flag), "eval-sglang-", "evaluation")),
    ...optionsOf(ownFlags(), "launcher"),
  ];
}
