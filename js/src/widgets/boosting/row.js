// The "row" tab: one row's prediction as a running sum of trees.

/** @import { Container } from "../../types.js" */
/** @import { State } from "./state.js" */
import { pairs, range } from "d3-array";
import { computeDomain } from "../../charts/axes.js";
import { createControlRow, createSlider } from "../../charts/controls.js";
import { appendHtml } from "../../charts/dom.js";
import { createRangeFormatter, formatCount, formatNumber } from "../../charts/format.js";
import { createPanels } from "../../charts/layout.js";
import {
  createLine,
  createLineLabels,
  createMarker,
  DASH_PATTERNS,
  measureLabelMargin,
} from "../../charts/lines.js";
import { createFeatureRegion } from "./feature-region.js";
import { formatRound } from "./format.js";
import { createRoundChart } from "./round-chart.js";
import { createFitPanel } from "./scatter-panels.js";
import { NO_ROW } from "./state.js";

const N_LEADING_TERMS = 3;

/**
 * Return the terms of the selected row's score as pairs of value and caption. The first trees and
 * the last one have a term each, and those in between are combined.
 * @param {State} state @param {number} checkpoint
 */
function formatSumTerms(state, checkpoint) {
  const { data, staged, formatFit } = state;
  const [output, row] = [state.getOutput(), state.getSelectedRow()];
  const getScore = (/** @type {number} */ index) => staged.scores[index][output][row];
  const formatScore = data.scale ? createRangeFormatter(0, 1) : formatFit;
  const boundaries = range(checkpoint + 1).filter(
    (index) => index <= N_LEADING_TERMS || index >= checkpoint - 1,
  );
  const terms = [[formatScore(getScore(0)), "start"]];
  for (const [start, end] of pairs(boundaries)) {
    const [first, last] = [staged.checkpoints[start] + 1, staged.checkpoints[end]].map(formatRound);
    const increment = getScore(end) - getScore(start);
    terms.push([
      `${increment < 0 ? "−" : "+"} ${formatNumber(Math.abs(increment))}`,
      first === last ? `tree ${last}` : `trees ${first} to ${last}`,
    ]);
  }
  terms.push([`= ${formatScore(getScore(checkpoint))}`, state.scoreName]);
  if (data.scale) {
    const fit = formatFit(staged.predictRow(checkpoint, output, row));
    terms.push([`→ ${fit}`, data.scale === "log" ? "fit" : "probability"]);
  }
  return terms;
}

/** Create the chart of the selected row's fit by round. @param {Container} container @param {State} state */
function createHistoryChart(container, state) {
  const { theme } = container;
  const { data, staged, formatFit, getSelectedRow, getOutput } = state;
  const { checkpoints } = staged;
  const observed = state.getObserved();
  const { chart, updateCursor } = createRoundChart(container, state, {
    description: "The followed row's fit in each round",
    y: {
      label: data.fitLabels[getOutput()],
      domain: computeDomain([state.domains.fit, computeDomain([observed])], 0),
    },
    right: measureLabelMargin(["Observed"], container.width),
    describeRound(round) {
      const checkpoint = staged.findCheckpoint(round);
      const actualRound = checkpoints[checkpoint];
      const suffix = actualRound === round ? "" : ` (round ${formatRound(actualRound)})`;
      const fit = staged.predictRow(checkpoint, getOutput(), getSelectedRow());
      return [`Fit ${formatFit(fit)}${suffix}`];
    },
  });
  const observedLine = createLine(chart, {
    color: theme.data,
    dash: DASH_PATTERNS[1],
    width: 1.75,
    name: "observed",
  });
  const fullLine = createLine(chart, { color: theme.fit, opacity: 0.3, step: true, name: "row" });
  const elapsedLine = createLine(chart, {
    color: theme.fit,
    width: 2.75,
    step: true,
    name: "row-so-far",
  });
  const marker = createMarker(chart, { color: theme.fit });
  const labels = createLineLabels(chart);
  let drawnRow = NO_ROW;
  let fits = new Float64Array();
  return (/** @type {number} */ checkpoint) => {
    if (getSelectedRow() !== drawnRow) {
      drawnRow = getSelectedRow();
      fits = checkpoints.map((_, index) => staged.predictRow(index, getOutput(), drawnRow));
      const y = observed[drawnRow];
      observedLine.update(chart.x.domain(), [y, y]);
      fullLine.update(checkpoints, fits);
      labels.update([
        { text: "Observed", y, color: theme.data },
        { text: "Fit", y: fits[fits.length - 1], color: theme.fit },
      ]);
    }
    elapsedLine.update(checkpoints, fits.subarray(0, checkpoint + 1));
    marker.moveTo(checkpoints[checkpoint], fits[checkpoint]);
    updateCursor();
  };
}

/** @param {State} state @param {number} round @param {number} fit */
function describeSelectedRow(
  { data, getSelectedRow, getRowLabel, formatFit, getOutput },
  round,
  fit,
) {
  const { y, nTraining, classes } = data.rows;
  const row = getSelectedRow();
  const subset = row < nTraining ? "a training row" : "a validation row";
  const outcome = classes
    ? `is in class ${classes[y[row]]}`
    : `has the outcome ${formatFit(y[row])}`;
  const fitName = classes ? data.fitLabels[getOutput()] : "its fit";
  return `Row ${getRowLabel(row)}, ${subset}, ${outcome}. After ${formatCount(round, "round")}, ${fitName} is ${formatFit(fit)}.`;
}

/** Create a slider over the sampled rows in the order of X. @param {Container} container @param {State} state */
function createRowSlider(container, state) {
  const { indices } = state.data.rows;
  const sortedRows = range(indices.length).sort((a, b) => indices[a] - indices[b]);
  const getRank = () => sortedRows.indexOf(state.getSelectedRow());
  createSlider(container, {
    label: "Row",
    max: sortedRows.length - 1,
    format: (rank) => state.getRowLabel(sortedRows[rank]),
    value: {
      get: getRank,
      set: (rank) => state.selectRow(sortedRows[rank]),
      // Any binding's listeners run on every update of the widget.
      subscribe: (listener) => state.round.subscribe(() => listener(getRank())),
    },
  });
}

/** @param {Container} container @param {State} state */
export function createRowTab(container, state) {
  const controls = createControlRow(container);
  createRowSlider(controls, state);
  appendHtml(controls.element, "span", { class: "tw-boosting-hint" }, "Or click a dot.");
  const sumElement = appendHtml(container.element, "div", { class: "tw-boosting-sum" });

  const [left, right] = createPanels(container, [
    {},
    { title: "The row's fit as trees are added" },
  ]);
  const updateFit = createFitPanel(left, state);
  const updateHistory = createFeatureRegion(right, state, (region) =>
    createHistoryChart(region, state),
  );
  return () => {
    const { checkpoint, round, fit } = state.computeRoundValues();
    const row = state.getSelectedRow();
    updateFit({ round, fit }, { highlightedRow: row });
    updateHistory(checkpoint);
    sumElement.replaceChildren();
    for (const [value, caption] of formatSumTerms(state, checkpoint)) {
      const termElement = appendHtml(sumElement, "span");
      appendHtml(termElement, "strong", {}, value);
      appendHtml(termElement, "span", {}, caption);
    }
    return describeSelectedRow(state, round, fit[row]);
  };
}
