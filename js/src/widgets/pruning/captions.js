// Text and markers that several tabs share.

/** @import { Path } from "./data.js" */
import { formatCount, formatNumber } from "../../charts/format.js";

// The two selection rules. The hollow marker is the larger, so that both show when they coincide.
export const CHOICE_MARKERS = /** @type {const} */ ([
  { key: "oneSe", text: "1-SE choice", symbol: "◆", shape: "diamond", hollow: false, radius: 5 },
  { key: "best", text: "Minimum", symbol: "▽", shape: "wedge", hollow: true, radius: 6 },
]);

export const CHOICE_LEGEND = CHOICE_MARKERS.map(({ symbol, text }) => `${symbol} ${text}`).join(
  "\u2003",
);

/** @param {number} nLeaves */
export const formatLeafCount = (nLeaves) => formatCount(nLeaves, "leaf", "leaves");

/** @param {Path} path @param {number} index */
function compareWithBest({ nSubtrees, nLeaves, cvErrors, oneSeThreshold, choices }, index) {
  if (nSubtrees === 1) return "and no split to prune";
  if (nLeaves[index] === choices.best) return "the minimum";
  if (nLeaves[index] === choices.oneSe) return "the smallest tree within one SE of the best";
  return `${cvErrors[index] <= oneSeThreshold ? "within one SE of" : "over one SE above"} the best`;
}

/** Return a sentence on the size and the error of a subtree. @param {Path} path @param {number} index */
export function formatErrorStatus(path, index) {
  return (
    `${formatLeafCount(path.nLeaves[index])}: cross-validated ${path.errorName} ` +
    `${formatNumber(path.cvErrors[index])} of the root's, ${compareWithBest(path, index)}.`
  );
}
