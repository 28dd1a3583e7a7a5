// The "One row" tab: the curves, beside the SHAP values of one row.

/** @import { Container } from "../../types.js" */
/** @import { Explanations, Store } from "./types.js" */
import { least } from "d3-array";
import { createButton, createControlRow, createSlider } from "../../charts/controls.js";
import { appendHtml } from "../../charts/dom.js";
import { formatCount, formatInteger } from "../../charts/format.js";
import { createDynamicRegion, createNote } from "../../charts/layout.js";
import { createCurvesLayout } from "./curves-layout.js";
import { findExplainableRows } from "./explainable-rows.js";
import { formatRowLabel } from "./format.js";
import { createPlaceholder } from "./placeholder.js";
import { mapBinding } from "./store.js";
import { createWaterfallChart, describeWaterfall, findWaterfall } from "./waterfall.js";

const NO_ROW_TEXT =
  "Click a curve, or move the row slider, to break its prediction down by feature.";
const SCALE_NOTE = "The parts add up on the model's own scale, before it becomes a prediction.";

/** @param {Container} container @param {Store} store */
export function createRowTab(container, store) {
  createRowControls(container, store);
  return createCurvesLayout(container, store, {
    getSize: () => ({ weight: 0.75, minWidth: 310 }),
    build: (panel) => createShapPanel(panel, store),
  });
}

/** @param {Container} container @param {Store} store */
function createRowControls(container, store) {
  const controls = createControlRow(container);
  const { data } = store;
  /** Return the nearest row that can be chosen, in the direction of the move. @param {number} row */
  function snapToExplainable(row) {
    const direction = Math.sign(row - (store.row.get() ?? -1));
    const rows = findExplainableRows(store, container.element) ?? [row];
    const ahead = rows.filter((other) => direction * (other - row) >= 0);
    return least(ahead.length ? ahead : rows, (other) => Math.abs(other - row)) ?? row;
  }
  const value = mapBinding(
    store.row,
    (row) => row ?? -1,
    (row) => (row < 0 ? null : snapToExplainable(row)),
  );
  const { input } = createSlider(controls, {
    label: "Row",
    value,
    min: -1,
    max: data.rowIndices.length - 1,
    format: (row) => (row < 0 ? "none" : formatRowLabel(data, row)),
    // A new row may need SHAP values from Python, so a drag must request only its last one.
    setsOnRelease: true,
  });
  // If the move ends at the current row, no trait changes, so nothing else resets the thumb.
  input.addEventListener("change", () => {
    if (input.valueAsNumber === value.get()) return;
    input.valueAsNumber = value.get();
    input.dispatchEvent(new Event("input"));
  });
  createButton(controls, { label: "Clear", onClick: () => store.row.set(null) });
  const note = createNote(container);
  note.classList.add("tw-ice-offline");
  store.row.subscribe(() => {
    const [count, total] = [store.getExplainedRows().length, data.rowIndices.length];
    note.textContent =
      count > 0 && count < total
        ? `This page holds the SHAP values of ${formatInteger(count)} of the ${formatCount(total, "row")}, so only those can be chosen.`
        : "";
  });
}

/**
 * @param {Container} container @param {Store} store
 * @returns {() => string} the update function, which returns the status text
 */
function createShapPanel(container, store) {
  /**
   * @param {Container} region @param {number | null} row @param {number} output
   * @param {Explanations | undefined} explanations
   */
  function buildPanel(region, row, output, explanations) {
    if (row === null) return NO_ROW_TEXT;
    const rowLabel = formatRowLabel(store.data, row);
    const waterfalls = explanations?.waterfalls.find((entry) => entry.output === output);
    const waterfall = waterfalls && findWaterfall(store, waterfalls, row);
    if (waterfall) {
      appendHtml(region.element, "div", { class: "tw-title" }, `SHAP values of row ${rowLabel}`);
      createWaterfallChart(region, waterfall);
      if (!waterfalls.isPrediction) createNote(region, SCALE_NOTE);
      return describeWaterfall(rowLabel, waterfall);
    }
    if (explanations?.error) createNote(region, explanations.error, { error: true });
    else createPlaceholder(region, "this row's SHAP values");
    return `Row ${rowLabel}.`;
  }

  const updatePanel = createDynamicRegion(container, buildPanel);
  return () => updatePanel(store.row.get(), store.getOutput(), store.getExplanations());
}
