// SVG marks of a line chart: lines, markers, vertical rules and direct labels.
// A mark's `name` option becomes its `data-name` attribute, by which tests locate it.

/** @import { NumericArray } from "../types.js" */
/** @import { Chart } from "./chart.js" */
import { appendSvg, setAttributes } from "./dom.js";
import { getShapePath } from "./shapes.js";
import { appendLabel, LINE_HEIGHT, measureText } from "./text.js";

/** Dash arrays that distinguish lines without colour. The first is solid. */
export const DASH_PATTERNS = [undefined, "7 4", "2 3", "10 3 2 3", "4 4", "14 4"];

/** How far a line may extend beyond the y axis, in multiples of the axis's length. */
const MAX_OVERSHOOT = 20;

/**
 * @param {Chart} chart @param {NumericArray} x @param {NumericArray} y @param {boolean} [isStep]
 */
function buildLinePath(chart, x, y, isStep) {
  let path = "";
  let isPreviousFinite = false;
  for (let i = 0; i < Math.min(x.length, y.length); i++) {
    const isFinitePoint = Number.isFinite(x[i] + y[i]);
    if (isFinitePoint) {
      const [pixelX, pixelY] = [chart.x(x[i]).toFixed(2), chart.y(y[i]).toFixed(2)];
      // The zero-length segment makes an isolated point visible.
      if (!isPreviousFinite) path += `M${pixelX},${pixelY}h0`;
      else path += isStep ? `H${pixelX}V${pixelY}` : `L${pixelX},${pixelY}`;
    }
    isPreviousFinite = isFinitePoint;
  }
  return path;
}

/**
 * Create a line, with a gap at each NaN. With `step`, each `y` is constant until the next `x`.
 * @param {Chart} chart
 * @param {{ x?: NumericArray, y?: NumericArray, color: string, width?: number, dash?: string,
 *   opacity?: number, step?: boolean, name?: string }} options
 */
export function createLine(chart, options) {
  const { x = [], y = [], color, width = 2.25, dash, opacity, step, name } = options;
  const element = appendSvg(chart.plot, "path", {
    d: buildLinePath(chart, x, y, step),
    fill: "none",
    stroke: color,
    "stroke-opacity": opacity,
    "stroke-width": width,
    "stroke-dasharray": dash,
    "stroke-linejoin": "round",
    "stroke-linecap": dash ? null : "round",
    "data-name": name,
  });
  /** @param {NumericArray} x @param {NumericArray} y */
  const update = (x, y) => setAttributes(element, { d: buildLinePath(chart, x, y, step) });
  return { element, update };
}

/**
 * Return `y` clamped to within `MAX_OVERSHOOT` of the y axis. Browsers fail to render a path with
 * huge coordinates, such as a diverging error curve.
 * @param {Chart} chart @param {NumericArray} y
 */
export function clampNearDomain(chart, y) {
  const [low, high] = chart.y.domain();
  const margin = MAX_OVERSHOOT * (high - low);
  return Float64Array.from(y, (value) => Math.min(high + margin, Math.max(low - margin, value)));
}

/**
 * Create a marker for one point. It is hidden until `moveTo` gives it a finite position.
 * @param {Chart} chart
 * @param {{ color: string, radius?: number, shape?: string, hollow?: boolean, name?: string }} options
 */
export function createMarker(chart, { color, radius = 5, shape = "circle", hollow, name }) {
  const element = appendSvg(chart.foreground, "path", {
    d: getShapePath(shape, radius),
    fill: hollow ? "none" : color,
    stroke: hollow ? color : chart.theme.background,
    "stroke-width": hollow ? 2.5 : 1.5,
    display: "none",
    "data-name": name,
  });
  /** @param {number} x @param {number} y */
  function moveTo(x, y) {
    const [pixelX, pixelY] = [chart.x(x), chart.y(y)];
    if (!Number.isFinite(pixelX + pixelY)) setAttributes(element, { display: "none" });
    else setAttributes(element, { display: null, transform: `translate(${pixelX},${pixelY})` });
  }
  return { element, moveTo };
}

/**
 * Create a vertical rule, styled by default as the main control's cursor. It is hidden until
 * `moveTo` gives it a finite position. Its label is above the plot area, so a labelled rule needs
 * `top: LINE_HEIGHT` in `createChart`.
 * @param {Chart} chart
 * @param {{ color?: string, dash?: string, width?: number, name?: string }} [options]
 */
export function createVerticalRule(chart, options = {}) {
  const { color = chart.theme.chosen, dash, width = 2, name } = options;
  const element = appendSvg(chart.foreground, "g", { "data-name": name });
  const stroke = { stroke: color, "stroke-width": width, "stroke-dasharray": dash };
  /** @param {number} x @param {string} [text] */
  function moveTo(x, text) {
    element.replaceChildren();
    const pixelX = chart.x(x);
    if (!Number.isFinite(pixelX)) return;
    const { top, bottom } = chart;
    appendSvg(element, "line", { x1: pixelX, x2: pixelX, y1: top, y2: bottom, ...stroke });
    if (!text) return;
    const maxWidth = chart.width - chart.left;
    const halfWidth = Math.min(measureText(text), maxWidth) / 2;
    const center = Math.min(chart.width - halfWidth, Math.max(chart.left + halfWidth, pixelX));
    const y = top - LINE_HEIGHT / 2 - 1;
    appendLabel(element, text, { x: center, y, anchor: "middle", maxWidth });
  }
  return { element, moveTo };
}

/**
 * Return the right margin that `createLineLabels` needs for `texts`.
 * @param {string[]} texts @param {number} chartWidth
 */
export function measureLabelMargin(texts, chartWidth) {
  const maxTextWidth = Math.max(0, ...texts.map((text) => measureText(text, true)));
  return Math.min(0.3 * chartWidth, maxTextWidth) + 12;
}

/** @typedef {{ text: string, y: number, color: string }} LineLabel */

/**
 * Label lines in the right margin, each as close to its `y` as is possible without overlap.
 * @param {Chart} chart
 * @param {LineLabel[]} [initialLabels]
 */
export function createLineLabels(chart, initialLabels = []) {
  const element = appendSvg(chart.foreground, "g");
  /** @param {LineLabel[]} labels */
  function update(labels) {
    element.replaceChildren();
    const sortedLabels = labels
      .filter(({ y }) => Number.isFinite(y))
      .map((label) => ({ ...label, y: chart.y(label.y) }))
      .sort((a, b) => a.y - b.y);
    // Push overlapping labels down, then push those that pass the bottom back up.
    let minY = chart.top;
    for (const label of sortedLabels) {
      label.y = Math.max(label.y, minY);
      minY = label.y + LINE_HEIGHT;
    }
    let maxY = chart.bottom - LINE_HEIGHT / 2;
    for (const label of sortedLabels.reverse()) {
      const y = Math.min(label.y, maxY);
      maxY = y - LINE_HEIGHT;
      // Unmixed class colours have too little contrast for text.
      const color = `color-mix(in srgb, ${label.color} 75%, ${chart.theme.foreground})`;
      const x = chart.right + 9;
      appendLabel(element, label.text, { x, y, color, bold: true, maxWidth: chart.width - x });
    }
  }
  update(initialLabels);
  return { element, update };
}
