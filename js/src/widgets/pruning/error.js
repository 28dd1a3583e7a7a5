// The "error" tab: training and cross-validated error by size, beside the pruned tree.

/** @import { Container } from "../../types.js" */
/** @import { Chart } from "../../charts/chart.js" */
/** @import { Path, PruningView } from "./data.js" */
import { computeDomain } from "../../charts/axes.js";
import { createChart } from "../../charts/chart.js";
import { appendHtml, appendSvg } from "../../charts/dom.js";
import { createDynamicRegion, createPanels } from "../../charts/layout.js";
import {
  createLine,
  createLineLabels,
  createMarker,
  createVerticalRule,
  DASH_PATTERNS,
  measureLabelMargin,
} from "../../charts/lines.js";
import { appendLabel, LINE_HEIGHT, measureText } from "../../charts/text.js";
import { createTreeDiagram } from "../../charts/tree-diagram.js";
import { CHOICE_MARKERS, formatErrorStatus } from "./captions.js";
import { addSubtreeSelection, drawChoiceMarkers, getCvError, getLeavesAxis } from "./size-chart.js";

/** An error bar is omitted if it is fewer pixels than this from the previous one. */
const MIN_BAR_SPACING = 5;

/** Draw ± 1 standard error as a band and as bars. @param {Chart} chart @param {Path} path */
function drawStandardErrors(chart, { nLeaves, cvErrors, standardErrors }) {
  const color = chart.theme.heldOut;
  const xs = Array.from(nLeaves, (size) => chart.x(size));
  const [lows, highs] = [-1, 1].map((sign) =>
    xs.map((_, index) => chart.y(cvErrors[index] + sign * standardErrors[index])),
  );
  /** @param {number[]} ys */
  const formatPoints = (ys) => xs.map((x, index) => `${x},${ys[index]}`);
  const points = [...formatPoints(highs), ...formatPoints(lows).reverse()].join(" ");
  appendSvg(chart.plot, "polygon", { points, fill: color, opacity: 0.1 });
  let bars = "";
  let previousX = -Infinity;
  for (const [index, x] of xs.entries()) {
    if (x - previousX < MIN_BAR_SPACING) continue;
    bars += `M${x.toFixed(2)},${lows[index].toFixed(2)}L${x.toFixed(2)},${highs[index].toFixed(2)}`;
    previousX = x;
  }
  appendSvg(chart.plot, "path", { d: bars, stroke: color, opacity: 0.5, "data-name": "se" });
}

/**
 * Label the two choices above the plot, with a leader line to each marker. Labels that would
 * overlap are moved apart, within the chart's width.
 * @param {Chart} chart @param {Path} path
 */
function drawChoiceLabels(chart, path) {
  const { choices } = path;
  const labels =
    choices.oneSe === choices.best
      ? [{ text: "Minimum and 1-SE choice", nLeaves: choices.best }]
      : CHOICE_MARKERS.map(({ text, key }) => ({ text, nLeaves: choices[key] }));
  const widths = labels.map(({ text }) => measureText(text) + 14);
  const markerXs = labels.map(({ nLeaves }) => chart.x(nLeaves));
  const starts = markerXs.map((x, index) => x - widths[index] / 2);
  if (labels.length === 2) {
    const overlap = Math.max(0, (widths[0] + widths[1]) / 2 - (markerXs[1] - markerXs[0]));
    starts[0] = Math.min(starts[0] - overlap / 2, chart.width - widths[1] - widths[0]);
    starts[1] += overlap / 2;
  }
  let minStart = chart.left - 7;
  for (const [index, { text, nLeaves }] of labels.entries()) {
    const start = Math.min(chart.width - widths[index], Math.max(minStart, starts[index]));
    const x = start + widths[index] / 2;
    minStart = start + widths[index];
    appendLabel(chart.foreground, text, { x, y: chart.top - LINE_HEIGHT, anchor: "middle" });
    const markerY = chart.y(getCvError(path, nLeaves));
    const leader = `M${x},${chart.top - LINE_HEIGHT / 2}L${markerXs[index]},${chart.top}V${markerY}`;
    appendSvg(chart.background, "path", { d: leader, fill: "none", stroke: chart.theme.faint });
  }
}

/**
 * Add the chart, and return a function that moves its cursor to a subtree.
 * @param {Container} container @param {PruningView} view @param {Path} path @param {number} height
 */
function createErrorChart(container, view, path, height) {
  const { nLeaves, trainErrors, cvErrors, standardErrors, oneSeThreshold } = path;
  const { theme } = container;
  const lastIndex = nLeaves.length - 1;
  const lineLabels = [
    { text: "Min + SE", y: oneSeThreshold, color: theme.muted },
    { text: "CV", y: cvErrors[lastIndex], color: theme.heldOut },
    { text: "Training", y: trainErrors[lastIndex], color: theme.training },
  ];
  const upperBounds = cvErrors.map((error, index) => error + standardErrors[index]);
  const labelTexts = lineLabels.map(({ text }) => text);
  const chart = createChart(container, {
    description: "Training and cross-validated error against the number of leaves",
    x: getLeavesAxis(path),
    y: {
      label: path.errorLabel,
      domain: [
        0,
        Math.min(path.errorCeiling, computeDomain([trainErrors, upperBounds], 0)[1]) || 1,
      ],
    },
    height,
    top: LINE_HEIGHT + 6,
    right: measureLabelMargin(labelTexts, container.width),
  });
  drawStandardErrors(chart, path);
  createLine(chart, {
    x: chart.x.domain(),
    y: [oneSeThreshold, oneSeThreshold],
    color: theme.muted,
    width: 1,
    dash: DASH_PATTERNS[4],
    name: "one-se-threshold",
  });
  createLine(chart, { x: nLeaves, y: trainErrors, color: theme.training, name: "training" });
  createLine(chart, { x: nLeaves, y: cvErrors, color: theme.heldOut, name: "cv" });
  createLineLabels(chart, lineLabels);
  const cursor = createVerticalRule(chart, { name: "cursor" });
  const trainMarker = createMarker(chart, { color: theme.training });
  const cvMarker = createMarker(chart, { color: theme.heldOut });
  drawChoiceLabels(chart, path);
  drawChoiceMarkers(chart, path);
  addSubtreeSelection(chart, view);
  return (/** @type {number} */ index) => {
    cursor.moveTo(nLeaves[index]);
    trainMarker.moveTo(nLeaves[index], trainErrors[index]);
    cvMarker.moveTo(nLeaves[index], cvErrors[index] <= path.errorCeiling ? cvErrors[index] : NaN);
  };
}

/** @param {Container} container @param {PruningView} view @param {number} height */
export function createErrorTab(container, view, height) {
  const { data, selectedIndex, hoveredNode, zoomPath } = view;
  const [left, right] = createPanels(container, [
    { title: "Training and cross-validated (CV) error", weight: 5, minWidth: 340 },
    { title: "The pruned tree", weight: 6 },
  ]);
  const getChart = createDynamicRegion(left, (region, /** @type {Path} */ path) =>
    createErrorChart(region, view, path, height + LINE_HEIGHT),
  );
  const interval = appendHtml(right.element, "div", { class: "tw-pruning-alpha-interval" });
  const diagram = createTreeDiagram(right, data.tree, {
    hoveredNode,
    zoomPath,
    showPruned: true,
    height,
  });
  return () => {
    const index = selectedIndex.get();
    getChart(view.getPath())(index);
    interval.textContent = data.path.alphaIntervals[index];
    diagram.update(data.path.steps[index]);
    return formatErrorStatus(view.getPath(), index);
  };
}
