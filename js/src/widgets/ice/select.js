// The "Select rows" tab: sliders that select curves without a pointer, and the selection's profile.

/** @import { Container } from "../../types.js" */
/** @import { Scene, Store } from "./types.js" */
import { range, sort } from "d3-array";
import { createButton, createControlRow, createSlider } from "../../charts/controls.js";
import { formatCount, formatInteger } from "../../charts/format.js";
import { createNote } from "../../charts/layout.js";
import { memoizeLast } from "../../charts/memoize.js";
import { createCurvesLayout } from "./curves-layout.js";
import { createStripPlots } from "./strip-plots.js";

// The sliders' values while they do not describe the selection. This range has no rows.
const UNSET_PERCENTILES = [100, 100];

/** @param {Container} container @param {Store} store */
export function createSelectTab(container, store) {
  createSelectionControls(container, store);
  const update = createCurvesLayout(container, store, {
    getSize: () => ({ weight: 0.52, minWidth: 240 }),
    capturesTouch: true,
    hasClearButton: true,
    build(panel, _scene, _store, { height }) {
      const updateStrips = createStripPlots(panel, store, height);
      return () => {
        updateStrips();
        return describeSelection(store);
      };
    },
  });
  const note = createNote(container, "In Python, the selection is .selected_rows.");
  note.classList.add("tw-needs-kernel");
  return update;
}

/**
 * Return the rows between two percentiles of the curves' values at `point`, in ascending order.
 * @param {Scene | undefined} scene @param {number} point @param {number[]} percentiles
 */
function findPercentileRows(scene, point, percentiles) {
  const curves = scene?.curves ?? [];
  const [from, to] = sort(percentiles.map((value) => Math.round((value * curves.length) / 100)));
  return sort(sort(range(curves.length), (row) => curves[row][point]).slice(from, to));
}

/**
 * Create two sliders that select the curves between two percentiles of their value at the cursor.
 * They are unset whenever those percentiles of the curves on screen are not the selection.
 * @param {Container} container @param {Store} store
 */
function createSelectionControls(container, store) {
  const controls = createControlRow(container);
  const { percentiles, selection, cursor } = store;
  const findRows = memoizeLast(findPercentileRows);
  function getShownPercentiles() {
    const [stored, selected] = [percentiles.get(), selection.get()];
    if (stored.every((value) => value === 100)) return UNSET_PERCENTILES;
    const rows = findRows(store.getScene(), cursor.get(), stored);
    const isCurrent =
      rows.length === selected.length && rows.every((row, i) => row === selected[i]);
    return isCurrent ? stored : UNSET_PERCENTILES;
  }
  ["From percentile", "To percentile"].forEach((label, index) => {
    const get = () => getShownPercentiles()[index];
    createSlider(controls, {
      label,
      min: 0,
      max: 100,
      value: {
        get,
        set(value) {
          const values = getShownPercentiles().with(index, value);
          percentiles.set(values);
          selection.set(findRows(store.getScene(), cursor.get(), values));
        },
        subscribe: (listener) => percentiles.subscribe(() => listener(get())),
      },
      format: (value) =>
        value === 100 && getShownPercentiles() === UNSET_PERCENTILES ? "–" : String(value),
      valueWidth: 38,
    });
  });
  createButton(controls, { label: "Clear", onClick: () => selection.set([]) });
}

/** @param {Store} store */
function describeSelection({ selection, data }) {
  const selectedCount = selection.get().length;
  if (!selectedCount) {
    return "Drag a box over some curves, or select them by their height at the cursor.";
  }
  const rowCount = data.rowIndices.length;
  const total = formatCount(rowCount, rowCount < data.totalRowCount ? "sampled row" : "row");
  return `${formatInteger(selectedCount)} of ${total} selected.`;
}
