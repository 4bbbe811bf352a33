/** What a map holds for a key, which is made and kept on first use. */
export function cached<Key, Value>(
  map: Pick<Map<Key, Value>, "get" | "has"> & { set(key: Key, value: Value): unknown },
  key: Key,
  make: () => Value,
): Value {
  if (!map.has(key)) map.set(key, make());
  return map.get(key) as Value;
}

/** A function that is run once for an object and any second argument. Its results are kept as long as that object. */
export function memoized<Args extends [owner: object, key?: unknown], Value>(
  make: (...args: Args) => Value,
): (...args: Args) => Value {
  const byOwner = new WeakMap<object, Map<unknown, Value>>();
  return (...args) => {
    const known = cached(byOwner, args[0], () => new Map<unknown, Value>());
    return cached(known, args[1], () => make(...args));
  };
}
