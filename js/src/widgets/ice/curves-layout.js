// The layout of every tab but "features": the chart of curves, a side panel, and a note below.

/** @import { Container } from "../../types.js" */
/** @import { PanelOptions, Scene, Store } from "./types.js" */
import { range } from "d3-array";
import { createDynamicRegion, createNote, createPanels } from "../../charts/layout.js";
import { memoizeLast } from "../../charts/memoize.js";
import { computeYDomain } from "./axes.js";
import { describeCaveats, describeCursor } from "./captions.js";
import { createCurvesChart } from "./curves-chart.js";
import { findExplainableRows } from "./explainable-rows.js";
import { createFooter } from "./footer.js";
import { createPlaceholder } from "./placeholder.js";

/**
 * The panel to the right of the curves.
 * @typedef {object} SidePanel
 * @property {(scene: Scene) => { weight: number, minWidth: number }} getSize
 * @property {(container: Container, scene: Scene, store: Store, options: PanelOptions) =>
 *   () => string | void} build returns the panel's update function, which may return the status
 *   text
 * @property {boolean} [capturesTouch] whether a vertical swipe over the curves brushes them, and
 *   does not scroll the page
 * @property {boolean} [hasClearButton] whether the tab has its own button to clear the selection
 */

/**
 * Create the chart and `sidePanel`, which are rebuilt whenever their axes or colours change.
 * @param {Container} container @param {Store} store @param {SidePanel} sidePanel
 * @returns {() => string} the update function, which returns the status text
 */
export function createCurvesLayout(container, store, sidePanel) {
  const height = Math.round(Math.min(440, Math.max(320, 0.44 * container.width)));

  /** @type {PanelOptions["onRowClick"]} */
  function onRowClick(findRow) {
    const allRows = range(store.data.rowIndices.length);
    const row = findRow(findExplainableRows(store, container.element) ?? allRows);
    store.row.set(row);
    if (row !== null) store.tab.set("row");
  }

  /**
   * @param {Container} region @param {Scene | undefined} scene @param {string | undefined} error
   * @param {number[]} yDomain as separate arguments, so that the region compares them by value
   */
  function buildPanels(region, scene, error, ...yDomain) {
    if (!scene) {
      if (error) createNote(region, error, { error: true });
      else createPlaceholder(region, "these curves");
      return () => "";
    }
    const [left, right] = createPanels(region, [{ minWidth: 380 }, sidePanel.getSize(scene)]);
    const options = { height, yDomain, onRowClick };
    const capturesTouch = Boolean(sidePanel.capturesTouch);
    const updateCurves = createCurvesChart(left, scene, store, { ...options, capturesTouch });
    const sideHeight = Math.round(right.isStacked ? 0.7 * height : height);
    const updateSide = sidePanel.build(right, scene, store, { ...options, height: sideHeight });
    const note = createNote(region);
    const updateNote = memoizeLast((/** @type {boolean} */ ols, /** @type {boolean} */ fade) => {
      note.textContent = describeCaveats(scene, { ols, fade, logOdds: store.logOdds.get() });
    });
    return () => {
      updateCurves();
      updateNote(store.ols.get(), store.fade.get());
      return updateSide() || describeCursor(scene, store.cursor.get());
    };
  }

  const getPanelsUpdate = createDynamicRegion(container, buildPanels, height);
  const updateFooter = createFooter(container, store, !sidePanel.hasClearButton);
  return () => {
    updateFooter();
    const scene = store.getScene();
    const yDomain = scene ? computeYDomain(scene, store.ols.get()) : [NaN, NaN];
    return getPanelsUpdate(scene, store.getFetchError(), ...yDomain)();
  };
}
