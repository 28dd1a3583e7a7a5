// The chart of each forest's out-of-bag and test error by number of trees.

/** @import { Container, Theme } from "../../types.js" */
/** @import { Forest, Loss } from "./payload.js" */
/** @import { State } from "./state.js" */
import { computeDomain } from "../../charts/axes.js";
import { formatCount, formatPercent } from "../../charts/format.js";
import {
  createLine,
  createLineLabels,
  createMarker,
  DASH_PATTERNS,
  measureLabelMargin,
} from "../../charts/lines.js";
import { describeCoverage, formatError } from "./format.js";
import { createTreeCountChart } from "./tree-count-chart.js";

/** @param {Forest} forest @param {Theme} theme */
export const getForestColor = ({ colorIndex }, theme) =>
  colorIndex === null ? theme.heldOut : theme.getClassColor(colorIndex);

/** Return each forest's out-of-bag curve and any test curve. @param {Forest[]} forests @param {Theme} theme */
function listCurves(forests, theme) {
  return forests.flatMap((forest) => {
    const { label, error, testError } = forest;
    const color = getForestColor(forest, theme);
    return [
      { text: label, y: error, color, dash: DASH_PATTERNS[0] },
      ...(testError
        ? [{ text: `${label}, test`, y: testError, color, dash: DASH_PATTERNS[1] }]
        : []),
    ];
  });
}

/** Return the options of a y-axis for errors. @param {Loss} loss @param {string} name @param {number[]} domain */
export function getErrorAxis({ isRate }, name, [low, high]) {
  /** Format a percentage without trailing zeros. @param {number} rate */
  const formatErrorRate = (rate) => formatPercent(rate, 2).replace(/\.?0+%/, "%");
  return {
    label: name[0].toUpperCase() + name.slice(1),
    domain: [Math.max(0, low), high || 1],
    format: isRate ? formatErrorRate : undefined,
  };
}

/**
 * @param {Container} container @param {State} state @param {Loss} loss
 * @param {{ height: number, xLabel?: string, domain?: number[] }} options
 */
export function createErrorChart(container, { data, nTrees }, loss, { domain, ...chartOptions }) {
  const curves = listCurves(loss.forests, container.theme);
  const labels = curves.map(({ text }) => text);
  const { chart, treeCounts, updateCursor } = createTreeCountChart(container, nTrees, {
    ...chartOptions,
    description: "Out-of-bag error against the number of trees",
    y: getErrorAxis(loss, loss.axisName, domain ?? computeDomain(curves.map(({ y }) => y))),
    left: 48,
    right: measureLabelMargin(labels, 1.25 * container.width),
    describeTree: (index) => [
      formatCount(index + 1, "tree"),
      ...curves.map(({ text, y }) => `${text}: ${formatError(loss, y[index])}`),
      describeCoverage(data, index),
    ],
  });
  // Reversed, so that the curve of the user's model is on top.
  for (const { text, y, color, dash } of curves.toReversed()) {
    const width = y === curves[0].y ? 2.75 : 1.75;
    createLine(chart, { x: treeCounts, y, color, dash, width, name: text });
  }
  const [low, high] = chart.y.domain();
  createLineLabels(
    chart,
    curves.map(({ text, y, color }) => ({ text, color, y: y[y.length - 1] })),
  );
  const markers = curves.map(({ color }) => createMarker(chart, { color, radius: 4.5 }));
  return {
    chart,
    update() {
      updateCursor();
      curves.forEach(({ y }, index) => {
        const error = y[nTrees.get() - 1];
        markers[index].moveTo(nTrees.get(), low <= error && error <= high ? error : NaN);
      });
    },
  };
}
