import assert from "node:assert/strict";
import { test } from "node:test";
import { createIndexBinding } from "../../src/charts/index-binding.js";

const CHOICES = [1, 3, 7];

function createBinding(value) {
  const listeners = [];
  return {
    get: () => value,
    set(newValue) {
      value = newValue;
      for (const listener of listeners) listener(value);
    },
    subscribe: (listener) => listeners.push(listener),
  };
}

test("get returns the index of the largest choice that is at most the value, or 0", () => {
  const getIndex = (value) => createIndexBinding(createBinding(value), CHOICES).get();
  assert.deepEqual([0, 1, 2, 3, 6, 7, 99].map(getIndex), [0, 0, 0, 1, 1, 2, 2]);
});

test("set stores the choice at the clamped index", () => {
  const value = createBinding(1);
  const index = createIndexBinding(value, CHOICES);
  assert.deepEqual([index.min, index.max], [0, 2]);
  const storedValues = [1, 9, -1].map((newIndex) => {
    index.set(newIndex);
    return value.get();
  });
  assert.deepEqual(storedValues, [3, 7, 1]);
});

test("subscribers receive indices", () => {
  const value = createBinding(1);
  const indices = [];
  createIndexBinding(value, CHOICES).subscribe((index) => indices.push(index));
  value.set(7);
  value.set(4);
  assert.deepEqual(indices, [2, 1]);
});
