// The state that all tabs share: the payload and the bound traits.

/** @import { Binding } from "../../types.js" */
/** @import { View } from "../../host/widget.js" */
/** @import { Payload } from "./payload.js" */
import { createIndexBinding } from "../../charts/index-binding.js";
import { findLoss } from "../../charts/loss-switch.js";

/** @typedef {ReturnType<typeof createState>} State */

/** @param {View<Payload>} view */
export function createState(view) {
  const { data } = view;
  const scoring = /** @type {Binding<string>} */ (view.bindTrait("scoring"));
  return {
    view,
    data,
    scoring,
    getLoss: () => findLoss(data.losses, scoring.get()),
    /** The name of each of `data.rows`: its index label, or else its position in X. */
    rowNames: data.rows.rowLabels ?? Array.from(data.rows.indices, String),
    nTrees: /** @type {Binding<number>} */ (view.bindTrait("n_trees")),
    /** The selected row, as an index into `data.rows`. */
    selectedRow: createIndexBinding(view.bindTrait("row"), data.rows.indices),
    viewKey: /** @type {Binding<string>} */ (view.bindTrait("view")),
  };
}
