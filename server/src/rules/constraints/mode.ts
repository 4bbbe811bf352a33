import type { ConstraintInput } from "./input";

/** SGLang's own disaggregation mode. Unknown for Dynamo's extra modes, and for a trainer, which sets it per engine. */
export function modeOf({ flags, launch }: ConstraintInput): "prefill" | "decode" | "off" | undefined {
  if (launch.program !== "server") return undefined;
  const mode = flags.text("--disaggregation-mode");
  if (mode === "prefill" || mode === "decode") return mode;
  const { role } = launch.written;
  if (!flags.use("--disaggregation-mode") && (role === "prefill" || role === "decode")) return role;
  return mode === "null" ? "off" : undefined;
}
