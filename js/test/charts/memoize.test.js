import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { createScratchBuffer, memoize, memoizeLast } from "../../src/charts/memoize.js";

test("memoizeLast caches only the previous call", () => {
  const add = mock.fn((a, b) => a + b);
  const cachedAdd = memoizeLast(add);
  const results = [cachedAdd(1, 2), cachedAdd(1, 2), cachedAdd(1, 3), cachedAdd(1, 2)];
  assert.deepEqual(results, [3, 3, 4, 3]);
  assert.equal(add.mock.callCount(), 3);
});

test("memoizeLast compares arguments with Object.is", () => {
  const wrapValue = memoizeLast((value) => [value]);
  assert.equal(wrapValue(NaN), wrapValue(NaN));
  assert.notEqual(wrapValue({}), wrapValue({}));
});

test("memoize computes once for each key, even if the result is 0", () => {
  const double = mock.fn((value) => 2 * value);
  const cachedDouble = memoize(double);
  assert.deepEqual([0, 1, 0, 1].map(cachedDouble), [0, 2, 0, 2]);
  assert.equal(double.mock.callCount(), 2);
});

test("createScratchBuffer reallocates only to grow", () => {
  const getBuffer = createScratchBuffer(Int32Array);
  const [first, shorter, longer] = [4, 2, 8].map(getBuffer);
  assert.deepEqual([first.length, shorter.length, longer.length], [4, 2, 8]);
  assert.equal(shorter.buffer, first.buffer);
  assert.notEqual(longer.buffer, first.buffer);
});
