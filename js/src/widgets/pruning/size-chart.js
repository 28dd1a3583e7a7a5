// What the charts against the number of leaves share: their axis, markers and pointer handling.

/** @import { Axis } from "../../charts/axes.js" */
/** @import { Chart } from "../../charts/chart.js" */
/** @import { Path, PruningView, Subtrees } from "./data.js" */
import { leastIndex } from "d3-array";
import { formatNumber } from "../../charts/format.js";
import { createMarker } from "../../charts/lines.js";
import { addDragHandler, addTooltip } from "../../charts/pointer.js";
import { CHOICE_MARKERS, formatLeafCount } from "./captions.js";

const MAX_LINEAR_SCALE_LEAVES = 12;

/** @param {Subtrees} path @returns {Axis} */
export function getLeavesAxis({ nLeaves }) {
  const maxLeaves = nLeaves[nLeaves.length - 1];
  if (maxLeaves <= MAX_LINEAR_SCALE_LEAVES) {
    return { label: "Leaves", domain: [0.6, maxLeaves + 0.4], integer: true };
  }
  return { label: "Leaves (log scale)", domain: [0.9, maxLeaves], log: true, integer: true };
}

/** Return the cross-validated error of the subtree of a size. @param {Path} path @param {number} nLeaves */
export const getCvError = (path, nLeaves) => path.cvErrors[path.nLeaves.indexOf(nLeaves)];

/** Mark the 1-SE choice and the minimum on the curve. @param {Chart} chart @param {Path} path */
export function drawChoiceMarkers(chart, path) {
  for (const { key, ...style } of CHOICE_MARKERS) {
    const marker = createMarker(chart, { ...style, color: chart.theme.foreground, name: key });
    marker.moveTo(path.choices[key], getCvError(path, path.choices[key]));
  }
}

/**
 * Make `chart` describe the subtree nearest to the pointer, and select it on a drag.
 * @param {Chart} chart @param {PruningView} view
 */
export function addSubtreeSelection(chart, { getPath, selectedIndex }) {
  const path = getPath();
  /** @param {number} pixelX */
  const getNearestIndex = (pixelX) =>
    leastIndex(path.nLeaves, (nLeaves) => Math.abs(chart.x(nLeaves) - pixelX)) ?? 0;
  addDragHandler(chart, (pixelX) => selectedIndex.set(getNearestIndex(pixelX)));
  addTooltip(chart, (pixelX) => {
    const index = getNearestIndex(pixelX);
    const standardError = formatNumber(path.standardErrors[index], 2);
    return [
      formatLeafCount(path.nLeaves[index]),
      `Cross-validated: ${formatNumber(path.cvErrors[index])} ± ${standardError}`,
      `Training: ${formatNumber(path.trainErrors[index])}`,
      path.alphaIntervals[index],
    ];
  });
}
