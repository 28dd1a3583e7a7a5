// Pointer input on the curves: a dragged rectangle selects rows, and a click chooses one.

/** @import { Chart } from "../../charts/chart.js" */
/** @import { PanelOptions, Scene } from "./types.js" */
import { appendSvg, setAttributes } from "../../charts/dom.js";
import { addDragHandler } from "../../charts/pointer.js";
import { findRowAt, findRowsInRectangle } from "./hit-test.js";

// A shorter movement, in pixels, counts as a click.
const MIN_DRAG_DISTANCE = 6;

/**
 * @typedef {object} BrushOptions
 * @property {(rows: number[] | null) => void} onPreview called during a drag, and with null after it
 * @property {(rows: number[]) => void} onSelect
 * @property {PanelOptions["onRowClick"]} onRowClick
 * @property {boolean} capturesTouch allows a touch drag in any direction, which disables scrolling
 */

/** @param {Chart} chart @param {Scene} scene @param {BrushOptions} options */
export function addBrush(chart, scene, { onPreview, onSelect, onRowClick, capturesTouch }) {
  const { chosen, foreground } = chart.theme;
  const style = {
    fill: chosen,
    "fill-opacity": 0.12,
    stroke: foreground,
    "stroke-dasharray": "4 3",
  };
  const rectangle = appendSvg(chart.foreground, "rect", { ...style, display: "none" });
  let start = [0, 0];
  let isDragging = false;

  function endDrag() {
    isDragging = false;
    setAttributes(rectangle, { display: "none" });
    onPreview(null);
  }

  /** @param {number} px @param {number} py @param {string} phase */
  function handleDrag(px, py, phase) {
    if (phase === "start") start = [px, py];
    isDragging ||= Math.hypot(px - start[0], py - start[1]) >= MIN_DRAG_DISTANCE;
    if (!isDragging) {
      if (phase === "end") onRowClick((rows) => findRowAt(chart, scene, px, py, rows));
      return;
    }
    const xRange = [Math.min(px, start[0]), Math.max(px, start[0])];
    const yRange = [Math.min(py, start[1]), Math.max(py, start[1])];
    const rows = findRowsInRectangle(chart, scene, xRange, yRange);
    if (phase === "end") {
      // A rectangle that meets no curve must not discard the selection.
      if (rows.length) onSelect(rows);
      endDrag();
      return;
    }
    setAttributes(rectangle, {
      display: null,
      x: xRange[0],
      y: yRange[0],
      width: xRange[1] - xRange[0],
      height: yRange[1] - yRange[0],
    });
    onPreview(rows.length ? rows : null);
  }

  addDragHandler(chart, handleDrag, { vertical: capturesTouch });
  chart.element.style.cursor = "crosshair";
  chart.element.addEventListener("pointercancel", endDrag);
  return { isDragging: () => isDragging };
}
