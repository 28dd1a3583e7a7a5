// A waterfall chart of one row's SHAP values, from the base value to the row's margin.

/** @import { Container } from "../../types.js" */
/** @import { Quantity, Store, Waterfalls } from "./types.js" */
import { cumsum, max, range, sum } from "d3-array";
import { computeDomain } from "../../charts/axes.js";
import { createChart } from "../../charts/chart.js";
import { appendSvg } from "../../charts/dom.js";
import { addTooltip } from "../../charts/pointer.js";
import { appendLabel, LINE_HEIGHT, measureText } from "../../charts/text.js";
import { describeRowValue } from "./captions.js";
import { formatFixed } from "./format.js";

const BAR_SPACING = 32;

/**
 * @typedef {object} Waterfall
 * @property {Quantity} quantity
 * @property {number} baseValue
 * @property {{ label: string, value: number }[]} bars
 * @property {number} margin
 * @property {number} decimals
 */

/**
 * Return the waterfall of `row`, or undefined if Python has not explained that row.
 * @param {Store} store @param {Waterfalls} waterfalls @param {number} row
 * @returns {Waterfall | undefined}
 */
export function findWaterfall(store, waterfalls, row) {
  const index = waterfalls.rowIndices.indexOf(store.data.rowIndices[row]);
  if (index < 0) return undefined;
  const { quantity, baseValue, barCounts, barValues, remainders, margins, decimals } = waterfalls;
  const firstBar = sum(barCounts.subarray(0, index));
  const bars = range(firstBar, firstBar + barCounts[index]).map((bar) => {
    const contributor = waterfalls.barContributors[bar];
    const name = waterfalls.contributorNames[contributor];
    const column = waterfalls.isColumn[contributor] ? store.findColumn(name) : undefined;
    const label = column ? describeRowValue(column, row) : name;
    return { label, value: barValues[bar] };
  });
  if (remainders[index]) bars.push({ label: "all others", value: remainders[index] });
  return { quantity, baseValue, bars, margin: margins[index], decimals: decimals[index] };
}

/** @param {string[]} texts */
const measureColumnWidth = (texts) => (max(texts, (text) => measureText(text, true)) ?? 0) + 12;

/** @param {Container} container @param {Waterfall} waterfall */
export function createWaterfallChart(container, { baseValue, margin, bars, decimals, quantity }) {
  const { theme } = container;
  const totals = cumsum([baseValue, ...bars.map(({ value }) => value)]);
  const labels = ["Base value", ...bars.map(({ label }) => label), "This row"];
  const numbers = [
    formatFixed(baseValue, decimals),
    ...bars.map(({ value }) => formatFixed(value, decimals, { sign: true })),
    formatFixed(margin, decimals),
  ];
  const left = Math.min(0.55 * container.width, measureColumnWidth(labels));
  const chart = createChart(container, {
    description: `SHAP values: ${labels.map((label, i) => `${label}, ${numbers[i]}`).join("; ")}`,
    x: { label: quantity.label, domain: computeDomain([totals], 0.05) },
    y: { domain: [labels.length - 0.5, -0.5], ticks: [] },
    right: measureColumnWidth(numbers),
    height: labels.length * BAR_SPACING + 2 * LINE_HEIGHT + 18,
    left,
  });
  const { x, y, foreground } = chart;
  totals.forEach((total, i) => {
    const connector = { x1: x(total), x2: x(total), y1: y(i), y2: y(i + 1) };
    appendSvg(foreground, "line", { ...connector, stroke: theme.muted });
  });
  bars.forEach(({ value }, i) => {
    const [from, to] = [x(totals[i]), x(totals[i + 1])];
    const arrowhead = Math.sign(value) * Math.min(6, Math.abs(to - from));
    const d = `M${from},${y(i + 1) - 9}H${to - arrowhead}l${arrowhead},9l${-arrowhead},9H${from}Z`;
    const fill = value > 0 ? theme.fit : theme.data;
    appendSvg(foreground, "path", { d, fill, "data-name": "bar" });
  });
  appendSvg(foreground, "circle", { cx: x(baseValue), cy: y(0), r: 4, fill: theme.foreground });
  appendSvg(foreground, "circle", {
    cx: x(margin),
    cy: y(totals.length),
    r: 6,
    fill: theme.chosen,
    "data-name": "margin",
  });
  labels.forEach((label, i) => {
    const bold = i === 0 || i === totals.length;
    const maxWidth = left - 10;
    appendLabel(foreground, label, { x: left - 10, y: y(i), anchor: "end", bold, maxWidth });
    appendLabel(foreground, numbers[i], { x: chart.width, y: y(i), anchor: "end", bold });
  });
  addTooltip(chart, (_, py) => {
    const i = Math.round(y.invert(py));
    if (!(i in labels)) return null;
    const lines = [labels[i], numbers[i]];
    if (i === 0) return [...lines, "The model's average, before any feature is known"];
    if (i === totals.length) return lines;
    return [...lines, `Running total: ${formatFixed(totals[i], decimals)}`];
  });
}

/** Return the status text for a row. @param {string} rowLabel @param {Waterfall} waterfall */
export function describeWaterfall(rowLabel, { baseValue, margin, bars, decimals, quantity }) {
  const [marginText, baseText] = [margin, baseValue].map((value) => formatFixed(value, decimals));
  const start = `Row ${rowLabel}: the ${quantity.phrase} is ${marginText}, against a base of ${baseText}`;
  if (!bars.length) return `${start}.`;
  const largest = formatFixed(bars[0].value, decimals, { sign: true });
  return `${start}; the largest part is ${largest} from ${bars[0].label}.`;
}
