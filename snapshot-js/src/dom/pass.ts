// Caches that last for one synchronous pass over the page, during which it cannot change.

let pass: object | undefined;

export function inOnePass<T>(work: () => T): T {
  const outer = pass;
  pass ??= {};
  try {
    return work();
  } finally {
    pass = outer;
  }
}

/** Remembers the results of `compute` until the pass ends. Outside a pass it remembers nothing. */
export function cachedInPass<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const caches = new WeakMap<object, Map<Key, Value>>();
  return (key) => {
    if (!pass) return compute(key);
    const cache = caches.get(pass) ?? new Map<Key, Value>();
    if (cache.size === 0) caches.set(pass, cache);
    const known = cache.get(key);
    if (known !== undefined) return known;
    const value = compute(key);
    cache.set(key, value);
    return value;
  };
}

export const isInPass = (): boolean => pass !== undefined;
