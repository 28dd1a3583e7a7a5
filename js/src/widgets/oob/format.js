// Formatting of errors, coverage and bag counts.

/** @import { Loss, Payload } from "./payload.js" */
import { formatNumber, formatPercent } from "../../charts/format.js";

/** @param {Loss} loss @param {number} error */
export function formatError({ isRate }, error) {
  if (Number.isNaN(error)) return "unknown";
  return isRate ? formatPercent(error, 1) : formatNumber(error);
}

/** Describe the coverage after a tree, without rounding it up to 100%. @param {Payload} data @param {number} treeIndex */
export function describeCoverage({ coverage, isWeighted }, treeIndex) {
  const share = coverage[treeIndex];
  if (share === 1) return `${isWeighted ? "All of the weight" : "Every row"} has a vote`;
  const percentage = formatPercent(Math.min(share, 0.999), share > 0.99 ? 1 : 0);
  return `${percentage} of ${isWeighted ? "the weight has" : "rows have"} a vote`;
}

/** @param {number} bagCount */
export function describeBagCount(bagCount) {
  return ["left out", "drawn once", "drawn twice"][bagCount] ?? `drawn ${bagCount} times`;
}
