// The "leaves" tab: each leaf's training mean, and its held-out mean and standard error, as a
// chart and as the table of a regression on leaf dummies.

/** @import { Container } from "../../types.js" */
/** @import { TreeData } from "../../charts/tree-model.js" */
/** @import { PartitionView } from "./data.js" */
import { least } from "d3-array";
import { computeDomain } from "../../charts/axes.js";
import { createCanvasLayer } from "../../charts/canvas.js";
import { createChart, getChartHeight } from "../../charts/chart.js";
import { appendHtml } from "../../charts/dom.js";
import {
  createRangeFormatter,
  formatCount,
  formatInteger,
  formatNumber,
} from "../../charts/format.js";
import { createNote, createPanels, createScroller } from "../../charts/layout.js";
import { createLegend } from "../../charts/legend.js";
import { createVerticalRule } from "../../charts/lines.js";
import { addTooltip } from "../../charts/pointer.js";
import { createTreeModel, NO_NODE } from "../../charts/tree-model.js";
import { formatHeldOutNote, formatHeldOutTitle, formatTreeSize } from "./captions.js";

const MAX_TABLE_ROWS = 60;
const TABLE_TITLE = "Regression on leaf dummies";
const TABLE_COLUMNS = ["Leaf", "Training", "Held out", "SE", "n"];

/** @param {TreeData} tree */
function formatMeanLabel({ outcome, classes }) {
  if (!classes) return `Mean of ${outcome}`;
  if (classes.length === 2) return `Share with ${outcome} = ${classes[1]}`;
  return "Share in the leaf's own class";
}

/** Add an empty table, and return its body. @param {Container} container @param {number} maxHeight */
function createLeafTable(container, maxHeight) {
  const scroller = createScroller(container, TABLE_TITLE);
  scroller.style.maxHeight = `${maxHeight}px`;
  const table = appendHtml(scroller, "table", { class: "tw-partition-table" });
  const header = appendHtml(appendHtml(table, "thead"), "tr");
  for (const column of TABLE_COLUMNS) appendHtml(header, "th", {}, column);
  return appendHtml(table, "tbody");
}

