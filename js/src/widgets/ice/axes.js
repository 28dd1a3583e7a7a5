// The axes of the ICE charts, and the jitter of the rows along them.

/** @import { Axis } from "../../charts/axes.js" */
/** @import { Column, Scene } from "./types.js" */
import { min, pairs, range, sort } from "d3-array";
import { computeDomain } from "../../charts/axes.js";
import { memoizeLast } from "../../charts/memoize.js";

// A numeric feature with at most this many values is padded and jittered like a categorical one.
const MAX_DISCRETE_VALUES = 3;
export const OMITTED_LEVELS_LABEL = "rarer";

/** Return the axis along which a feature is varied. @param {Column} column @returns {Axis} */
export function createFeatureAxis(column) {
  const { name, hasLevels, points, gridOffset, labels, decimals, tailNote } = column;
  const grid = points.subarray(gridOffset);
  return {
    label: tailNote ? `${name} (tail omitted)` : name,
    levels: hasLevels ? labels.slice(gridOffset) : null,
    domain: computeDomain([grid], grid.length <= MAX_DISCRETE_VALUES ? 0.15 : 0.015),
    integer: decimals === 0 && grid.every(Number.isInteger),
    ticks: grid.length <= 2 ? [...grid] : undefined,
    missing: gridOffset > 0,
  };
}

/**
 * Return the axis for the rows' observed values. Levels that the grid omits share a last category.
 * @param {Column} column @returns {Axis}
 */
export function createRowAxis(column) {
  const axis = createFeatureAxis(column);
  if (!column.omittedLevelCount) return axis;
  return { ...axis, levels: [...(axis.levels ?? []), OMITTED_LEVELS_LABEL] };
}

/**
 * Return the range of the y-axis for a scene, with extra space at the bottom for the rug.
 * @param {Scene} scene @param {boolean} withOls @returns {[number, number]}
 */
export function computeYDomain({ summary, ols }, withOls) {
  const [low, high] = computeDomain([[summary.low, summary.high], (withOls && ols) || []], 0);
  // A range below the last displayed digit is only rounding error.
  const isFlat = high - low < 10 ** -summary.curveDecimals;
  const span = isFlat ? 10 ** (3 - summary.curveDecimals) / 5 : high - low;
  const padding = isFlat ? span / 2 : 0;
  return [low - padding - 0.07 * span, high + padding + 0.03 * span];
}

/**
 * Return a row's observed value, or infinity if that is beyond the ends of the grid.
 * @param {Column} column @param {number} row
 */
export function getRowCoordinate({ rowValues, points, gridOffset }, row) {
  const value = rowValues[row];
  return value < points[gridOffset] || value > points[points.length - 1] ? Infinity : value;
}

/**
 * Return the first point that a line connects to the next, or the number of points if none does.
 * Before it are a missing value, a sole value or unordered levels.
 * @param {Column} column
 */
export function getFirstConnectedPoint({ points, gridOffset, isOrdered }) {
  return isOrdered && points.length - gridOffset > 1 ? gridOffset : points.length;
}

/** Return a row's offset from -0.5 to 0.5, by the golden-ratio sequence. @param {number} row */
export const getJitter = (row) => ((row * 0.6180339887) % 1) - 0.5;

/**
 * Return all rows, shuffled. Painted in order, a sorted table's last colour would hide the rest.
 */
export const getPaintOrder = memoizeLast((/** @type {number} */ rowCount) =>
  sort(range(rowCount), getJitter),
);

/**
 * Return the rows' coordinates on `createRowAxis`, jittered if the feature has few values.
 * @param {Column} column
 */
export function jitterRowValues({ rowValues, hasLevels, points, gridOffset }) {
  const steps = pairs(points.subarray(gridOffset), (low, high) => high - low);
  const numericWidth = steps.length < MAX_DISCRETE_VALUES ? 0.25 * (min(steps) ?? 0) : 0;
  const width = hasLevels ? 0.5 : numericWidth;
  const omittedCoordinate = points.length - gridOffset;
  return rowValues.map(
    (value, row) => (value === Infinity ? omittedCoordinate : value) + width * getJitter(row),
  );
}
