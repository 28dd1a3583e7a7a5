// The base of the charts whose x-axis is the boosting round.

/** @import { Container } from "../../types.js" */
/** @import { Axis } from "../../charts/axes.js" */
/** @import { State } from "./state.js" */
import { computeDomain } from "../../charts/axes.js";
import { createChart } from "../../charts/chart.js";
import { formatNumber } from "../../charts/format.js";
import { createVerticalRule } from "../../charts/lines.js";
import { addDragHandler, addTooltip } from "../../charts/pointer.js";
import { formatRound } from "./format.js";

/** @typedef {{ text: string, y: Float64Array, color: string, dash?: string }} Series */

/** Return a tooltip line for each series that reaches `round`. @param {Series[]} series @param {number} round */
export const describeSeries = (series, round) =>
  series
    .filter(({ y }) => round < y.length)
    .map(({ text, y }) => `${text}: ${formatNumber(y[round])}`);

/**
 * Create a chart with a draggable cursor at the current round.
 * @param {Container} container @param {State} state
 * @param {{ description: string, y: Axis, height?: number, right?: number, top?: number,
 *   lastRound?: number, describeRound: (round: number) => string[] }} options
 */
export function createRoundChart(
  container,
  { round },
  { describeRound, lastRound = round.max ?? 0, ...chartOptions },
) {
  const x = { label: "Round", domain: computeDomain([[0, lastRound]], 0.02), integer: true };
  const chart = createChart(container, { ...chartOptions, x });
  const cursor = createVerticalRule(chart, { name: "cursor" });
  const findRound = (/** @type {number} */ px) =>
    Math.min(lastRound, Math.max(0, Math.round(chart.x.invert(px))));
  addTooltip(chart, (px) => [
    `Round ${formatRound(findRound(px))}`,
    ...describeRound(findRound(px)),
  ]);
  addDragHandler(chart, (px) => round.set(findRound(px)));
  return { chart, updateCursor: () => cursor.moveTo(round.get()) };
}
