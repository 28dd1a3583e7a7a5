// The user's cut and the "Reveal" checkbox at each step, which are stored in two traits.

/** @import { Binding } from "../../types.js" */
/** @import { PartitionView } from "./data.js" */
import { NO_CUT } from "./cut-curve.js";

/**
 * Return a binding for the part of `trait` that `get` reads.
 * @template T
 * @param {Binding<unknown>} trait @param {() => T} get
 * @param {(value: T) => unknown} getTraitValue returns a copy of the trait's value, with `value` in it
 * @returns {Binding<T>}
 */
function bindPart(trait, get, getTraitValue) {
  return {
    get,
    set(value) {
      if (value !== get()) trait.set(getTraitValue(value));
    },
    subscribe: (listener) => trait.subscribe(() => listener(get())),
  };
}

/**
 * Return bindings for the current step. `candidateIndex` is `NO_CUT` until the user sets it.
 * @param {PartitionView} view @param {() => number} getStep
 */
export function bindCutState(view, getStep) {
  /** @type {Binding<Record<string, number>>} */
  const placedCuts = view.bindTrait("placed_cuts");
  /** @type {Binding<number[]>} */
  const revealedSplits = view.bindTrait("revealed_splits");
  return {
    candidateIndex: bindPart(
      placedCuts,
      () => placedCuts.get()[getStep()] ?? NO_CUT,
      (index) => {
        const entries = Object.entries({ ...placedCuts.get(), [getStep()]: index });
        return Object.fromEntries(entries.filter(([, value]) => value !== NO_CUT));
      },
    ),
    isRevealed: bindPart(
      revealedSplits,
      () => revealedSplits.get().includes(getStep()),
      (isRevealed) => {
        const otherSteps = revealedSplits.get().filter((step) => step !== getStep());
        return isRevealed ? [...otherSteps, getStep()] : otherSteps;
      },
    ),
  };
}
