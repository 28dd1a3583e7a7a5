// Text that several tabs share.

/** @import { Data, HeldOut, Loss } from "./data.js" */
import { formatCount, formatNumber, formatPercent } from "../../charts/format.js";

/** Return the number of leaves after `step` splits, such as "4 leaves". @param {number} step */
export const formatTreeSize = (step) => formatCount(step + 1, "leaf", "leaves");

/** @param {Loss} loss @param {number} error */
export const formatError = (loss, error) =>
  loss.isMisclassification ? formatPercent(error, 1) : formatNumber(error);

/**
 * Return a title that says which tree is evaluated on the validation rows.
 * @param {Data} data @param {HeldOut} heldOut
 */
export function formatHeldOutTitle(data, heldOut) {
  if (!heldOut.tree) return `The tree, grown on ${formatCount(data.tree.rowCounts[0], "row")}`;
  return `A second tree, grown on ${formatCount(heldOut.tree.rowCounts[0], "row")}`;
}

/** Return a sentence that says where the validation rows come from. @param {HeldOut} heldOut */
export function formatHeldOutNote({ tree, validationRowCounts, validationGroupCounts }) {
  const groupText = validationGroupCounts
    ? ` in ${formatCount(validationGroupCounts[0], "group")}`
    : "";
  const rowCount = formatCount(validationRowCounts[0], "row") + groupText;
  return tree
    ? `The first tree has seen every row, so this view grows a second with ${rowCount} held out.`
    : `The tree is judged on ${rowCount} held out.`;
}
