// The text about the curves: the status text, the tooltips, and the note below the chart.

/** @import { Column, Data, Scene } from "./types.js" */
import { formatCount, formatNumber, formatPercent } from "../../charts/format.js";
import { formatFixed, formatRowLabel } from "./format.js";

/**
 * Return a phrase such as "rm = 6.5" for a row's observed value.
 * @param {Column} column @param {number} row
 */
export function describeRowValue(column, row) {
  const { name, rowValues, hasLevels, labels, gridOffset, decimals } = column;
  const value = rowValues[row];
  if (Number.isNaN(value)) return `${name} missing`;
  const text = hasLevels
    ? labels[gridOffset + value]
    : formatFixed(value, decimals + 2, { trim: true });
  return `${name} = ${text ?? "a rare level"}`;
}

/** Return a phrase such as "rm = 6.5" for a point. @param {Column} column @param {number} point */
export function describePoint({ name, labels, gridOffset }, point) {
  return `${name}${point < gridOffset ? "" : " ="} ${labels[point]}`;
}

/** @param {Scene} scene */
export function formatYLabel({ quantity, centered, column }) {
  return centered
    ? `Change in ${quantity.phrase} from ${describePoint(column, column.gridOffset)}`
    : quantity.label;
}

/**
 * Format a value of an uncentred curve. Log-odds at the cap are shown as infinite.
 * @param {Scene} scene @param {number} value
 */
function formatPrediction({ curveSet: { uncentered, logOddsCap } }, value) {
  if (logOddsCap === null || Math.abs(value) < logOddsCap - 0.25) {
    return formatFixed(value, uncentered.curveDecimals);
  }
  return value > 0 ? "∞ (probability 1)" : "−∞ (probability 0)";
}

/**
 * Format a value of the average or of another summary.
 * @param {Scene} scene @param {number} value
 */
function formatSummaryValue({ summary, centered }, value) {
  return formatFixed(value, summary.summaryDecimals, { sign: centered });
}

/** Return the status text for the cursor at `point`. @param {Scene} scene @param {number} point */
export function describeCursor(scene, point) {
  const { data, column, summary, average, centered, quantity } = scene;
  const [low, high] = summary.centralInterval.map((bounds) =>
    formatSummaryValue(scene, bounds[point] * 10 ** -summary.summaryDecimals),
  );
  const rows = `the middle ${formatPercent(data.centralCoverage)} of rows`;
  const [name, value] = [column.name, column.labels[point]];
  const mean = formatSummaryValue(scene, average[point]);
  if (!centered) {
    const spread = low === high ? `${rows} are all at ${low}` : `${rows} span ${low} to ${high}`;
    return `With ${name} set to ${value}, the average ${quantity.phrase} is ${mean}; ${spread}.`;
  }
  const spread = low === high ? `${rows} all change by ${low}` : `${rows} span ${low} to ${high}`;
  const change = `${name} from ${column.labels[column.gridOffset]} to ${value}`;
  return `Moving ${change} changes the ${quantity.phrase} by ${mean} on average; ${spread}.`;
}

/**
 * Return a line with a row's outcome, or no line without `y`.
 * @param {Data} data @param {number} row @param {number} decimals
 */
function describeObservedTarget({ targetValues, targetName, classNames }, row, decimals) {
  if (!targetValues) return [];
  const target = targetValues[row];
  const text = classNames?.[target] ?? formatFixed(target, decimals, { trim: true });
  return [`Observed ${targetName}: ${text}`];
}

/**
 * Return the tooltip's lines for a row.
 * @param {Scene} scene @param {number} row @param {number} point
 */
export function formatRowTooltip(scene, row, point) {
  const { data, column, curveSet, uncentered, colorBy, centered } = scene;
  const points = new Set(centered ? [column.gridOffset, point] : [point]);
  const curve = uncentered.curves[row];
  return [
    `Row ${formatRowLabel(data, row)}`,
    ...[...points].map(
      (i) => `At ${describePoint(column, i)}: ${formatPrediction(scene, curve[i])}`,
    ),
    `At its own ${describeRowValue(column, row)}: ${formatPrediction(scene, uncentered.predictions[row])}`,
    ...(colorBy && colorBy.name !== column.name ? [describeRowValue(colorBy, row)] : []),
    ...describeObservedTarget(data, row, curveSet.uncentered.curveDecimals + 2),
  ];
}

/**
 * Return the tooltip's lines for the average.
 * @param {Scene} scene @param {number} point @param {boolean} withOls
 */
export function formatAverageTooltip(scene, point, withOls) {
  const { column, average, ols } = scene;
  const lines = [
    describePoint(column, point),
    `Average: ${formatSummaryValue(scene, average[point])}`,
  ];
  const hasOls = withOls && ols && !Number.isNaN(ols[point]);
  return hasOls ? [...lines, `OLS: ${formatSummaryValue(scene, ols[point])}`] : lines;
}

/** @param {Scene} scene @param {boolean} logOdds */
function describeOls({ data, curveSet: { ols }, column }, logOdds) {
  const name = column.name;
  if (logOdds) return "The OLS line is a linear probability model, so it has no log-odds.";
  if (data.olsRowCount === null) return "There is no OLS line: it would need too many dummies.";
  if (!ols)
    return `There is no OLS line: ${name} is constant or collinear with the other features.`;
  const scope = data.olsRowCount < data.totalRowCount ? "a sample of" : "all";
  const model = data.classNames ? "a linear probability model" : "a linear regression";
  const slope = ols.slope === null ? "" : `; its slope on ${name} is ${formatNumber(ols.slope)}`;
  const omitted = column.labels.filter((_, point) => Number.isNaN(ols.values[point]));
  const caveat = omitted.length
    ? ` It has no value at ${omitted.join(", ")}, where ${name} is collinear with other features.`
    : "";
  return `OLS is ${model} on every feature and ${scope} ${formatCount(data.olsRowCount, "row")}${slope}.${caveat}`;
}

/**
 * Return the note below the chart: each caveat that applies to this scene and these controls.
 * @param {Scene} scene @param {{ ols: boolean, fade: boolean, logOdds: boolean }} controls
 */
export function describeCaveats(scene, { ols, fade, logOdds }) {
  const { column, curveSet, summary, colorBy } = scene;
  const name = column.name;
  return [
    column.points.length === 1 && `${name} has the same value in every row.`,
    scene.centered &&
      column.points.length > 1 &&
      summary.low === summary.high &&
      `The model's predictions do not depend on ${name}.`,
    column.tailNote && `${column.tailNote}. The average includes the tail's rows.`,
    column.omittedLevelCount &&
      `${formatCount(column.omittedLevelCount, "rarer level")} of ${name} are left out.`,
    colorBy?.omittedLevelCount &&
      `Rows with a rarer level of ${colorBy.name} are drawn together, after its other levels.`,
    curveSet.logOddsCap &&
      `Probabilities of 0 and 1 are drawn, and averaged, as log-odds of ±${curveSet.logOddsCap}.`,
    ols && describeOls(scene, logOdds),
    fade &&
      (column.gaps.length
        ? "In the faded stretches no row lies, so the model is guessing."
        : "No wide stretch is empty, so nothing is faded."),
  ]
    .filter(Boolean)
    .join(" ");
}
