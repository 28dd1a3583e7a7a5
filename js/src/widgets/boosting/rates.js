// The "rates" tab: training and validation error by round, for several learning rates.

/** @import { Container } from "../../types.js" */
/** @import { Curve } from "./payload.js" */
/** @import { State } from "./state.js" */
import { least } from "d3-array";
import { createButton, createControlRow } from "../../charts/controls.js";
import { appendHtml } from "../../charts/dom.js";
import { formatNumber } from "../../charts/format.js";
import { createNote, createPanels } from "../../charts/layout.js";
import {
  clampNearDomain,
  createLine,
  createLineLabels,
  createMarker,
  DASH_PATTERNS,
  measureLabelMargin,
} from "../../charts/lines.js";
import { formatRate, formatRound } from "./format.js";
import { createRoundChart, describeSeries } from "./round-chart.js";

const DEFAULT_RATES = [0.03, 0.1, 0.3, 1];

/** @param {Curve} curve */
const getMinValidationError = ({ validationError, bestRound }) =>
  validationError?.[bestRound ?? 0] ?? NaN;

/**
 * @param {Container} container @param {State} state
 * @param {"training" | "validation"} subset @param {[number, number]} domain
 */
function createRatePanel(container, state, subset, domain) {
  const { curves, loss, errorLabel } = state.data;
  const isValidation = subset === "validation";
  const series = curves.map((curve, index) => ({
    text: `Rate ${formatRate(curve.learningRate)}`,
    y: (isValidation ? curve.validationError : curve.trainingError) ?? new Float64Array(),
    bestRound: isValidation ? curve.bestRound : null,
    color: container.theme.getSequentialLineColor(
      1 - (0.7 * (curves.length - 1 - index)) / Math.max(1, curves.length - 1),
    ),
    // The model that the other tabs show has the solid line.
    dash:
      curve === state.curve ? undefined : DASH_PATTERNS[1 + (index % (DASH_PATTERNS.length - 1))],
  }));
  const labels = series.map(({ text }) => text);
  const { chart, updateCursor } = createRoundChart(container, state, {
    description: `The ${loss} on ${subset} rows, for each learning rate`,
    y: { label: errorLabel, domain },
    right: measureLabelMargin(labels, container.width),
    lastRound: Math.max(...series.map(({ y }) => y.length - 1)),
    describeRound: (round) => describeSeries(series, round),
  });
  for (const { text, y, bestRound, color, dash } of series) {
    createLine(chart, {
      x: y.map((_, round) => round),
      y: clampNearDomain(chart, y),
      color,
      dash,
      name: `${text}, ${subset}`,
    });
    if (bestRound !== null) {
      createMarker(chart, { color, radius: 5.5, name: text }).moveTo(bestRound, y[bestRound]);
    }
  }
  createLineLabels(
    chart,
    series.map(({ text, y, color }) => ({ text, color, y: y[y.length - 1] })),
  );
  return updateCursor;
}

/** @param {Container} container @param {Curve[]} curves */
function createBestRoundTable(container, curves) {
  const table = appendHtml(container.element, "table", { class: "tw-boosting-rates" });
  /** @param {string} header @param {(curve: Curve) => string} formatCell */
  function appendRow(header, formatCell) {
    const row = appendHtml(table, "tr");
    appendHtml(row, "th", { scope: "row" }, header);
    for (const curve of curves) appendHtml(row, "td", {}, formatCell(curve));
  }
  appendRow("Learning rate", ({ learningRate }) => formatRate(learningRate));
  appendRow("Best round", ({ bestRound }) => formatRound(bestRound ?? NaN));
  appendRow("Its validation error", (curve) => formatNumber(getMinValidationError(curve)));
}

/** @param {Curve[]} curves @param {number} round */
function describeRates(curves, round) {
  // Undefined if there are no validation rows.
  const best = least(curves, getMinValidationError);
  if (!best) {
    const errors = curves
      .filter(({ trainingError }) => round < trainingError.length)
      .map(
        ({ learningRate, trainingError }) =>
          `${formatNumber(trainingError[round])} at rate ${formatRate(learningRate)}`,
      );
    return `Training error after round ${formatRound(round)}: ${errors.join(", ")}.`;
  }
  const getCurrentError = (/** @type {Curve} */ curve) => curve.validationError?.[round] ?? NaN;
  const currentBest = least(curves, getCurrentError) ?? best;
  const isComparison = curves.length > 1;
  const bestText = isComparison ? "does best" : "alone is shown";
  const minimumText = `${formatNumber(getMinValidationError(best))}, at round ${formatRound(best.bestRound ?? NaN)}`;
  const currentText =
    isComparison && round ? `rate ${formatRate(currentBest.learningRate)} leads, with` : "it is";
  return (
    `Rate ${formatRate(best.learningRate)} ${bestText}: its lowest validation error is ${minimumText}. ` +
    `At round ${formatRound(round)} ${currentText} ${formatNumber(getCurrentError(currentBest))}.`
  );
}

/** @param {Container} container @param {State} state */
export function createRatesTab(container, state) {
  const { view, data, curve, round } = state;
  const isComparison = data.curves.length > 1;
  if (!isComparison) {
    const otherRates = DEFAULT_RATES.filter((rate) => rate !== data.learningRate);
    createButton(createControlRow(container, { needsKernel: true }), {
      label: `Compare with ${new Intl.ListFormat("en-GB").format(otherRates.map(String))}`,
      onClick: () => view.callAction("compare", { learning_rates: DEFAULT_RATES }),
    });
  }
  const [left, right] = createPanels(container, [
    { title: "Training rows" },
    ...(curve.validationError ? [{ title: "Validation rows, zoomed in" }] : []),
  ]);
  const maxTrainingError = 1.04 * curve.trainingError[0] || 1;
  const updates = [createRatePanel(left, state, "training", [0, maxTrainingError])];
  if (data.validationDomain) {
    updates.push(createRatePanel(right, state, "validation", data.validationDomain));
  }
  if (curve.validationError && isComparison) createBestRoundTable(container, data.curves);
  if (!isComparison) {
    createNote(container, "To choose the rates, pass learning_rates=[0.03, 0.3, 1].");
  } else if (data.loss.startsWith("Huber")) {
    createNote(
      container,
      "Each fit sets its own δ, so their Huber losses are not quite comparable.",
    );
  }
  return () => {
    for (const update of updates) update();
    return describeRates(data.curves, round.get());
  };
}
