// The "left_out" tab: each tree's fraction of out-of-bag rows, and its histogram of bag counts.

/** @import { Container } from "../../types.js" */
/** @import { State } from "./state.js" */
import { computeDomain } from "../../charts/axes.js";
import { createCanvasLayer } from "../../charts/canvas.js";
import { createChart } from "../../charts/chart.js";
import { appendSvg, setAttributes } from "../../charts/dom.js";
import { formatCount, formatPercent } from "../../charts/format.js";
import { createPanels } from "../../charts/layout.js";
import {
  createLine,
  createLineLabels,
  DASH_PATTERNS,
  measureLabelMargin,
} from "../../charts/lines.js";
import { addTooltip } from "../../charts/pointer.js";
import { appendLabel, LINE_HEIGHT } from "../../charts/text.js";
import { describeBagCount } from "./format.js";
import { computeRunningMean } from "./running-mean.js";
import { createTreeCountChart } from "./tree-count-chart.js";

const HEIGHT = 320;
const MEAN_LABEL = "Mean so far";
const EXPECTED_LABEL = "(1 − 1/n)ⁿ";

/** @param {Container} container @param {State} state @param {Float64Array} runningMean */
function createOobFractionChart(container, { data, nTrees }, runningMean) {
  const { theme } = container;
  const { oobFractions, expectedOobFraction: expected } = data;
  const [low, high] = computeDomain([oobFractions, [expected]], 0);
  const domain = [Math.max(0, low - 0.04), Math.min(1, high + 0.04)];
  const { chart, treeCounts, updateCursor } = createTreeCountChart(container, nTrees, {
    description: "The share of rows that each tree left out",
    y: { label: "Rows left out", domain, format: (fraction) => formatPercent(fraction) },
    height: HEIGHT,
    right: measureLabelMargin([MEAN_LABEL, EXPECTED_LABEL], container.width),
    describeTree: (index) => [
      `Tree ${index + 1} left out ${formatPercent(oobFractions[index], 1)}`,
      `${MEAN_LABEL}: ${formatPercent(runningMean[index], 1)}`,
    ],
  });
  createCanvasLayer(chart).drawPoints({ x: treeCounts, y: oobFractions });
  createLine(chart, {
    x: [0, treeCounts.length],
    y: [expected, expected],
    color: theme.foreground,
    width: 1.25,
    dash: DASH_PATTERNS[1],
  });
  const color = theme.heldOut;
  createLine(chart, { x: treeCounts, y: runningMean, color, width: 2.75, name: "mean" });
  createLineLabels(chart, [
    { text: MEAN_LABEL, y: runningMean[runningMean.length - 1], color },
    { text: EXPECTED_LABEL, y: expected, color: theme.foreground },
  ]);
  return updateCursor;
}

/** @param {Container} container @param {State} state */
function createBagCountHistogram(container, { data, nTrees }) {
  const { theme } = container;
  const histograms = data.bagCountHistograms;
  const lastBin = histograms[0].length - 1;
  const levels = Array.from(histograms[0], (_, bin) => (bin < lastBin ? `${bin}` : `${bin}+`));
  const chart = createChart(container, {
    description: "How often the latest tree drew each row",
    x: { label: "Times drawn", levels },
    y: {
      label: "Rows",
      domain: [0, computeDomain(histograms, 0)[1]],
      format: (fraction) => formatPercent(fraction),
    },
    height: HEIGHT,
    top: LINE_HEIGHT,
  });
  const width = 0.7 * (chart.x(1) - chart.x(0));
  const bars = levels.map((_, bin) =>
    appendSvg(chart.plot, "rect", {
      x: chart.x(bin) - width / 2,
      width,
      fill: bin ? theme.mixWithBackground(theme.data, 0.45) : theme.heldOut,
      "data-name": "bar",
    }),
  );
  const labelGroup = appendSvg(chart.foreground, "g");
  const getFractions = () => histograms[nTrees.get() - 1];
  addTooltip(chart, (px) => {
    const bin = Math.round(chart.x.invert(px));
    if (!(bin in levels)) return null;
    const rowCount = formatCount(Math.round(getFractions()[bin] * data.nRows), "row");
    const suffix = bin < lastBin ? "" : " or more";
    return [`Tree ${nTrees.get()}`, `${rowCount} ${describeBagCount(bin)}${suffix}`];
  });
  return () => {
    labelGroup.replaceChildren();
    getFractions().forEach((fraction, bin) => {
      const y = chart.y(fraction);
      setAttributes(bars[bin], { y, height: chart.bottom - y });
      appendLabel(labelGroup, formatPercent(fraction), {
        x: chart.x(bin),
        y: y - LINE_HEIGHT / 2,
        anchor: "middle",
        halo: true,
      });
    });
  };
}

/** @param {Container} container @param {State} state */
export function createLeftOutTab(container, state) {
  const { data, nTrees } = state;
  const [left, right] = createPanels(container, [
    { title: "Each tree's share", weight: 3 },
    { title: "The latest tree's bag", weight: 2, minWidth: 260 },
  ]);
  const runningMean = computeRunningMean(data.oobFractions);
  const updateFractions = createOobFractionChart(left, state, runningMean);
  const updateHistogram = createBagCountHistogram(right, state);
  return () => {
    updateFractions();
    updateHistogram();
    const count = nTrees.get();
    const units = data.nGroups
      ? formatCount(data.nGroups, "group")
      : formatCount(data.nRows, "row");
    return (
      `${formatCount(count, "tree")} left out ${formatPercent(runningMean[count - 1], 1)} of the rows` +
      `${count > 1 ? " on average" : ""}. ` +
      `A plain bootstrap of ${units} leaves out ${formatPercent(data.expectedOobFraction, 1)}.`
    );
  };
}
