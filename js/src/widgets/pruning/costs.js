// The "costs" tab: each subtree's penalised cost as a line in alpha, and the size of the subtree
// whose line is lowest.

/** @import { Container } from "../../types.js" */
/** @import { Chart } from "../../charts/chart.js" */
/** @import { Data, PruningView, Subtrees } from "./data.js" */
import { range } from "d3-array";
import { createCanvasLayer } from "../../charts/canvas.js";
import { createChart } from "../../charts/chart.js";
import { createCheckbox, createControlRow } from "../../charts/controls.js";
import { appendSvg } from "../../charts/dom.js";
import { formatInteger, formatNumber } from "../../charts/format.js";
import { createDynamicRegion, createPanels } from "../../charts/layout.js";
import { createLine, createLineLabels, measureLabelMargin } from "../../charts/lines.js";
import { addDragHandler, addTooltip } from "../../charts/pointer.js";
import { appendLabel, LINE_HEIGHT, measureText } from "../../charts/text.js";
import { formatLeafCount } from "./captions.js";

const ENVELOPE_LABEL = "Lowest cost";

/** @param {Subtrees} path @param {number} index @param {number} alpha */
const getPenalisedCost = ({ costs, nLeaves }, index, alpha) =>
  costs[index] + alpha * nLeaves[index];

/** Return the index of the subtree of lowest cost at `alpha`. @param {Subtrees} path @param {number} alpha */
function findOptimalIndex({ alphas }, alpha) {
  const index = alphas.findIndex((minAlpha) => minAlpha <= alpha);
  return index < 0 ? alphas.length - 1 : index;
}

/** @param {Chart} chart @param {Subtrees} path */
function addAlphaTooltip(chart, path) {
  addTooltip(chart, (pixelX) => {
    const alpha = Math.max(path.alphas[path.alphas.length - 1], chart.x.invert(pixelX));
    const index = findOptimalIndex(path, alpha);
    const nLeaves = path.nLeaves[index];
    const total = formatNumber(getPenalisedCost(path, index, alpha));
    return [
      `At alpha ${formatNumber(alpha)}, ${formatLeafCount(nLeaves)}`,
      `${formatNumber(path.costs[index])} + ${formatNumber(alpha)} × ${nLeaves} = ${total}`,
    ];
  });
}

/** Make a drag select the subtree that is optimal there. @param {Chart} chart @param {PruningView} view */
function addAlphaSelection(chart, { data, selectedIndex }) {
  addDragHandler(chart, (pixelX) => {
    selectedIndex.set(findOptimalIndex(data.path, chart.x.invert(pixelX)));
  });
}

/**
 * Add a chart of the cost lines and their lower envelope, for alpha from 0 to `maxAlpha`.
 * @param {Container} container @param {Data} data @param {number} maxAlpha @param {number} height
 */
function createCostChart(container, { path, costName }, maxAlpha, height) {
  const { theme } = container;
  const lastIndex = path.steps.length - 1;
  const firstIndex = findOptimalIndex(path, maxAlpha);
  const minCost = path.costs[lastIndex];
  const maxEnvelopeCost = getPenalisedCost(path, firstIndex, maxAlpha);
  const chart = createChart(container, {
    description: "Each subtree's cost as a line in alpha, and the lowest of them",
    x: { label: "alpha", domain: [0, maxAlpha] },
    y: {
      label: `${costName} + alpha × leaves`,
      domain: [minCost, minCost + 1.35 * (maxEnvelopeCost - minCost)],
    },
    height,
    top: LINE_HEIGHT,
    right: measureLabelMargin([ENVELOPE_LABEL], container.width),
  });
  const maxCost = chart.y.domain()[1];

  /**
   * Return a line's ends, clipped to the chart so that a steep line has no huge coordinates.
   * @param {number} index
   */
  function getClippedLine(index) {
    const alphaAtMaxCost = (maxCost - path.costs[index]) / path.nLeaves[index];
    const endAlpha = Math.max(0, Math.min(maxAlpha, alphaAtMaxCost));
    return { x: [0, endAlpha], y: [path.costs[index], getPenalisedCost(path, index, endAlpha)] };
  }

  const layer = createCanvasLayer(chart);
  for (const index of range(lastIndex + 1)) {
    const { x, y } = getClippedLine(index);
    // Lines of nearly equal slope are fainter, or together they would fill an area.
    const relativeSlopeGap = index ? path.nLeaves[index] / path.nLeaves[index - 1] - 1 : 1;
    layer.drawCurves({ x, ys: [y], alpha: Math.min(0.6, 0.03 + 3 * relativeSlopeGap) });
  }
  const optimalSegment = createLine(chart, {
    color: theme.chosen,
    width: 11,
    opacity: 0.5,
    name: "optimal-segment",
  });
  const vertices = range(lastIndex, firstIndex - 1, -1);
  const vertexCosts = vertices.map((index) => getPenalisedCost(path, index, path.alphas[index]));
  createLine(chart, {
    x: [...vertices.map((index) => path.alphas[index]), maxAlpha],
    y: [...vertexCosts, maxEnvelopeCost],
    color: theme.foreground,
    name: "envelope",
  });
  const selectedLine = createLine(chart, { color: theme.chosen, name: "cost" });
  createLineLabels(chart, [{ text: ENVELOPE_LABEL, y: maxEnvelopeCost, color: theme.foreground }]);
  const selectedLabel = appendSvg(chart.foreground, "g");
  addAlphaTooltip(chart, path);
  return {
    chart,
    /** Highlight a subtree's line, and where it is the lowest. @param {number} index */
    update(index) {
      const { x, y } = getClippedLine(index);
      selectedLine.update(x, y);
      const text = formatLeafCount(path.nLeaves[index]);
      selectedLabel.replaceChildren();
      appendLabel(selectedLabel, text, {
        x: Math.max(chart.x(x[1]), chart.left + measureText(text, true)),
        y: chart.y(y[1]) - LINE_HEIGHT / 2 - 1,
        anchor: "end",
        bold: true,
        halo: true,
      });
      const interval = [path.alphas[index], Math.min(maxAlpha, path.maxAlphas[index])];
      const costs = interval.map((alpha) => getPenalisedCost(path, index, alpha));
      optimalSegment.update(interval, costs);
    },
  };
}

