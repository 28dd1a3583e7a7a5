// The entry point of VarianceFloor: two sliders and one chart.

/** @import { Container } from "../../types.js" */
/** @import { View } from "../../host/widget.js" */
import { bisectCenter, range } from "d3-array";
import { createChart } from "../../charts/chart.js";
import { createSlider } from "../../charts/controls.js";
import { appendSvg, setAttributes } from "../../charts/dom.js";
import { formatCount, formatNumber, formatPercent } from "../../charts/format.js";
import { createIndexBinding } from "../../charts/index-binding.js";
import { createNote } from "../../charts/layout.js";
import {
  createLine,
  createLineLabels,
  createMarker,
  createVerticalRule,
  DASH_PATTERNS,
  measureLabelMargin,
} from "../../charts/lines.js";
import { addTooltip } from "../../charts/pointer.js";
import { defineWidget } from "../../host/widget.js";

/**
 * Built by treewidgets/widgets/variance_floor/widget.py.
 * @typedef {object} Payload
 * @property {number} sigma2 the variance of one tree
 * @property {Float64Array} rhos the correlations that the slider can select
 * @property {Float64Array} floor for each of `rhos`, the variance that averaging does not reduce
 * @property {Float64Array[]} excess the variance above `floor`, by correlation and number of trees
 */

const MAX_WIDTH = 820;
const AVERAGE_LABEL = "Average";
const FLOOR_LABEL = "Floor, ρσ²";

/** @param {Container} container @param {Payload} data */
function createVarianceChart(container, { sigma2, floor, excess }) {
  const { theme } = container;
  const treeCounts = range(1, excess[0].length + 1);
  const chart = createChart(container, {
    description: "The variance of an average of trees against their number, above its floor",
    x: { label: "Trees, B", domain: [0, treeCounts.length], integer: true },
    y: { label: "Variance", domain: [0, 1.02 * sigma2] },
    height: 320,
    right: measureLabelMargin([AVERAGE_LABEL, FLOOR_LABEL], container.width),
  });
  const [floorArea, excessArea] = [theme.data, theme.fit].map((fill) =>
    appendSvg(chart.background, "path", { fill, opacity: 0.18 }),
  );
  const floorLine = createLine(chart, {
    color: theme.muted,
    width: 1.5,
    dash: DASH_PATTERNS[1],
    name: "floor",
  });
  const curve = createLine(chart, { color: theme.fit, width: 2.75, name: "variance" });
  const labels = createLineLabels(chart);
  const cursor = createVerticalRule(chart);
  const marker = createMarker(chart, { color: theme.fit, radius: 6, name: "current" });
  let drawnRhoIndex = 0;

  addTooltip(chart, (px) => {
    const index = bisectCenter(treeCounts, chart.x.invert(px));
    return [
      `${formatCount(treeCounts[index], "tree")}: variance ${formatNumber(floor[drawnRhoIndex] + excess[drawnRhoIndex][index])}`,
      `Floor: ${formatNumber(floor[drawnRhoIndex])}`,
      `Still to average away: ${formatNumber(excess[drawnRhoIndex][index])}`,
    ];
  });

  /** @param {number} rhoIndex @param {number} nTrees */
  return (rhoIndex, nTrees) => {
    drawnRhoIndex = rhoIndex;
    const variance = excess[rhoIndex].map((term) => floor[rhoIndex] + term);
    const [left, floorY] = [chart.x(1), chart.y(floor[rhoIndex])];
    curve.update(treeCounts, variance);
    floorLine.update([1, treeCounts.length], [floor[rhoIndex], floor[rhoIndex]]);
    setAttributes(floorArea, { d: `M${left},${floorY}H${chart.right}V${chart.bottom}H${left}Z` });
    setAttributes(excessArea, { d: `${curve.element.getAttribute("d")}V${floorY}H${left}Z` });
    labels.update([
      { text: AVERAGE_LABEL, y: variance[treeCounts.length - 1], color: theme.fit },
      { text: FLOOR_LABEL, y: floor[rhoIndex], color: theme.muted },
    ]);
    cursor.moveTo(nTrees);
    marker.moveTo(nTrees, variance[nTrees - 1]);
  };
}

/** @param {View<Payload>} view */
function buildWidget(view) {
  const { data, controls, content } = view;
  const nTrees = view.bindTrait("n_trees");
  const rhoIndex = createIndexBinding(view.bindTrait("rho"), data.rhos);
  createSlider(controls, { label: "Trees, B", value: nTrees });
  createSlider(controls, {
    label: "Correlation, ρ",
    value: rhoIndex,
    format: (index) => data.rhos[index].toLocaleString("en-US", { minimumFractionDigits: 2 }),
  });
  const update = createVarianceChart(
    { ...content, width: Math.min(MAX_WIDTH, content.width) },
    data,
  );
  createNote(
    content,
    `Variance = ρσ² + (1 − ρ)σ²/B, where one tree has σ² = ${formatNumber(data.sigma2)}.`,
  );
  return () => {
    const [floor, excess] = [
      data.floor[rhoIndex.get()],
      data.excess[rhoIndex.get()][nTrees.get() - 1],
    ];
    view.setStatusText(
      `${formatCount(nTrees.get(), "tree")}: variance ${formatNumber(floor + excess)}, or ` +
        `${formatPercent((floor + excess) / data.sigma2)} of one tree's. ` +
        `No number of trees goes below ${formatNumber(floor)}.`,
    );
    update(rhoIndex.get(), nTrees.get());
  };
}

export default defineWidget("Variance of an average of trees", buildWidget);
