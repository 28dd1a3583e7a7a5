// The entry point of PruningPath: its controls, and a tab for each view key.

/** @import { View } from "../../host/widget.js" */
/** @import { Data, Loss, PruningView } from "./data.js" */
import { createButton, createControlRow, createSlider } from "../../charts/controls.js";
import { formatCount, formatInteger } from "../../charts/format.js";
import { createIndexBinding } from "../../charts/index-binding.js";
import { createNote } from "../../charts/layout.js";
import { createLossSwitch, findLoss } from "../../charts/loss-switch.js";
import { memoizeLast } from "../../charts/memoize.js";
import { createTabSpecs, createTabs } from "../../charts/tabs.js";
import { NO_NODE } from "../../charts/tree-model.js";
import { defineWidget } from "../../host/widget.js";
import { CHOICE_MARKERS } from "./captions.js";
import { createCodeTab } from "./code.js";
import { createCostsTab } from "./costs.js";
import { createErrorTab } from "./error.js";
import { createFoldsTab } from "./folds.js";
import { createLinksTab } from "./links.js";
import { createPartitionTab } from "./partition.js";
import styles from "./style.css";

// The height in pixels of a tab's panels, with and without a tree diagram.
const TREE_HEIGHT = 380;
const CHART_HEIGHT = 330;

/** @param {Data} data @param {Loss} loss */
function formatFootnote({ modelDescription, path }, loss) {
  const sentences = [modelDescription, loss.description];
  if (path.steps.length < path.nSubtrees) {
    const subtreeCount = formatCount(path.nSubtrees, "subtree");
    sentences.push(
      `The slider holds a sample of ${path.steps.length} of the ${subtreeCount}; ` +
        "the minimum and the 1-SE choice come from them all.",
    );
  }
  return sentences.join(" ");
}

/** @param {View<Data>} hostView */
function buildWidget(hostView) {
  const { path, plane, losses } = hostView.data;
  const nLeaves = hostView.bindTrait("n_leaves");
  const scoring = hostView.bindTrait("scoring");
  const mergePath = memoizeLast((/** @type {Loss} */ loss) => ({ ...path, ...loss }));
  /** @type {PruningView} */
  const view = {
    ...hostView,
    nLeaves,
    selectedIndex: createIndexBinding(nLeaves, path.nLeaves),
    hoveredNode: hostView.bindState("hoveredNode", NO_NODE),
    zoomPath: hostView.bindTrait("zoom_path"),
    getPath: () => mergePath(findLoss(losses, scoring.get())),
  };
  createSlider(view.controls, {
    label: "Leaves",
    value: view.selectedIndex,
    format: (index) => formatInteger(path.nLeaves[index]),
  });
  const buttonRow = createControlRow(view.controls);
  for (const { text, key } of CHOICE_MARKERS) {
    createButton(buttonRow, {
      label: text,
      onClick: () => nLeaves.set(view.getPath().choices[key]),
    });
  }
  /** Switch the loss. A slider that is at the 1-SE choice follows it. @param {string} key */
  function setScoring(key) {
    const isAtChoice = nLeaves.get() === view.getPath().choices.oneSe;
    scoring.set(key);
    if (isAtChoice) nLeaves.set(view.getPath().choices.oneSe);
  }
  createLossSwitch(view, { ...scoring, set: setScoring }, losses);

  // Each tab returns a function that redraws it and returns the status text.
  const tabs = createTabSpecs(
    [
      ["error", "Error", (container) => createErrorTab(container, view, TREE_HEIGHT)],
      ["partition", "Partition", (container) => createPartitionTab(container, view, TREE_HEIGHT)],
      ["links", "Weakest link", (container) => createLinksTab(container, view, TREE_HEIGHT)],
      ["costs", "Cost lines", (container) => createCostsTab(container, view, CHART_HEIGHT)],
      ["folds", "Folds", (container) => createFoldsTab(container, view, CHART_HEIGHT)],
      ["code", "Code", (container) => createCodeTab(container, view)],
    ],
    view.setStatusText,
  );
  const availableTabs = tabs.filter(({ key }) => key !== "partition" || plane);
  const update = createTabs(view.content, view.bindTrait("view"), availableTabs);
  const footnote = createNote(view.content);
  const updateFootnote = memoizeLast((/** @type {Loss} */ loss) => {
    footnote.textContent = formatFootnote(view.data, loss);
  });
  return () => {
    update();
    updateFootnote(view.getPath());
  };
}

export default defineWidget("Pruning path of a tree", buildWidget, styles);