/** @param {Container} container @param {PartitionView} view */
export function createLeavesTab(container, view) {
  const { heldOut } = view.data;
  if (typeof heldOut === "string") return () => heldOut;
  const { theme } = container;
  const tree = heldOut.tree ?? view.data.tree;
  const { trainMeans, validationMeans, standardErrors, validationRowCounts } = heldOut;
  const treeModel = createTreeModel(tree, theme);
  const nSplits = view.bindTrait("n_splits");
  const hoveredLeaf = view.bindState("hoveredLeaf", NO_NODE);
  const [left, right] = createPanels(container, [
    { title: formatHeldOutTitle(view.data, heldOut), weight: 4 },
    { title: TABLE_TITLE, weight: 5, minWidth: 400 },
  ]);
  const formatMean = tree.classes ? createRangeFormatter(0, 0.1) : treeModel.formatOutcome;
  /** A share's interval ends at 0 and 1. @param {number} limit */
  const clampLimit = (limit) => (tree.classes ? Math.min(1, Math.max(0, limit)) : limit);
  const intervalLimits = [-2, 2].map((factor) =>
    validationMeans.map((mean, node) => clampLimit(mean + factor * standardErrors[node])),
  );
  // The domain covers every interval at every step, so that the axis is fixed and clips none.
  const domain = computeDomain([trainMeans, validationMeans, ...intervalLimits]);
  const height = getChartHeight(left.width) + 40;
  const chart = createChart(left, {
    description: "Each leaf's mean on the training rows and on held-out rows",
    x: { label: "Leaves, from the lowest training mean", domain: [0, 1], ticks: [] },
    y: { label: formatMeanLabel(tree), domain },
    height,
  });
  const layer = createCanvasLayer(chart);
  const cursor = createVerticalRule(chart, { width: 1.5 });
  createLegend(left, [
    { text: "Training", color: theme.training, shape: "square" },
    { text: "Held out, ± 2 SE", color: theme.heldOut, shape: "circle" },
  ]);
  const tableBody = createLeafTable(right, height + 20);
  createNote(
    container,
    `${formatHeldOutNote(heldOut)} Those had no say in the splits, so their standard errors ` +
      (heldOut.validationGroupCounts
        ? "are honest; n counts them. The SE is clustered, and needs two groups that differ."
        : "are honest; n counts them. Rows that do not vary give no SE."),
  );

  let drawnStep = NaN;
  /** The leaves at `drawnStep`, by increasing training mean. @type {number[]} */
  let leaves = [];
  /** @param {number} rank an index in `leaves` */
  const getLeafX = (rank) => (rank + 0.5) / leaves.length;
  /** @param {number} leaf */
  const formatCells = (leaf) => [
    formatMean(trainMeans[leaf]),
    validationRowCounts[leaf] ? formatMean(validationMeans[leaf]) : "–",
    Number.isNaN(standardErrors[leaf]) ? "–" : formatNumber(standardErrors[leaf], 2),
    formatInteger(validationRowCounts[leaf]),
  ];
  /** Return the rule, and the predicted class if there are more than two. @param {number} leaf */
  const formatLeafLabel = (leaf) =>
    treeModel.formatRule(leaf) +
    ((tree.classes?.length ?? 0) > 2 ? ` → ${treeModel.formatPrediction(leaf)}` : "");

  function drawChart() {
    // The held-out mean is drawn right of a leaf's centre, and the training mean left of it.
    const offset = Math.min(0.012, 0.17 / leaves.length);
    const heldOutX = leaves.map((_, rank) => getLeafX(rank) + offset);
    const radius = Math.max(1.5, Math.min(5, 100 / leaves.length));
    const { context } = layer;
    layer.clear();
    Object.assign(context, { strokeStyle: theme.heldOut, lineWidth: radius / 2.5 });
    context.beginPath();
    for (const [rank, leaf] of leaves.entries()) {
      if (Number.isNaN(standardErrors[leaf])) continue;
      const pixelX = chart.x(heldOutX[rank]);
      context.moveTo(pixelX, chart.y(intervalLimits[0][leaf]));
      context.lineTo(pixelX, chart.y(intervalLimits[1][leaf]));
    }
    context.stroke();
    layer.drawPoints({
      x: heldOutX,
      y: leaves.map((leaf) => validationMeans[leaf]),
      color: theme.heldOut,
      radius,
      alpha: 1,
    });
    layer.drawPoints({
      x: heldOutX.map((x) => x - 2 * offset),
      y: leaves.map((leaf) => trainMeans[leaf]),
      color: theme.training,
      shape: "square",
      radius,
      alpha: 1,
    });
  }

  function drawTable() {
    const leavesBySize = leaves.toSorted((a, b) => tree.rowCounts[b] - tree.rowCounts[a]);
    const largestLeaves = new Set(leavesBySize.slice(0, MAX_TABLE_ROWS));
    tableBody.replaceChildren();
    for (const leaf of leaves) {
      if (!largestLeaves.has(leaf)) continue;
      const row = appendHtml(tableBody, "tr", { "data-node": leaf });
      appendHtml(row, "th", { scope: "row" }, formatLeafLabel(leaf));
      for (const text of formatCells(leaf)) appendHtml(row, "td", {}, text);
      row.addEventListener("pointerenter", () => hoveredLeaf.set(leaf));
    }
    const nOmitted = leaves.length - largestLeaves.size;
    if (!nOmitted) return;
    const text = `and ${formatCount(nOmitted, "smaller leaf", "smaller leaves")}`;
    appendHtml(appendHtml(tableBody, "tr"), "th", { colspan: TABLE_COLUMNS.length }, text);
  }

  /** Highlight the nearest leaf, and return the lines of its tooltip. @param {number} pixelX */
  function hoverNearestLeaf(pixelX) {
    const nearestRank = least(leaves.keys(), (rank) => Math.abs(chart.x(getLeafX(rank)) - pixelX));
    const leaf = leaves[nearestRank ?? 0];
    const [trainMean, validationMean, standardError] = formatCells(leaf);
    const rowCount = formatCount(validationRowCounts[leaf], "row");
    hoveredLeaf.set(leaf);
    return [
      formatLeafLabel(leaf),
      `Training: ${trainMean}`,
      `Held out: ${validationMean} (SE ${standardError}, ${rowCount})`,
    ];
  }
  const clearHover = () => hoveredLeaf.set(NO_NODE);
  tableBody.addEventListener("pointerleave", clearHover);
  addTooltip(chart, hoverNearestLeaf, clearHover);

  return () => {
    const step = Math.min(nSplits.get(), heldOut.splitOrder.length);
    if (step !== drawnStep) {
      drawnStep = step;
      leaves = treeModel.getLeaves(step).sort((a, b) => trainMeans[a] - trainMeans[b]);
      drawChart();
      drawTable();
    }
    const hoveredRank = leaves.indexOf(hoveredLeaf.get());
    cursor.moveTo(hoveredRank < 0 ? NaN : getLeafX(hoveredRank));
    for (const row of tableBody.rows) {
      row.toggleAttribute("data-highlighted", row.dataset.node === `${hoveredLeaf.get()}`);
    }
    const dummyCount = formatCount(step + 1, "leaf dummy", "leaf dummies");
    return (
      `${formatTreeSize(step)}: the tree is a regression on ${dummyCount}, ` +
      "and each coefficient is a leaf's mean."
    );
  };
}
