// Number formatting.

import { format as createD3Formatter } from "d3-format";
import { memoize } from "./memoize.js";

/** Return d3's formatter for a specifier. It is cached, since parsing costs more than formatting. */
export const getFormatter = memoize((/** @type {string} */ specifier) =>
  createD3Formatter(specifier),
);

/** Format with thousands separators: "28,155". */
export const formatInteger = getFormatter(",");

/**
 * Format `value` with at least `digits` significant digits: "0.0123", "22.5", "24,111".
 * @param {number} value @param {number} [digits]
 */
export function formatNumber(value, digits = 3) {
  if (Number.isNaN(value)) return "missing";
  const magnitude = Math.abs(value);
  if (magnitude === Infinity) return value > 0 ? "∞" : "−∞";
  if (magnitude !== 0 && (magnitude < 1e-5 || magnitude >= 1e15)) {
    return getFormatter(`.${digits - 1}~e`)(value);
  }
  const needsNoDecimals = magnitude >= 10 ** (digits - 1) || magnitude === 0;
  return getFormatter(needsNoDecimals ? ",.0f" : `,.${digits}r`)(value);
}

/**
 * Return a formatter whose precision follows `high - low`, so that it distinguishes values in that
 * range even when they are all near 100,000,000.
 * @param {number} low @param {number} high
 * @returns {(value: number) => string}
 */
export function createRangeFormatter(low, high) {
  const decimals = Math.max(0, 2 - Math.floor(Math.log10(high - low)));
  // The negation also catches NaN.
  if (!(decimals <= 8) || Math.max(-low, high) >= 1e15) return (value) => formatNumber(value);
  const formatFixed = getFormatter(`,.${decimals}f`);
  return (value) => (Number.isFinite(value) ? formatFixed(value) : formatNumber(value));
}

/** @param {number} fraction @param {number} [decimals] */
export function formatPercent(fraction, decimals = 0) {
  return getFormatter(`.${decimals}%`)(fraction);
}

/**
 * Format a count with its noun: "1 leaf", "28,155 rows".
 * @param {number} count @param {string} singular @param {string} [plural]
 */
export function formatCount(count, singular, plural = `${singular}s`) {
  return `${formatInteger(count)} ${count === 1 ? singular : plural}`;
}
