const pattern = /^v?(\d+)\.(\d+)\.(\d+)(?:\.?(rc|post)(\d+))?$/i;

/** `v0.5.14` and `0.5.14` as `0.5.14`. Undefined for what is no release number. */
export function normalizeVersion(text: string): string | undefined {
  const [, major, minor, patch, kind, count] = pattern.exec(text.trim()) ?? [];
  if (major === undefined) return undefined;
  const suffix = kind === undefined ? "" : kind.toLowerCase() === "rc" ? `rc${count}` : `.post${count}`;
  return `${major}.${minor}.${patch}${suffix}`;
}

const ranks = new Map<string, number>();

/** A number that orders releases. */
export function rankOf(version: string): number {
  let known = ranks.get(version);
  if (known === undefined) {
    const [, major = 0, minor = 0, patch = 0, kind, count = 0, dev] =
      /^v?(\d+)\.(\d+)\.(\d+)(?:\.?(rc|post)(\d+))?(\.?dev)?/.exec(version) ?? [];
    const base = kind === "rc" || (dev && !kind) ? 0 : 500;
    const stage = base + Number(count) - (dev ? 0.5 : 0);
    known = ((Number(major) * 1000 + Number(minor)) * 1000 + Number(patch)) * 1000 + stage;
    ranks.set(version, known);
  }
  return known;
}

/** Negative when `a` is the older. In order: `.devN`, `rcN`, the release, `.postN`. A `+local` part is ignored. */
export function compareVersions(a: string, b: string): number {
  return rankOf(a) - rankOf(b);
}
