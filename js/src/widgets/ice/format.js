// Numbers and names as text.

/** @import { Data } from "./types.js" */
import { formatNumber, getFormatter } from "../../charts/format.js";

/**
 * Format `value` to `decimals`, where -1 rounds to tens. Four digits get no separator, because
 * they may be a year. `sign` adds a plus sign, and `trim` removes trailing zeros.
 * @param {number} value @param {number} decimals @param {{ sign?: boolean, trim?: boolean }} [options]
 */
export function formatFixed(value, decimals, { sign = false, trim = false } = {}) {
  const unit = 10 ** -decimals;
  const rounded = Math.round(value / unit) * unit;
  if (decimals > 12) return formatNumber(rounded);
  const flags = (sign && rounded > 0 ? "+" : "") + (Math.abs(rounded) >= 1e4 ? "," : "");
  return getFormatter(`${flags}.${Math.max(0, decimals)}${trim ? "~" : ""}f`)(rounded);
}

/** Return a row's index label, or else its position in X. @param {Data} data @param {number} row */
export const formatRowLabel = ({ rowLabels, rowIndices }, row) =>
  rowLabels?.[row] ?? String(rowIndices[row]);
