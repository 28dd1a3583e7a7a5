// Rebuilds a panel when the selected feature or class changes, because its axes depend on them.

/** @import { Container } from "../../types.js" */
/** @import { State } from "./state.js" */
import { createDynamicRegion } from "../../charts/layout.js";

/**
 * Return an update function that first calls `build` again if the feature or class has changed,
 * and then passes its arguments to the update function that `build` returned.
 * @template {unknown[]} Args
 * @param {Container} container @param {State} state
 * @param {(region: Container) => (...args: Args) => void} build
 * @returns {(...args: Args) => void}
 */
export function createFeatureRegion(container, state, build) {
  /** @type {(output: number, column: object) => (...args: Args) => void} */
  const getUpdate = createDynamicRegion(container, build);
  return (...args) => getUpdate(state.getOutput(), state.getColumn())(...args);
}
