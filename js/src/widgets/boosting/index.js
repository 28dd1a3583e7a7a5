// The entry point of BoostingStepper. Each tab is in the file that is named after its view key.

/** @import { View } from "../../host/widget.js" */
/** @import { Payload } from "./payload.js" */
import { appendHtml } from "../../charts/dom.js";
import { createNote } from "../../charts/layout.js";
import { createTabSpecs, createTabs } from "../../charts/tabs.js";
import { defineWidget } from "../../host/widget.js";
import { formatFootnote } from "./captions.js";
import { createMainControls, createRefitControls } from "./controls.js";
import { createOverviewTab } from "./overview.js";
import { createRatesTab } from "./rates.js";
import { createRowTab } from "./row.js";
import { createState } from "./state.js";
import { createStepsTab } from "./steps.js";
import styles from "./style.css";
import { createTreeTab } from "./tree.js";

/** @param {View<Payload>} view */
function buildWidget(view) {
  const state = createState(view);
  const { review } = view.data;
  createMainControls(state);
  if (review) {
    const attributes = { class: "tw-boosting-review", "data-right": review.isRight };
    appendHtml(view.content.element, "div", attributes, review.message);
  }
  const tabs = createTabSpecs(
    [
      ["overview", "Overview", (container) => createOverviewTab(container, state)],
      ["steps", "Slow motion", (container) => createStepsTab(container, state)],
      ["tree", "Next tree", (container) => createTreeTab(container, state)],
      ["row", "One row", (container) => createRowTab(container, state)],
      ["rates", "Learning rates", (container) => createRatesTab(container, state)],
    ],
    view.setStatusText,
  );
  /** @type {Record<string, boolean>} */
  const isOmitted = { steps: view.data.learningRate === null, rates: !view.data.canRefit };
  const shownTabs = tabs.filter(({ key = "" }) => !isOmitted[key]);
  const update = createTabs(view.content, view.bindTrait("view"), shownTabs);
  if (view.data.canRefit) createRefitControls(state);
  createNote(view.content, formatFootnote(state));
  return update;
}

export default defineWidget("Boosting stepper", buildWidget, styles);
