// Lets an integer slider control a value that comes from a sorted list.

/** @import { Binding, NumericArray } from "../types.js" */
import { bisectRight } from "d3-array";

/**
 * Return a binding for the index of `value` in `choices`. A value between two choices maps to the
 * index of the lower.
 * @param {Binding<number>} value
 * @param {NumericArray} choices in ascending order
 * @returns {Binding<number>}
 */
export function createIndexBinding(value, choices) {
  const max = choices.length - 1;
  const getIndex = () => Math.max(0, bisectRight(choices, value.get()) - 1);
  return {
    get: getIndex,
    set: (index) => value.set(choices[Math.min(max, Math.max(0, index))]),
    subscribe: (listener) => value.subscribe(() => listener(getIndex())),
    min: 0,
    max,
  };
}
