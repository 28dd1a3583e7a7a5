// Which rows can be chosen for their SHAP values.

/** @import { Store } from "./types.js" */

/**
 * Return the rows whose SHAP values the page holds, if it holds only some and has no kernel to
 * compute the others. Otherwise return null: any row can be chosen.
 * @param {Store} store @param {Element} element any element of the widget
 */
export function findExplainableRows(store, element) {
  const rows = store.getExplainedRows();
  const isPartial = rows.length > 0 && rows.length < store.data.rowIndices.length;
  return isPartial && !element.closest("[data-live]") ? rows : null;
}
