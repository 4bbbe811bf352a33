import type { ConstraintInput } from "./input";

export const backendFlags = ["--attention-backend", "--prefill-attention-backend", "--decode-attention-backend"];

/** Where the file names no GPU, the settings that only AMD's take still tell. */
export function mayBeAmd({ effective, flags, launch }: ConstraintInput): boolean {
  if (effective.gpu()) return effective.gpu() === "amd";
  return (
    backendFlags.some((flag) => flags.use(flag)?.value === "aiter") ||
    launch.variables().some(({ name }) => /AITER|ROCM|^(?:HIP|HSA|ROCR|RCCL)_/.test(name.text)) ||
    /rocm|mi3\d/i.test(launch.written.release?.image ?? "") ||
    // These hold the file's path from the workspace, and nothing above that.
    (launch.written.names ?? []).some(({ text }) => /rocm|\bamd\b|mi3\d\d/i.test(text.replaceAll("_", "-")))
  );
}
