// The "error" tab: the error curves, the coverage, and the grid of bootstrap samples.

/** @import { Container } from "../../types.js" */
/** @import { Chart } from "../../charts/chart.js" */
/** @import { Loss, Payload } from "./payload.js" */
/** @import { State } from "./state.js" */
import { formatCount, formatPercent } from "../../charts/format.js";
import { createDynamicRegion, createPanels } from "../../charts/layout.js";
import { createLine, createMarker } from "../../charts/lines.js";
import { createBootstrapGrid, getGridRowCount } from "./bootstrap-grid.js";
import { createErrorChart } from "./error-chart.js";
import { describeCoverage, formatError } from "./format.js";
import { createTreeCountChart } from "./tree-count-chart.js";

/**
 * Create the chart of coverage by number of trees, with its x-axis aligned to `errorChart`.
 * @param {Container} container @param {State} state @param {Chart} errorChart
 */
function createCoverageChart(container, { data, nTrees }, errorChart) {
  const { coverage } = data;
  const { chart, treeCounts, updateCursor } = createTreeCountChart(container, nTrees, {
    description: "The share of rows that have a vote, against the number of trees",
    y: {
      label: data.isWeighted ? "Weight covered" : "Rows with a vote",
      domain: [0, 1],
      ticks: [0, 1],
      format: (fraction) => formatPercent(fraction),
    },
    height: 116,
    left: errorChart.left,
    right: errorChart.width - errorChart.right,
    describeTree: (index) => [formatCount(index + 1, "tree"), describeCoverage(data, index)],
  });
  const color = container.theme.data;
  createLine(chart, { x: treeCounts, y: coverage, color, name: "coverage" });
  const marker = createMarker(chart, { color, radius: 4.5 });
  return () => {
    updateCursor();
    marker.moveTo(nTrees.get(), coverage[nTrees.get() - 1]);
  };
}

/** @param {Payload} data @param {Loss} loss @param {number} nTrees */
function describeErrors(data, loss, nTrees) {
  const index = nTrees - 1;
  const [model, ...others] = loss.forests;
  const modelText = others.length ? ` with ${model.label.toLowerCase()}` : "";
  let comparison = "";
  if (model.testError) {
    comparison = `, against ${formatError(loss, model.testError[index])} on the ${data.testLabel} rows`;
  } else if (others.length === 1) {
    const [{ error, label }] = others;
    comparison = `, against ${formatError(loss, error[index])} with ${label.toLowerCase()}`;
  }
  return (
    `${formatCount(nTrees, "tree")}: out-of-bag ${loss.errorName} ${formatError(loss, model.error[index])}` +
    `${modelText}${comparison}. ${describeCoverage(data, index)}.`
  );
}

/** @param {Container} container @param {State} state */
export function createErrorTab(container, state) {
  const { data, nTrees } = state;
  const gridTitle = `The bags, for ${getGridRowCount(data)} of ${formatCount(data.nRows, "row")}`;
  const [left, right] = createPanels(container, [
    { title: "Out-of-bag error", weight: 3, minWidth: 380 },
    { title: gridTitle, weight: 2, minWidth: 260 },
  ]);
  const getCharts = createDynamicRegion(left, (region, /** @type {Loss} */ loss) => {
    const errors = createErrorChart(region, state, loss, { height: 270, xLabel: "" });
    return [errors.update, createCoverageChart(region, state, errors.chart)];
  });
  const updateGrid = createBootstrapGrid(right, state, (row) => {
    state.selectedRow.set(row);
    state.viewKey.set("row");
  });
  return () => {
    for (const updateChart of getCharts(state.getLoss())) updateChart();
    updateGrid();
    return describeErrors(data, state.getLoss(), nTrees.get());
  };
}
