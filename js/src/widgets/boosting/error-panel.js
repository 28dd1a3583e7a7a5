// The panel of training and validation error by round.

/** @import { Container } from "../../types.js" */
/** @import { Chart } from "../../charts/chart.js" */
/** @import { Series } from "./round-chart.js" */
/** @import { State } from "./state.js" */
import { computeDomain } from "../../charts/axes.js";
import {
  clampNearDomain,
  createLine,
  createMarker,
  createVerticalRule,
  DASH_PATTERNS,
} from "../../charts/lines.js";
import { appendLabel, LINE_HEIGHT, measureText } from "../../charts/text.js";
import { formatRound } from "./format.js";
import { createRoundChart, describeSeries } from "./round-chart.js";
import { STUDENT_DASH } from "./scatter-chart.js";

// The padding of the y-axis, as a fraction of its range, leaves space for the line labels.
const DOMAIN_PADDING = 0.12;

/**
 * Label the lowest line below its right end, and the others above theirs. The panel is too narrow
 * for labels in a margin.
 * @param {Chart} chart @param {Series[]} series
 */
function labelLineEnds(chart, series) {
  const labels = series.map(({ text, y, color }) => {
    // The label must clear the whole part of the line that it spans.
    const firstRound = Math.floor(chart.x.invert(chart.right - measureText(text, true)));
    const spanned = y.subarray(Math.max(0, Math.min(firstRound, y.length - 1)));
    const [bottom, top] = computeDomain([spanned], 0).map((error) => chart.y(error));
    return { text, color, above: top - LINE_HEIGHT / 2 - 2, below: bottom + LINE_HEIGHT / 2 + 2 };
  });
  let maxY = chart.bottom - LINE_HEIGHT / 2 + 1;
  labels.sort((a, b) => b.above - a.above);
  labels.forEach(({ text, color, above, below }, rank) => {
    const minY = chart.top + LINE_HEIGHT * (labels.length - 1 - rank);
    const y = Math.max(minY, Math.min(rank === 0 && labels.length > 1 ? below : above, maxY));
    maxY = y - LINE_HEIGHT;
    appendLabel(chart.foreground, text, {
      x: chart.right - 6,
      y,
      anchor: "end",
      color,
      bold: true,
      halo: true,
    });
  });
}

/** @param {Chart} chart @param {number} round */
function markStoppingRound(chart, round) {
  const color = chart.theme.muted;
  createVerticalRule(chart, { color, width: 1, name: "stopped" }).moveTo(round);
  const isOnLeft = chart.x(round) < (chart.left + chart.right) / 2;
  appendLabel(chart.foreground, `Stopped: ${formatRound(round)}`, {
    x: chart.x(round) + (isOnLeft ? 5 : -5),
    y: chart.top + LINE_HEIGHT / 2,
    anchor: isOnLeft ? "start" : "end",
    color,
    halo: true,
  });
}

/** @param {Container} container @param {State} state @param {number} height */
export function createErrorPanel(container, state, height) {
  const { theme } = container;
  const { data, curve, round } = state;
  const { trainingError, validationError, bestRound } = curve;
  const { review } = data;
  /** @type {Series[]} */
  const series = [{ text: "Training", y: trainingError, color: theme.training }];
  if (validationError) {
    series.push({ text: "Validation", y: validationError, color: theme.heldOut });
  }
  // The domain excludes the student's errors, since an incorrect loop may diverge.
  const domain = computeDomain(
    series.map(({ y }) => y),
    DOMAIN_PADDING,
  );
  const [minError, maxError] = domain;
  if (review?.scores) {
    const y = review.trainingError;
    series.push({ text: "Your boost", y, color: theme.student, dash: STUDENT_DASH });
  }
  const { chart, updateCursor } = createRoundChart(container, state, {
    description: `The ${data.loss} in each round`,
    y: { label: data.errorLabel, domain },
    height,
    top: bestRound === null ? 0 : LINE_HEIGHT - 6,
    describeRound: (index) => describeSeries(series, index),
  });

  if (bestRound !== null) {
    const bestRule = createVerticalRule(chart, {
      color: theme.heldOut,
      dash: DASH_PATTERNS[2],
      width: 1.25,
      name: "best",
    });
    const isStillFalling = bestRound === round.max && data.stoppingRound === null;
    bestRule.moveTo(
      bestRound,
      isStillFalling ? "Still falling" : `Best: round ${formatRound(bestRound)}`,
    );
  }
  if (data.stoppingRound !== null) markStoppingRound(chart, data.stoppingRound);
  const x = trainingError.map((_, index) => index);
  const markers = series.map(({ text, y, color, dash }) => {
    createLine(chart, { x, y: clampNearDomain(chart, y), color, dash, name: text });
    return createMarker(chart, { color, radius: 4.5 });
  });
  if (review && review.firstWrong !== null) {
    const { firstWrong } = review;
    const cross = createMarker(chart, {
      color: theme.student,
      radius: 6,
      shape: "cross",
      name: "first-wrong",
    });
    const error = review.trainingError[firstWrong] ?? trainingError[firstWrong];
    cross.moveTo(firstWrong, Math.min(maxError, error));
  }
  labelLineEnds(chart, series);
  return () => {
    updateCursor();
    series.forEach(({ y }, index) => {
      const error = y[round.get()];
      markers[index].moveTo(round.get(), minError <= error && error <= maxError ? error : NaN);
    });
  };
}
