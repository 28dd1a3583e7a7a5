// The "folds" tab: how the cross-validated error and the selected size vary with the shuffle.

/** @import { Container } from "../../types.js" */
/** @import { Choices, Path, PruningView, Shuffle } from "./data.js" */
import { extent, min } from "d3-array";
import { computeDomain } from "../../charts/axes.js";
import { createCanvasLayer } from "../../charts/canvas.js";
import { createChart } from "../../charts/chart.js";
import { createButton, createControlRow } from "../../charts/controls.js";
import { appendHtml } from "../../charts/dom.js";
import { formatInteger } from "../../charts/format.js";
import { createDynamicRegion, createNote, createPanels } from "../../charts/layout.js";
import { createLegend } from "../../charts/legend.js";
import { createLine, createMarker, createVerticalRule } from "../../charts/lines.js";
import { addTooltip } from "../../charts/pointer.js";
import { CHOICE_LEGEND, CHOICE_MARKERS, formatLeafCount } from "./captions.js";
import { addSubtreeSelection, drawChoiceMarkers, getLeavesAxis } from "./size-chart.js";

/** The axis of shuffles has at least this many rows, so that it is fixed for the first ones. */
const MIN_SHUFFLE_ROWS = 10;

/**
 * Add a chart of each shuffle's errors, and return its cursor.
 * @param {Container} container @param {PruningView} view @param {Path} path @param {number} height
 */
function createErrorChart(container, view, path, height) {
  const { shuffles, errorCeiling } = path;
  const { theme } = container;
  // The y-axis covers the errors from one subtree before the smallest 1-SE choice onwards.
  const minChoice = min(shuffles, ({ choices }) => choices.oneSe) ?? 1;
  const start = Math.max(0, path.nLeaves.findIndex((nLeaves) => nLeaves >= minChoice) - 1);
  const visibleErrors = shuffles.map(({ cvErrors }) =>
    cvErrors.subarray(start).map((error) => Math.min(error, errorCeiling)),
  );
  const chart = createChart(container, {
    description:
      "Cross-validated error against the number of leaves, for each shuffle of the folds",
    x: getLeavesAxis(path),
    y: { label: `Cross-validated ${path.errorName}`, domain: computeDomain(visibleErrors, 0.08) },
    height,
  });
  const earlierErrors = shuffles.slice(0, -1).map(({ cvErrors }) => cvErrors);
  createCanvasLayer(chart).drawCurves({ x: path.nLeaves, ys: earlierErrors, alpha: 0.55 });
  createLine(chart, { x: path.nLeaves, y: path.cvErrors, color: theme.heldOut, name: "cv" });
  const cursor = createVerticalRule(chart);
  drawChoiceMarkers(chart, path);
  createLegend(container, [
    { text: "These folds", color: theme.heldOut },
    ...(earlierErrors.length ? [{ text: "Earlier shuffles", color: theme.data }] : []),
  ]);
  addSubtreeSelection(chart, view);
  return cursor;
}

/**
 * Add a chart of the two sizes that each shuffle selects, and return its cursor.
 * @param {Container} container @param {Path} path @param {number} height
 */
function createChoiceChart(container, path, height) {
  const { shuffles } = path;
  const { theme } = container;
  const firstNumber = shuffles[0].number;
  const nRows = Math.max(MIN_SHUFFLE_ROWS, shuffles.length);
  const chart = createChart(container, {
    description: "The size of the tree that each rule chose, for each shuffle of the folds",
    x: getLeavesAxis(path),
    y: { label: "Shuffle", domain: [firstNumber + nRows - 0.5, firstNumber - 0.5], integer: true },
    height,
    grid: false,
  });
  const cursor = createVerticalRule(chart);
  for (const { number, choices } of shuffles) {
    const x = [choices.oneSe, choices.best];
    createLine(chart, { x, y: [number, number], color: theme.faint, width: 1 });
    for (const { key, ...style } of CHOICE_MARKERS) {
      const marker = createMarker(chart, {
        ...style,
        color: theme.foreground,
        name: `${key}-choice`,
      });
      marker.moveTo(choices[key], number);
    }
  }
  appendHtml(container.element, "div", { class: "tw-legend" }, CHOICE_LEGEND);
  addTooltip(chart, (_, pixelY) => {
    const shuffle = shuffles[Math.round(chart.y.invert(pixelY)) - firstNumber];
    if (!shuffle) return null;
    return [
      `Shuffle ${shuffle.number}`,
      ...CHOICE_MARKERS.map(({ text, key }) => `${text}: ${formatLeafCount(shuffle.choices[key])}`),
    ];
  });
  return cursor;
}

/** @param {Shuffle[]} shuffles */
function formatStatus(shuffles) {
  /** @param {keyof Choices} key */
  function formatSizeRange(key) {
    const [low = 0, high = 0] = extent(shuffles, ({ choices }) => choices[key]);
    return low === high
      ? formatLeafCount(low)
      : `${formatInteger(low)} to ${formatLeafCount(high)}`;
  }
  const prefix = shuffles.length > 1 ? `Over ${shuffles.length} shuffles` : "With these folds";
  return (
    `${prefix}, the minimum has ${formatSizeRange("best")}, ` +
    `and the 1-SE choice ${formatSizeRange("oneSe")}.`
  );
}

/** @param {Container} container @param {PruningView} view @param {number} height */
export function createFoldsTab(container, view, height) {
  const { data, selectedIndex } = view;
  if (data.canReshuffle) {
    createButton(createControlRow(container, { needsKernel: true }), {
      label: "Reshuffle the folds",
      onClick: () => view.callAction("reshuffle"),
    });
  }
  const getCursors = createDynamicRegion(container, (region, /** @type {Path} */ path) => {
    const [left, right] = createPanels(region, [
      { title: "The bottom of the curve, close up" },
      { title: "What each rule chose" },
    ]);
    return [createErrorChart(left, view, path, height), createChoiceChart(right, path, height)];
  });
  if (!data.canReshuffle) {
    createNote(container, "Your folds are fixed, so they cannot be reshuffled.");
  }
  return () => {
    const path = view.getPath();
    for (const cursor of getCursors(path)) cursor.moveTo(path.nLeaves[selectedIndex.get()]);
    return formatStatus(path.shuffles);
  };
}
