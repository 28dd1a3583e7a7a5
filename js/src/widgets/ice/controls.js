// The controls above the tabs.

/** @import { Container, Binding } from "../../types.js" */
/** @import { Store } from "./types.js" */
import { greatest } from "d3-array";
import { createCheckbox, createSelect, createSlider } from "../../charts/controls.js";
import { measureText } from "../../charts/text.js";
import { mapBinding } from "./store.js";

/** @param {string[]} names @returns {[string, string][]} */
export const toChoices = (names) => names.map((name) => [name, name]);

/**
 * Create the main slider, which has a step for each point of the current feature.
 * @param {Container} container @param {Store} store
 */
function createCursorSlider(container, store) {
  const getLabels = () => store.findDrawnColumn(store.feature.get())?.labels ?? [""];
  const allLabels = store.data.columns.flatMap((column) => column.labels);
  const longestLabel = greatest(allLabels, (label) => label.length) ?? "";
  createSlider(container, {
    label: "Set to",
    value: store.cursor,
    max: () => getLabels().length - 1,
    format: (point) => getLabels()[point],
    valueWidth: Math.min(0.25 * container.width, 1.08 * measureText(longestLabel, true) + 12),
  });
}

/** @param {Container} container @param {Store} store */
function createFeatureMenu(container, store) {
  const preloaded = new Set(store.data.featureCurves.map((curves) => curves.feature));
  createSelect(container, {
    label: "Feature",
    value: store.feature,
    choices: toChoices(store.data.featureNames),
    choiceNeedsKernel: (name) => !preloaded.has(name) && !store.findCurveSet(name),
  });
}

/** @param {Container} container @param {Store} store */
export function createMainControls(container, store) {
  const { classNames } = store.data;
  createFeatureMenu(container, store);
  createCursorSlider(container, store);
  createCheckbox(container, { label: "Centre", value: store.centered });
  if (classNames) createClassControls(container, store, classNames);
}

/** @param {Container} container @param {Store} store @param {string[]} classNames */
function createClassControls(container, store, classNames) {
  // The trait is null for the default class, which the menu must show by name.
  const value = mapBinding(
    store.targetClass,
    () => classNames[store.getOutput()],
    (name) => name,
  );
  const loaded = new Set([
    store.getOutput(),
    ...store.data.featureCurves.map(({ output }) => output),
  ]);
  createSelect(container, {
    label: "Class",
    value,
    choices: toChoices(classNames),
    choiceNeedsKernel: (name) => !loaded.has(classNames.indexOf(name)),
  });
  createCheckbox(container, { label: "Log-odds", value: store.logOdds });
}
