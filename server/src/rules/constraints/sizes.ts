/** In rising order. Those above 1024 are left out, as no size that we suggest is larger. */
export function divisorsOf(whole: number): number[] {
  return Array.from({ length: Math.min(whole, 1024) }, (_, index) => index + 1).filter((size) => whole % size === 0);
}

/** The largest divisor that is not above a wanted size. */
export function divisorUpTo(whole: number, wanted: number): number {
  return divisorsOf(whole).findLast((size) => size <= wanted) ?? 1;
}
