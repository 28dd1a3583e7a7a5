// The entry point of OOBCurve. Each tab is in the file that is named after its view key.

/** @import { View } from "../../host/widget.js" */
/** @import { Payload } from "./payload.js" */
import { createSlider } from "../../charts/controls.js";
import { formatCount, formatInteger } from "../../charts/format.js";
import { createNote } from "../../charts/layout.js";
import { createLossSwitch } from "../../charts/loss-switch.js";
import { createTabSpecs, createTabs } from "../../charts/tabs.js";
import { defineWidget } from "../../host/widget.js";
import { createErrorTab } from "./error.js";
import { createFeaturesTab } from "./features.js";
import { createLeftOutTab } from "./left-out.js";
import { createRowTab } from "./row.js";
import { createState } from "./state.js";

/** Return the note under the widget: the model, and any sampling of rows. @param {Payload} data */
function formatFootnote({ description, rows, nRows, nGroups, hasDummies }) {
  const sentences = [description];
  if (nGroups) sentences.push("Each bag has whole groups, so the error is that on new groups.");
  if (hasDummies) sentences.push("Features are counted after encoding.");
  if (rows.indices.length < nRows) {
    sentences.push(
      `Errors use all ${formatCount(nRows, "row")}; the grid and the votes, a sample of ` +
        `${formatInteger(rows.indices.length)}.`,
    );
  }
  return sentences.join(" ");
}

/** @param {View<Payload>} view */
function buildWidget(view) {
  const state = createState(view);
  createSlider(view.controls, { label: "Trees", value: state.nTrees });
  createLossSwitch(view, state.scoring, view.data.losses);
  const tabs = createTabSpecs(
    [
      ["error", "Error", (container) => createErrorTab(container, state)],
      ["row", "One row", (container) => createRowTab(container, state)],
      ["left_out", "Share left out", (container) => createLeftOutTab(container, state)],
      ["features", "Features per split", (container) => createFeaturesTab(container, state)],
    ],
    view.setStatusText,
  );
  const update = createTabs(view.content, state.viewKey, tabs);
  createNote(view.content, formatFootnote(view.data));
  return update;
}

export default defineWidget("Out-of-bag error of a forest", buildWidget);
