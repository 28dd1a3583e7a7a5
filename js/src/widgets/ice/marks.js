// The marks of the main chart: the rows, the emphasised lines, and the overlay on gaps in the data.

/** @import { Chart } from "../../charts/chart.js" */
/** @import { RasterStyle } from "../../charts/raster-layer.js" */
/** @import { Column, RowStyle, Scene } from "./types.js" */
import { range } from "d3-array";
import { appendSvg } from "../../charts/dom.js";
import { createLine, createMarker } from "../../charts/lines.js";
import { createRasterLayer } from "../../charts/raster-layer.js";
import { appendLabel, LINE_HEIGHT, measureText } from "../../charts/text.js";
import { getFirstConnectedPoint, getJitter, getRowCoordinate } from "./axes.js";

// At a point that no line connects, a row's curve is a horizontal dash. It has this width, or at a
// level this fraction of the level's band, up to a limit.
const DASH_WIDTH = 20;
const LEVEL_DASH_FRACTION = 0.6;
const MAX_DASH_WIDTH = 70;
const RUG_HEIGHT = 9;
const GAP_LABEL = "no data";

/** @typedef {Parameters<Parameters<ReturnType<typeof createRasterLayer>["paint"]>[0]>[0]} Painter */
/** @typedef {{ color: string, width: number, dash?: string, shape?: string, dodge?: number, name: string }} LineStyle */

/** @param {Pick<Chart, "x">} chart @param {Column} column @param {number} point */
export function getDashWidth(chart, { hasLevels, gridOffset }, point) {
  if (!hasLevels || point < gridOffset) return DASH_WIDTH;
  return Math.min(MAX_DASH_WIDTH, LEVEL_DASH_FRACTION * (chart.x(1) - chart.x(0)));
}

/**
 * Paint `curves`, with a dash at each point that no line connects.
 * @param {Painter} painter @param {Pick<Chart, "x" | "y">} chart @param {Column} column
 * @param {Float64Array[]} curves @param {RasterStyle} style
 */
export function paintCurves(painter, chart, column, curves, style) {
  const startIndex = getFirstConnectedPoint(column);
  painter.drawCurves(chart, { ...style, x: column.points, ys: curves, startIndex });
  for (const point of range(startIndex)) {
    const pixelX = chart.x(column.points[point]);
    const y = (/** @type {number} */ row) => chart.y(curves[row][point]);
    const size = [getDashWidth(chart, column, point), 1];
    painter.drawBars({ ...style, x: () => pixelX, y, size });
  }
}

/**
 * Create a canvas for the curves of some rows, the dots at their observed values, and their rug.
 * @param {Chart} chart @param {Scene} scene
 */
export function createRowLayer(chart, { column, curves, predictions }) {
  const { element, paint } = createRasterLayer(chart);
  const { points, rowValues } = column;
  const hasManyTies = rowValues.length > 10 * points.length;
  const jitterWidth = Math.min(DASH_WIDTH, (chart.right - chart.left) / points.length);
  const getDotX = (/** @type {number} */ row) => chart.x(getRowCoordinate(column, row));
  const getDotY = (/** @type {number} */ row) => chart.y(predictions[row]);

  /** @param {number} row */
  function getRugX(row) {
    const isTied = column.hasLevels || hasManyTies || Number.isNaN(rowValues[row]);
    return getDotX(row) + (isTied ? jitterWidth * getJitter(row) : 0);
  }

  return {
    element,
    /**
     * @param {number[]} rows @param {RowStyle} style
     * @param {number} [maxAlpha] the opacity of the curves where very many overlap
     */
    draw(rows, { color, shape }, maxAlpha = 1) {
      const alpha = Math.min(0.8, 7.5 / Math.sqrt(rows.length));
      const curveStyle = { rows, color, alpha, maxAlpha };
      paint((painter) => {
        paintCurves(painter, chart, column, curves, curveStyle);
        const rug = { x: getRugX, y: () => chart.bottom - RUG_HEIGHT / 2, size: [1, RUG_HEIGHT] };
        painter.drawBars({ ...rug, rows, color, alpha: Math.min(0.9, 1.6 * alpha) });
        const radius = predictions.length > 100 ? 1.9 : 3.2;
        painter.drawPoints({ x: getDotX, y: getDotY, rows, color, shape, radius, alpha: 0.8 });
      });
    },
  };
}

/**
 * Create a line with a halo, and a marker at each level or unconnected point. At an unordered level,
 * the marker is `dodge` of a level's band to the right, so that it does not hide the average.
 * @param {Chart} chart @param {Column} column @param {LineStyle} style
 * @returns {(values: Float64Array | null | undefined) => void} draws the line, or hides it
 */
export function createOutlinedLine(chart, column, { color, width, dash, shape, dodge = 0, name }) {
  const { points, hasLevels } = column;
  const halo = createLine(chart, {
    color: chart.theme.background,
    width: width + 2.5,
    opacity: 0.85,
  });
  const stroke = createLine(chart, { color, width, dash, name });
  const firstConnected = getFirstConnectedPoint(column);
  const markerCount = hasLevels && points.length <= 20 ? points.length : firstConnected;
  const radius = Math.min(
    width + (column.isOrdered ? 1.5 : 3),
    (chart.right - chart.left) / points.length / 2,
  );
  const shift = column.isOrdered ? 0 : dodge;
  const markerStyle = { color, shape, radius: Math.max(4, radius), name: `${name}-point` };
  // Most lines are never drawn, and a feature can have 50 levels, so markers are created on demand.
  /** @type {ReturnType<typeof createMarker>[] | undefined} */
  let markers;
  return (values) => {
    const connectedValues = values?.subarray(firstConnected) ?? [];
    for (const line of [halo, stroke])
      line.update(points.subarray(firstConnected), connectedValues);
    if (values) markers ??= range(markerCount).map(() => createMarker(chart, markerStyle));
    markers?.forEach((marker, point) => {
      marker.moveTo(points[point] + shift, values?.[point] ?? NaN);
    });
  };
}

/**
 * Create an overlay that fades all earlier marks in the intervals that contain no data.
 * @param {Chart} chart @param {Column} column
 * @returns {(isVisible: boolean) => void}
 */
export function createGapOverlay(chart, { gaps }) {
  const { theme, top, bottom } = chart;
  const element = appendSvg(chart.foreground, "g", { "data-name": "gaps" });
  return (isVisible) => {
    element.replaceChildren();
    for (const gap of isVisible ? gaps : []) {
      // The inset keeps the dots at both ends of the gap visible.
      const [left, right] = [chart.x(gap[0]) + 3, chart.x(gap[1]) - 3];
      appendSvg(element, "rect", {
        x: left,
        y: top - 5,
        width: Math.max(0, right - left),
        height: bottom - top + 5,
        fill: theme.mixWithBackground(theme.foreground, 0.04),
        opacity: 0.76,
      });
      if (right - left < measureText(GAP_LABEL)) continue;
      const position = { x: (left + right) / 2, y: bottom - LINE_HEIGHT / 2 - 1 };
      appendLabel(element, GAP_LABEL, { ...position, color: theme.muted, anchor: "middle" });
    }
  };
}
