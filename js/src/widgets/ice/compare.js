// The "Compare" tab: the curves with controls for a second feature, the OLS line and fading.

/** @import { Container } from "../../types.js" */
/** @import { Store } from "./types.js" */
import { createCheckbox, createControlRow, createSelect } from "../../charts/controls.js";
import { toChoices } from "./controls.js";
import { createCrossSection, SCATTER_SIZE } from "./cross-section.js";
import { createCurvesLayout } from "./curves-layout.js";

/** @param {Container} container @param {Store} store */
export function createCompareTab(container, store) {
  const controls = createControlRow(container);
  const { featureNames, hasOls } = store.data;
  /** @type {[string | null, string][]} */
  const choices = [[null, "nothing"], ...toChoices(featureNames)];
  const choiceNeedsKernel = (/** @type {string | null} */ name) =>
    name !== null && !store.findColumn(name);
  createSelect(controls, { label: "Colour by", value: store.colorBy, choices, choiceNeedsKernel });
  if (hasOls) createCheckbox(controls, { label: "OLS line", value: store.ols });
  createCheckbox(controls, { label: "Fade where there are no data", value: store.fade });
  // The side panel has one size, so that choosing a colour does not resize the curves.
  return createCurvesLayout(container, store, {
    getSize: () => SCATTER_SIZE,
    build: createCrossSection,
  });
}
