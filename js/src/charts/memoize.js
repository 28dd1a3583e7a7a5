// Caches that keep repeated computation and allocation out of an update.

/**
 * Return a function that calls `compute` only when an argument differs from the previous call's.
 * @template {unknown[]} Args @template Result
 * @param {(...args: Args) => Result} compute
 * @returns {(...args: Args) => Result}
 */
export function memoizeLast(compute) {
  /** @type {{ args: Args, result: Result } | undefined} */
  let lastCall;
  return (...args) => {
    const lastArgs = lastCall?.args;
    if (!lastCall || args.some((arg, i) => !Object.is(arg, lastArgs?.[i]))) {
      lastCall = { args, result: compute(...args) };
    }
    return lastCall.result;
  };
}

/**
 * Return a function that calls `compute` once for each key. A nullish result is not cached.
 * @template Key, Result
 * @param {(key: Key) => Result} compute
 * @returns {(key: Key) => Result}
 */
export function memoize(compute) {
  const cache = new Map();
  return (key) => cache.get(key) ?? cache.set(key, compute(key)).get(key);
}

/**
 * Return a function that returns views on one growing buffer, since allocating a large array takes
 * longer than filling it. Each call invalidates the view from the previous call.
 * @template {Int32Array<ArrayBuffer> | Float64Array<ArrayBuffer>} TypedArray
 * @param {new (length: number) => TypedArray} ArrayType
 * @returns {(length: number) => TypedArray}
 */
export function createScratchBuffer(ArrayType) {
  let buffer = new ArrayType(0);
  return (length) => {
    if (buffer.length < length) buffer = new ArrayType(length);
    return /** @type {TypedArray} */ (buffer.subarray(0, length));
  };
}