/**
 * Add a chart of the optimal size against alpha, and return a function that highlights a subtree.
 * @param {Container} container @param {PruningView} view @param {number} height
 */
function createOptimalSizeChart(container, view, height) {
  const { path } = view.data;
  const { theme } = container;
  const positiveAlphas = path.alphas.filter((alpha) => alpha > 0);
  const [low, high] = positiveAlphas.length
    ? [positiveAlphas[positiveAlphas.length - 1] / 2, 2 * positiveAlphas[0]]
    : [0.1, 1];
  const maxLeaves = path.nLeaves[path.nLeaves.length - 1];
  const chart = createChart(container, {
    description: "The number of leaves of the best subtree against alpha",
    x: { label: "alpha (log scale)", domain: [low, high], log: true },
    y: { label: "Leaves (log scale)", domain: [0.9, 1.1 * maxLeaves], log: true, integer: true },
    height,
    top: LINE_HEIGHT,
  });
  /** @param {number} alpha */
  const clampAlpha = (alpha) => Math.min(high, Math.max(low, alpha));
  const optimalSegment = createLine(chart, { color: theme.chosen, width: 11, opacity: 0.7 });
  createLine(chart, {
    x: [high, ...path.alphas.map(clampAlpha)],
    y: [...path.nLeaves, maxLeaves],
    color: theme.foreground,
    width: 1.75,
    step: true,
  });
  addAlphaTooltip(chart, path);
  addAlphaSelection(chart, view);
  return (/** @type {number} */ index) => {
    const interval = [path.alphas[index], path.maxAlphas[index]].map(clampAlpha);
    optimalSegment.update(interval, [path.nLeaves[index], path.nLeaves[index]]);
  };
}

/** @param {Container} container @param {PruningView} view @param {number} height */
export function createCostsTab(container, view, height) {
  const { path } = view.data;
  const isZoomed = view.bindTrait("zoom_costs");
  const [left, right] = createPanels(container, [
    { title: "Each subtree's cost is a line", weight: 3 },
    { title: "The winner shrinks as alpha grows", weight: 2, minWidth: 260 },
  ]);
  const getCostChart = createDynamicRegion(left, (region, /** @type {number} */ maxAlpha) => {
    const costChart = createCostChart(region, view.data, maxAlpha, height);
    // A zoomed chart is rescaled for each subtree, so it would move under the pointer in a drag.
    if (!isZoomed.get()) addAlphaSelection(costChart.chart, view);
    return costChart;
  });
  createCheckbox(createControlRow(left), { label: "Zoom in on this tree", value: isZoomed });
  const updateSizeChart = createOptimalSizeChart(right, view, height);
  const fullMaxAlpha = 1.2 * path.alphas[0] || 1;
  return () => {
    const index = view.selectedIndex.get();
    const zoomedMaxAlpha = Math.min(fullMaxAlpha, 2 * path.maxAlphas[index]);
    getCostChart(isZoomed.get() ? zoomedMaxAlpha : fullMaxAlpha).update(index);
    updateSizeChart(index);
    const nLeaves = path.nLeaves[index];
    return (
      `${formatLeafCount(nLeaves)}: cost ${formatNumber(path.costs[index])} + ` +
      `${formatInteger(nLeaves)} × alpha, the lowest of all for ${path.alphaIntervals[index]}.`
    );
  };
}
