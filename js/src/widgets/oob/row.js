// The "row" tab: each tree's prediction for one row, and the running out-of-bag mean.

/** @import { Container } from "../../types.js" */
/** @import { Rows } from "./payload.js" */
/** @import { State } from "./state.js" */
import { max, range } from "d3-array";
import { computeDomain } from "../../charts/axes.js";
import { createCanvasLayer } from "../../charts/canvas.js";
import { createControlRow, createSlider } from "../../charts/controls.js";
import {
  createRangeFormatter,
  formatCount,
  formatInteger,
  formatPercent,
} from "../../charts/format.js";
import { createLegend } from "../../charts/legend.js";
import {
  createLine,
  createLineLabels,
  createMarker,
  DASH_PATTERNS,
  measureLabelMargin,
} from "../../charts/lines.js";
import { measureText, truncateText } from "../../charts/text.js";
import { describeBagCount } from "./format.js";
import { computeRunningMean } from "./running-mean.js";
import { createTreeCountChart } from "./tree-count-chart.js";

const MEAN_LABEL = "Running mean";
const MAX_ROW_LABEL_WIDTH = 150;

/** Return one row's votes and their running out-of-bag mean. @param {Rows} rows @param {number} row */
function decodeRowVotes(rows, row) {
  const bagCounts = rows.bagCounts[row];
  const trees = range(bagCounts.length);
  const isOob = (/** @type {number} */ tree) => bagCounts[tree] === 0;
  const addOffset = (/** @type {number} */ vote) => vote + rows.voteOffset;
  return {
    row,
    oobTrees: trees.filter(isOob),
    inBagTrees: trees.filter((tree) => !isOob(tree)),
    votes: rows.votes[row].map(addOffset),
    runningMean: computeRunningMean(rows.votes[row], isOob).map(addOffset),
  };
}

/** @param {Container} container @param {State} state */
function createRowSlider(container, { rowNames, selectedRow }) {
  const labelWidth = max(rowNames, (label) => measureText(label, true)) ?? 0;
  createSlider(createControlRow(container), {
    label: "Row",
    value: selectedRow,
    valueWidth: Math.min(MAX_ROW_LABEL_WIDTH, labelWidth) + 16,
    format: (row) => truncateText(rowNames[row], MAX_ROW_LABEL_WIDTH, true),
  });
}

/** @param {Container} container @param {State} state */
export function createRowTab(container, state) {
  const { data, nTrees, selectedRow } = state;
  const { rows, classes } = data;
  const { theme } = container;
  createRowSlider(container, state);
  const voteRange = computeDomain(rows.votes, 0).map((vote) => vote + rows.voteOffset);
  const domain = classes ? [-0.04, 1.04] : computeDomain([voteRange, rows.y]);
  const formatVote = classes ? formatPercent : createRangeFormatter(domain[0], domain[1]);
  let rowVotes = decodeRowVotes(rows, selectedRow.get());

  /** @param {number} tree */
  function describeTree(tree) {
    const { row, votes, runningMean } = rowVotes;
    const [bagCount, mean] = [rows.bagCounts[row][tree], runningMean[tree]];
    const prediction = classes?.[rows.treeClasses?.[row][tree] ?? 0] ?? formatVote(votes[tree]);
    return [
      `Tree ${tree + 1} says ${prediction}`,
      `The row was ${describeBagCount(bagCount)}, so this ${bagCount ? "does not count" : "counts"}`,
      `${MEAN_LABEL}: ${Number.isNaN(mean) ? "no vote yet" : formatVote(mean)}`,
    ];
  }

  const { chart, treeCounts, updateCursor } = createTreeCountChart(container, nTrees, {
    description: "Each tree's prediction for one row, and the running mean of those that may vote",
    y: classes
      ? {
          label: "Share given to the row's true class",
          domain,
          format: (probability) => formatPercent(probability),
        }
      : { label: `Predicted ${data.targetName}`, domain },
    height: 340,
    right: measureLabelMargin([MEAN_LABEL], container.width),
    describeTree,
  });
  createLegend(container, [
    { text: "Left the row out: votes", color: theme.heldOut, shape: "circle" },
    {
      text: "Saw the row: may not vote",
      color: theme.mixWithBackground(theme.data, 0.6),
      shape: "cross",
    },
  ]);
  const pointLayer = createCanvasLayer(chart);
  const trueValueLine = createLine(chart, {
    color: theme.foreground,
    width: 1.25,
    dash: DASH_PATTERNS[1],
    name: "true-value",
  });
  const meanLine = createLine(chart, { color: theme.fit, width: 2.75, step: true, name: "mean" });
  const labels = createLineLabels(chart);
  const marker = createMarker(chart, { color: theme.fit, radius: 6 });

  function drawVotes() {
    const { row, votes, runningMean, oobTrees, inBagTrees } = rowVotes;
    const trueValue = classes ? NaN : rows.y[row];
    const points = { x: treeCounts, y: votes };
    pointLayer.clear();
    pointLayer.drawPoints({ ...points, rows: inBagTrees, shape: "cross", alpha: 0.5 });
    pointLayer.drawPoints({ ...points, rows: oobTrees, color: theme.heldOut });
    trueValueLine.update([0, treeCounts.length], [trueValue, trueValue]);
    meanLine.update(treeCounts, runningMean);
    labels.update([
      { text: MEAN_LABEL, y: runningMean[runningMean.length - 1], color: theme.fit },
      { text: "True value", y: trueValue, color: theme.foreground },
    ]);
  }
  drawVotes();

  function describeOobPrediction() {
    const { row, oobTrees, runningMean } = rowVotes;
    const count = nTrees.get();
    const nVotes = oobTrees.filter((tree) => tree < count).length;
    const prefix = `Row ${state.rowNames[row]} was left out by ${formatInteger(nVotes)} of ${formatCount(count, "tree")}`;
    if (!nVotes) return `${prefix}, so it has no out-of-bag prediction yet.`;
    const meanText = formatVote(runningMean[count - 1]);
    if (!classes || !rows.oobClasses) {
      return `${prefix}. The mean vote is ${meanText}, and the true value ${formatVote(rows.y[row])}.`;
    }
    const [oobClass, trueClass] = [rows.oobClasses[row][count - 1], rows.y[row]];
    const classText = `${data.targetName} = ${classes[oobClass]}`;
    return oobClass === trueClass
      ? `${prefix}. The vote goes to ${classText}, which is right, with ${meanText}.`
      : `${prefix}. The vote goes to ${classText}, which is wrong: the true class, ${classes[trueClass]}, gets ${meanText}.`;
  }

  return () => {
    if (rowVotes.row !== selectedRow.get()) {
      rowVotes = decodeRowVotes(rows, selectedRow.get());
      drawVotes();
    }
    updateCursor();
    marker.moveTo(nTrees.get(), rowVotes.runningMean[nTrees.get() - 1]);
    return describeOobPrediction();
  };
}
