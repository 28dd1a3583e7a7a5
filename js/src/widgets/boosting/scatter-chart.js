// The base of the charts that plot the training rows against the selected feature.

/** @import { Container, NumericArray } from "../../types.js" */
/** @import { State } from "./state.js" */
import { range } from "d3-array";
import { computeDomain } from "../../charts/axes.js";
import { createCanvasLayer, getPointStyle } from "../../charts/canvas.js";
import { createChart } from "../../charts/chart.js";
import { appendHtml } from "../../charts/dom.js";
import { createRangeFormatter, formatNumber } from "../../charts/format.js";
import { clampNearDomain, createLine, createMarker } from "../../charts/lines.js";
import { addTooltip, getPointerPosition } from "../../charts/pointer.js";
import { NO_ROW } from "./state.js";

const HIT_RADIUS = 24;
/** The gaps are wide, so that the model's line stays visible where the student's covers it. */
export const STUDENT_DASH = "8 9";

/** Return the lines of a row's tooltip. @param {State} state @param {number} row */
function describeRow(
  { data, getColumn, getObserved, getRowLabel, formatFit, computeRoundValues },
  row,
) {
  const { fit, residuals, tree, studentFit } = computeRoundValues();
  const { name, values, levels } = getColumn();
  const value = values[row];
  // A year must not get a thousands separator.
  const mayBeYear = Number.isInteger(value) && value >= 0 && value < 1e4;
  const valueText =
    levels?.[Math.round(value)] ??
    (mayBeYear ? value : createRangeFormatter(...computeDomain([values], 0))(value));
  return [
    `Row ${getRowLabel(row)}`,
    `${name}: ${valueText}`,
    `Observed ${formatFit(getObserved()[row])}, fit ${formatFit(fit[row])}`,
    `Residual ${formatNumber(residuals[row])}`,
    ...(tree ? [`Next tree, unshrunk: ${formatNumber(tree[row])}`] : []),
    ...(studentFit ? [`Your boost: ${formatFit(studentFit[row])}`] : []),
    ...(data.rows.weights ? [`Weight ${formatNumber(data.rows.weights[row])}`] : []),
  ];
}

/**
 * Create a chart in which hovering over a row highlights it, and clicking selects it.
 * @param {Container} container @param {State} state
 * @param {{ description: string, label: string, domain: NumericArray, height?: number }} options
 */
export function createScatterChart(container, state, { description, label, domain, height }) {
  const { stepEdges, rows } = state.data;
  const { name, values, levels } = state.getColumn();
  const x = values.subarray(0, rows.nTraining);
  const titleElement = appendHtml(container.element, "div", { class: "tw-title" });
  const chart = createChart(container, {
    description: `${description}, against ${name}`,
    x: {
      label: name,
      domain: computeDomain([values]),
      levels,
      missing: values.some(Number.isNaN),
      integer: values.every((value) => !(value % 1)),
    },
    y: { label, domain },
    height,
  });
  const [staticLayer, dynamicLayer] = [createCanvasLayer(chart), createCanvasLayer(chart)];
  const xPixels = x.map((value) => chart.x(value));
  const { radius, alpha } = getPointStyle(x.length);
  // Rows with a missing value are not on the step function, so they always get a dash.
  const dashRows = range(x.length).filter((row) => !stepEdges.length || Number.isNaN(x[row]));
  const highlight = createMarker(chart, {
    color: chart.theme.foreground,
    radius: 7,
    hollow: true,
    name: "highlight",
  });
  /** @type {NumericArray[]} */
  let hitTargets = [];

  /** @param {number} px @param {number} py */
  function findNearestRow(px, py) {
    let [nearestRow, minDistance] = [NO_ROW, HIT_RADIUS];
    for (const y of hitTargets) {
      xPixels.forEach((xPixel, row) => {
        const distance = Math.hypot(xPixel - px, chart.y(y[row]) - py);
        if (distance < minDistance) [nearestRow, minDistance] = [row, distance];
      });
    }
    return nearestRow;
  }
  addTooltip(
    chart,
    (px, py) => {
      const row = findNearestRow(px, py);
      state.hoveredRow.set(row);
      return row === NO_ROW ? null : describeRow(state, row);
    },
    () => state.hoveredRow.set(NO_ROW),
  );
  chart.element.addEventListener("click", (event) => {
    const row = findNearestRow(...getPointerPosition(chart, event));
    if (row !== NO_ROW) state.selectRow(row);
  });

  return {
    chart,
    x,
    pointAlpha: 0.75 * alpha,
    staticLayer,
    dynamicLayer,

    /**
     * Clear the dynamic layer, and set the title and the highlight.
     * @param {string} title
     * @param {NumericArray[]} yValues of each kind of mark that can be hovered, the points first
     * @param {number} highlightedRow
     */
    beginFrame(title, yValues, highlightedRow) {
      titleElement.textContent = title;
      hitTargets = yValues;
      dynamicLayer.clear();
      const y = highlightedRow === NO_ROW ? NaN : yValues[0][highlightedRow];
      highlight.moveTo(values[highlightedRow], y);
    },

    /** Draw a vertical line for each row. @param {NumericArray} from @param {NumericArray} to @param {number} opacity */
    drawStems(from, to, opacity) {
      const { context } = dynamicLayer;
      Object.assign(context, { fillStyle: chart.theme.data, globalAlpha: (opacity * radius) / 8 });
      xPixels.forEach((xPixel, row) => {
        const start = chart.y(from[row]);
        context.fillRect(xPixel - 0.5, start, 1, chart.y(to[row]) - start);
      });
      context.globalAlpha = 1;
    },

    /**
     * Return a function that draws predictions as a step function if there is one, and otherwise
     * as a dash per row. An overlay has a dashed line or vertical dashes.
     * @param {{ color: string, name: string, isOverlay?: boolean, opacity?: number }} options
     */
    createPredictionMark({ color, name, isOverlay, opacity = 1 }) {
      const stroke = { width: 2.75, dash: isOverlay ? STUDENT_DASH : undefined };
      const stepLine = createLine(chart, { color, name, opacity, step: true, ...stroke });
      const [dashWidth, dashHeight] = isOverlay ? [1.5, 2 * radius + 2] : [2 * radius + 2.5, 2.25];
      return (/** @type {Float64Array | null} */ y) => {
        const stepHeights = y ? [...y.subarray(values.length), y[y.length - 1]] : [];
        stepLine.update(stepEdges, clampNearDomain(chart, stepHeights));
        if (!y) return;
        const { context } = dynamicLayer;
        Object.assign(context, { fillStyle: color, globalAlpha: 0.9 * opacity });
        for (const row of dashRows) {
          const top = chart.y(y[row]) - dashHeight / 2;
          context.fillRect(xPixels[row] - dashWidth / 2, top, dashWidth, dashHeight);
        }
        context.globalAlpha = 1;
      };
    },
  };
}
