// The controls below the chart of curves, each of which is shown only when it applies.

/** @import { Container } from "../../types.js" */
/** @import { Store } from "./types.js" */
import { leastIndex } from "d3-array";
import { createButton, createCheckbox, createControlRow } from "../../charts/controls.js";

/**
 * Create the checkbox that adds a long tail to the axis. The cursor stays near its value.
 * @param {Container} container @param {Store} store
 */
function createRangeCheckbox(container, store) {
  const { feature, cursor, fullRange } = store;
  const getPoints = () => store.findDrawnColumn(feature.get())?.points ?? new Float64Array();
  /** @param {boolean} isChecked */
  function setFullRange(isChecked) {
    const value = getPoints()[cursor.get()];
    fullRange.set(isChecked);
    cursor.set(Math.max(0, leastIndex(getPoints(), (point) => Math.abs(point - value)) ?? 0));
  }
  const value = { ...fullRange, set: setFullRange };
  return createCheckbox(container, { label: "Whole range", value }).element;
}

/**
 * Create the controls, and return their update function.
 * @param {Container} container @param {Store} store @param {boolean} withDeselectButton
 */
export function createFooter(container, store, withDeselectButton) {
  const row = createControlRow(container);
  const checkbox = createRangeCheckbox(row, store);
  const onClick = () => store.selection.set([]);
  const button = createButton(row, { label: "Deselect rows", onClick });
  return () => {
    const hasTail = Boolean(store.findColumn(store.feature.get())?.bulk);
    const canDeselect = withDeselectButton && store.selection.get().length > 0;
    checkbox.style.display = hasTail ? "" : "none";
    button.style.display = canDeselect ? "" : "none";
    row.element.style.display = hasTail || canDeselect ? "" : "none";
  };
}
