// The value of every curve at the cursor, which shows the spread around the average.

/** @import { Chart } from "../../charts/chart.js" */
/** @import { Container } from "../../types.js" */
/** @import { PanelOptions, Scene, Store } from "./types.js" */
import { least, range } from "d3-array";
import { createChart } from "../../charts/chart.js";
import { appendSvg, setAttributes } from "../../charts/dom.js";
import { createMarker } from "../../charts/lines.js";
import { addTooltip, getPointerPosition } from "../../charts/pointer.js";
import { createRasterLayer } from "../../charts/raster-layer.js";
import { appendLabel, LINE_HEIGHT } from "../../charts/text.js";
import { createRowAxis, getPaintOrder, jitterRowValues } from "./axes.js";
import { describePoint, formatAverageTooltip, formatRowTooltip } from "./captions.js";
import { createRowStyle } from "./colors.js";

export const SWARM_SIZE = { weight: 0.27, minWidth: 130 };
export const SCATTER_SIZE = { weight: 0.48, minWidth: 220 };
const MAX_DOT_DISTANCE = 10;

/**
 * Return horizontal offsets from -1 to 1. Dots in one vertical bin alternate outwards from 0.
 * @param {Chart} chart @param {Float64Array} values @param {number} radius
 */
function computeSwarmOffsets(chart, values, radius) {
  /** @type {number[]} */
  const counts = [];
  const offsets = values.map((value) => {
    const bin = Math.max(0, Math.round(chart.y(value) / (2 * radius)));
    counts[bin] = (counts[bin] ?? 0) + 1;
    return counts[bin] % 2 ? (1 - counts[bin]) / 2 : counts[bin] / 2;
  });
  const dotsPerSide = (chart.right - chart.left) / (4 * radius);
  const maxOffset = Math.max(dotsPerSide, ...offsets);
  return offsets.map((offset) => offset / maxOffset);
}

/**
 * Create a swarm plot or, with a `colorBy` feature, a scatter plot against it.
 * Return its update function.
 * @param {Container} container @param {Scene} scene @param {Store} store
 * @param {PanelOptions} options
 */
export function createCrossSection(container, scene, store, { height, yDomain, onRowClick }) {
  const { theme } = container;
  const { column, colorBy, curves, average } = scene;
  const chart = createChart(container, {
    description: "The height of every curve at the slider's value",
    x: colorBy ? createRowAxis(colorBy) : { label: "Rows", domain: [-1, 1], ticks: [] },
    y: { label: " ", domain: yDomain },
    // A swarm has no tick labels, so it must be one line shorter to align with the curves.
    height: colorBy ? height : height - LINE_HEIGHT,
  });
  const title = appendSvg(chart.background, "g");
  const dotLayer = createRasterLayer(chart);
  const averageLine = appendSvg(chart.foreground, "line", {
    x1: chart.left,
    x2: chart.right,
    stroke: theme.fit,
    "stroke-width": 3,
    "data-name": "cursor-average",
  });
  const rowMarker = createMarker(chart, { color: theme.foreground, radius: 6, hollow: true });
  const radius = curves.length > 100 ? 2.2 : 4;
  const scatterX = colorBy && jitterRowValues(colorBy);
  const y = new Float64Array(curves.length);
  /** @type {Float64Array} */
  let x = y;
  const dots = {
    ...createRowStyle(theme, colorBy),
    rows: getPaintOrder(curves.length),
    radius,
    x: (/** @type {number} */ row) => chart.x(x[row]),
    y: (/** @type {number} */ row) => chart.y(y[row]),
  };

  /** @param {number} px @param {number} py @param {number[]} [candidates] */
  function findRowAt(px, py, candidates = range(y.length)) {
    const getDistance = (/** @type {number} */ row) =>
      Math.hypot(chart.x(x[row]) - px, chart.y(y[row]) - py);
    const row = least(candidates, getDistance) ?? 0;
    return getDistance(row) <= MAX_DOT_DISTANCE ? row : null;
  }
  addTooltip(chart, (px, py) => {
    const [row, point] = [findRowAt(px, py), store.cursor.get()];
    return row === null
      ? formatAverageTooltip(scene, point, false)
      : formatRowTooltip(scene, row, point);
  });
  chart.element.addEventListener("click", (event) =>
    onRowClick((rows) => findRowAt(...getPointerPosition(chart, event), rows)),
  );

  return () => {
    const [point, rows, row] = [store.cursor.get(), store.selection.get(), store.row.get()];
    y.set(curves.map((curve) => curve[point]));
    x = scatterX ?? computeSwarmOffsets(chart, y, radius);
    dotLayer.paint(({ drawPoints }) => {
      drawPoints({ ...dots, alpha: rows.length ? 0.25 : 0.7 });
      drawPoints({ ...dots, rows, alpha: 0.95, color: colorBy ? dots.color : () => theme.chosen });
    });
    setAttributes(averageLine, { y1: chart.y(average[point]), y2: chart.y(average[point]) });
    // Index -1 gives an undefined y, which hides the marker.
    rowMarker.moveTo(x[row ?? 0], y[row ?? -1]);
    title.replaceChildren();
    appendLabel(title, `At ${describePoint(column, point)}`, {
      x: 0,
      y: LINE_HEIGHT / 2 + 1,
      maxWidth: chart.width,
    });
  };
}
