// The entry point of PartitionViewer: its controls, and a tab for each view key.

/** @import { PartitionView } from "./data.js" */
import {
  createCheckbox,
  createRemoteBinding,
  createSelect,
  createSlider,
} from "../../charts/controls.js";
import { createNote } from "../../charts/layout.js";
import { createTabSpecs, createTabs } from "../../charts/tabs.js";
import { defineWidget } from "../../host/widget.js";
import { createBootstrapTab } from "./bootstrap.js";
import { createCutTab } from "./cut.js";
import { createErrorTab } from "./error.js";
import { createLeavesTab } from "./leaves.js";
import styles from "./style.css";
import { createTreeTab } from "./tree.js";

/** Add a menu that selects the feature of each axis, and the option to use every column. @param {PartitionView} view */
function createFeatureMenus(view) {
  const { featureNames, selectedFeatures, allColumns } = view.data;
  /** @type {[string | null, string][]} */
  const choices = featureNames.map((name) => [name, name]);
  for (const [axis, label] of ["Across", "Up"].entries()) {
    /** @param {string | null} name */
    const selectFeature = (name) => view.callAction("select_feature", { axis, name });
    createSelect(view.controls, {
      label,
      value: createRemoteBinding(selectedFeatures.at(axis) ?? null, selectFeature),
      choices: axis === 0 ? choices : [...choices, [null, "(the outcome)"]],
      needsKernel: true,
    });
  }
  if (allColumns === null) return;
  createCheckbox(view.controls, {
    label: "Grow on all columns",
    value: createRemoteBinding(allColumns, (value) =>
      view.callAction("set_all_columns", { value }),
    ),
    needsKernel: true,
  });
}

/** @param {PartitionView} view */
function buildWidget(view) {
  createSlider(view.controls, { label: "Splits", value: view.bindTrait("n_splits") });
  if (view.data.featureNames.length > 2) createFeatureMenus(view);
  // Each tab returns a function that redraws it and returns the status text.
  const tabs = createTabSpecs(
    [
      ["tree", "Tree", (container) => createTreeTab(container, view)],
      ["cut", "Next cut", (container) => createCutTab(container, view)],
      ["error", "Error", (container) => createErrorTab(container, view)],
      ["leaves", "Leaf means", (container) => createLeavesTab(container, view)],
      ["bootstrap", "Bootstrap", (container) => createBootstrapTab(container, view)],
    ],
    view.setStatusText,
  );
  const update = createTabs(view.content, view.bindTrait("view"), tabs);
  createNote(view.content, view.data.footnote);
  return update;
}

export default defineWidget("Partition viewer", buildWidget, styles);
