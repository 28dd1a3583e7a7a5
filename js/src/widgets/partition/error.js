// The "error" tab: training and held-out error by number of splits, beside the tree diagram.

/** @import { Binding, Container } from "../../types.js" */
/** @import { HeldOutErrors, Loss, PartitionView } from "./data.js" */
import { minIndex } from "d3-array";
import { computeDomain } from "../../charts/axes.js";
import { createChart, getChartHeight } from "../../charts/chart.js";
import { createControlRow } from "../../charts/controls.js";
import { formatCount } from "../../charts/format.js";
import { createDynamicRegion, createNote, createPanels } from "../../charts/layout.js";
import {
  createLine,
  createLineLabels,
  createMarker,
  createVerticalRule,
  measureLabelMargin,
} from "../../charts/lines.js";
import { createLossSwitch, findLoss } from "../../charts/loss-switch.js";
import { addDragHandler, addTooltip } from "../../charts/pointer.js";
import { createTreeDiagram } from "../../charts/tree-diagram.js";
import { NO_NODE } from "../../charts/tree-model.js";
import { formatError, formatHeldOutNote, formatHeldOutTitle, formatTreeSize } from "./captions.js";

/**
 * Draw the two curves of `loss`, and return the function that moves the cursor to a step.
 * @param {Container} container @param {Loss} loss @param {Binding<number>} nSplits
 * @param {number} height
 */
function createErrorChart(container, loss, nSplits, height) {
  const { theme } = container;
  const errors = /** @type {HeldOutErrors} */ (loss.heldOut);
  const { trainErrors, validationErrors } = errors;
  const maxStep = trainErrors.length - 1;
  const maxError = computeDomain([[0, errors.maxDrawnError]])[1] || 1;
  const curves = [
    { text: "Training", y: trainErrors, color: theme.training },
    { text: "Held out", y: validationErrors, color: theme.heldOut },
  ];
  const chart = createChart(container, {
    description: "Training and held-out error against the number of splits",
    x: { label: "Splits", domain: [0, Math.max(1, maxStep)], integer: true },
    y: { label: loss.axisLabel, domain: [0, maxError] },
    right: measureLabelMargin(["Training", "Held out"], container.width),
    height,
  });
  const steps = validationErrors.map((_, step) => step);
  for (const { text, y, color } of curves) createLine(chart, { x: steps, y, color, name: text });
  const lineLabels = curves.map((curve) => ({ ...curve, y: Math.min(curve.y[maxStep], maxError) }));
  createLineLabels(chart, lineLabels);
  const bestStep = minIndex(validationErrors);
  const bestMarker = createMarker(chart, { color: theme.heldOut, radius: 8, hollow: true });
  bestMarker.moveTo(bestStep, validationErrors[bestStep]);
  const cursor = createVerticalRule(chart);
  const markers = curves.map(({ color }) => createMarker(chart, { color }));

  /** @param {number} pixelX */
  const getNearestStep = (pixelX) =>
    Math.min(maxStep, Math.max(0, Math.round(chart.x.invert(pixelX))));
  addDragHandler(chart, (pixelX) => nSplits.set(getNearestStep(pixelX)));
  addTooltip(chart, (pixelX) => {
    const step = getNearestStep(pixelX);
    const errorLines = curves.map(({ text, y }) => `${text}: ${formatError(loss, y[step])}`);
    return [formatCount(step, "split"), ...errorLines];
  });

  return (/** @type {number} */ step) => {
    cursor.moveTo(step);
    for (const [index, { y }] of curves.entries()) {
      markers[index].moveTo(step, y[step] <= maxError ? y[step] : NaN);
    }
    return (
      `${formatTreeSize(step)}: training error ${formatError(loss, trainErrors[step])}, ` +
      `held-out error ${formatError(loss, validationErrors[step])}. ` +
      `Held-out error is lowest at ${formatCount(bestStep, "split")}.`
    );
  };
}

/** @param {Container} container @param {PartitionView} view */
export function createErrorTab(container, view) {
  const { heldOut, losses } = view.data;
  if (typeof heldOut === "string") return () => heldOut;
  const { splitOrder } = heldOut;
  const nSplits = view.bindTrait("n_splits");
  const scoring = view.bindTrait("scoring");
  if (losses.length > 1) {
    const controls = createControlRow(container);
    createLossSwitch({ controls, content: container }, scoring, losses);
  }
  const [left, right] = createPanels(container, [
    { title: "Error by size" },
    { title: formatHeldOutTitle(view.data, heldOut) },
  ]);
  const height = getChartHeight(left.width) + 40;
  const getChartUpdater = createDynamicRegion(left, createErrorChart, height);
  const diagram = createTreeDiagram(right, heldOut.tree ?? view.data.tree, {
    hoveredNode: view.bindState("hoveredHeldOutNode", NO_NODE),
    zoomPath: view.bindTrait(heldOut.tree ? "held_out_zoom_path" : "zoom_path"),
    height,
  });
  createNote(container, `The ring marks the lowest held-out error. ${formatHeldOutNote(heldOut)}`);

  return () => {
    // The slider's range is that of the main tree, which may have more splits than this one.
    const step = Math.min(nSplits.get(), splitOrder.length);
    diagram.update(step, splitOrder[step - 1] ?? NO_NODE);
    return getChartUpdater(findLoss(losses, scoring.get()), nSplits, height)(step);
  };
}
