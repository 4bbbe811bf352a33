export const ExitStatus = {
  clean: 0,
  /** A finding reaches `--fail-on`. */
  findings: 1,
  /** Bad usage, or a file that cannot be read. */
  trouble: 2,
} as const;

/** Ends the command with its message as one line, and status 2. */
export class UsageError extends Error {}
