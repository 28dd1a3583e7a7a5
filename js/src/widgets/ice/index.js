// The entry point of ICEExplorer. Each tab is built by the module named after its view key.

/** @import { Data } from "./types.js" */
import { createNote } from "../../charts/layout.js";
import { createTabSpecs, createTabs } from "../../charts/tabs.js";
import { defineWidget } from "../../host/widget.js";
import { createCompareTab } from "./compare.js";
import { createMainControls } from "./controls.js";
import { createCurvesTab } from "./curves.js";
import { createFeaturesTab } from "./features.js";
import { createRowTab } from "./row.js";
import { createSelectTab } from "./select.js";
import { createStore } from "./store.js";
import styles from "./style.css";

/** @param {import("../../host/widget.js").View<Data>} view */
function buildWidget(view) {
  const store = createStore(view);
  createMainControls(view.controls, store);
  /** @type {Parameters<typeof createTabSpecs>[0]} */
  const tabs = [
    ["curves", "Curves", (container) => createCurvesTab(container, store)],
    ["features", "All features", (container) => createFeaturesTab(container, store)],
    ["compare", "Compare", (container) => createCompareTab(container, store)],
    ["select", "Select rows", (container) => createSelectTab(container, store)],
    ["row", "One row", (container) => createRowTab(container, store)],
  ];
  const update = createTabs(view.content, store.tab, createTabSpecs(tabs, view.setStatusText));
  createNote(view.content, view.data.caption);
  return update;
}

export default defineWidget("ICE explorer", buildWidget, styles);
