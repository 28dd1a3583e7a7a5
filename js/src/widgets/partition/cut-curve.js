// A chart of the cost of each cut of one feature, and the coordinate and the text of a cut.

/** @import { Container } from "../../types.js" */
/** @import { Axis } from "../../charts/axes.js" */
/** @import { Chart } from "../../charts/chart.js" */
/** @import { CutCurve, StudentCurve } from "./data.js" */
import { range } from "d3-array";
import { computeDomain } from "../../charts/axes.js";
import { createCanvasLayer } from "../../charts/canvas.js";
import { createChart } from "../../charts/chart.js";
import { createLine, createMarker, createVerticalRule } from "../../charts/lines.js";
import { appendLabel } from "../../charts/text.js";

export const NO_CUT = -1;
/** The status text is one sentence, and the partition shades every level of a cut. */
const MAX_LISTED_LEVELS = 30;
const MIN_SIGNIFICANT_DIGITS = 4;

/**
 * Return the codes of the levels that a cut sends left. The number of levels stands for missing.
 * @param {string[]} levels @param {CutCurve} curve @param {number} index
 */
export function getLeftCodes(levels, { thresholds, isOrdered, levelOrder, missingLeft }, index) {
  const threshold = thresholds[index];
  if (!isOrdered) return [threshold];
  const codes = levelOrder ? [...levelOrder.subarray(0, threshold + 1)] : range(threshold + 1);
  return [...codes.sort((a, b) => a - b), ...(missingLeft?.[index] ? [levels.length] : [])];
}

/** @param {string} label @param {string[]} levels @param {number[]} codes in ascending order */
function formatLevelSet(label, levels, codes) {
  const names = codes.filter((code) => code < levels.length).map((code) => levels[code]);
  if (!names.length) return `${label} is missing`;
  const omittedCount = names.length - MAX_LISTED_LEVELS;
  const quoted = names.map((name) => (name.includes(", ") ? `"${name}"` : name));
  const items =
    omittedCount > 1 ? [...quoted.slice(0, MAX_LISTED_LEVELS), `${omittedCount} more`] : quoted;
  const test = names.length === 1 ? `= ${names[0]}` : `in {${items.join(", ")}}`;
  return `${label} ${test}${names.length < codes.length ? " or missing" : ""}`;
}

/**
 * Return the value on `axis` at which a cut is drawn, or its rank if it has a `levelOrder`. It is
 * NaN, which is drawn in the strip for missing values, for the cut that isolates those.
 * @param {Axis} axis @param {CutCurve} curve @param {number} index
 */
export function getCutCoordinate({ levels, domain = [] }, { thresholds, isOrdered }, index) {
  if (!levels) return Math.min(thresholds[index], domain[1]);
  if (isOrdered) return thresholds[index] + 0.5;
  return thresholds[index] < levels.length ? thresholds[index] : NaN;
}

/**
 * Return the test of a cut. The threshold has enough digits to put every row on the same side.
 * @param {Axis} axis @param {CutCurve} curve @param {number} index
 */
export function formatCut({ label, levels }, curve, index) {
  const threshold = curve.thresholds[index];
  if (threshold === Infinity) return `${label} is not missing`;
  const suffix = curve.missingLeft?.[index] ? " or missing" : "";
  if (levels) {
    return curve.isOrdered && !curve.levelOrder
      ? `${label} up to ${levels[threshold]}${suffix}`
      : formatLevelSet(`${label}`, levels, getLeftCodes(levels, curve, index));
  }
  const tolerance = (threshold - curve.maxLeftValues[index]) / 10;
  let nDigits = MIN_SIGNIFICANT_DIGITS;
  while (Math.abs(Number(threshold.toPrecision(nDigits)) - threshold) > tolerance) nDigits++;
  const rounded = Number(threshold.toPrecision(nDigits));
  return `${label} ≤ ${String(rounded).replace(/^-/, "−")}${suffix}`;
}

/**
 * Return the part of a feature's axis that the cuts of one node cover.
 * @param {Axis} axis @param {CutCurve} curve @param {StudentCurve | null} [studentCurve]
 * @returns {Axis}
 */
function fitAxisToCuts(axis, curve, studentCurve) {
  const { maxLeftValues, thresholds, isOrdered, levelOrder } = curve;
  if (levelOrder?.length) {
    const label = curve.isSortedByMean ? `${axis.label}, by mean outcome` : axis.label;
    return { label, levels: Array.from(levelOrder, (code) => axis.levels?.[code] ?? "missing") };
  }
  if (axis.levels) return { ...axis, missing: axis.missing && !isOrdered };
  if (!thresholds.length) return { ...axis, missing: false };
  const domain = computeDomain([maxLeftValues, thresholds, studentCurve?.thresholds ?? []], 0.03);
  return { ...axis, missing: false, integer: false, domain };
}

/** @param {Chart} chart @param {StudentCurve} studentCurve @param {string} [featureName] */
function drawStudentCurve(chart, { thresholds, costs, firstMismatch }, featureName) {
  const color = chart.theme.student;
  const name = `student on ${featureName}`;
  createLine(chart, { x: thresholds, y: costs, color, width: 1.75, step: true, name });
  if (firstMismatch === null) return;
  const rule = createVerticalRule(chart, {
    color,
    dash: "3 3",
    width: 1.5,
    name: "first mismatch",
  });
  rule.moveTo(thresholds[firstMismatch]);
}

/**
 * @param {Container} container
 * @param {{ featureAxis: Axis, costAxis: Axis, curve: CutCurve,
 *   studentCurve?: StudentCurve | null, height: number }} options
 */
export function createCutChart(container, { featureAxis, costAxis, curve, studentCurve, height }) {
  const { theme } = container;
  const axis = fitAxisToCuts(featureAxis, curve, studentCurve);
  const description = `The cost of each cut on ${featureAxis.label}`;
  const chart = createChart(container, { description, x: axis, y: costAxis, height });
  const coordinates = curve.costs.map((_, index) => getCutCoordinate(axis, curve, index));
  const color = theme.training;
  if (!coordinates.length) {
    const { left, right, top, bottom } = chart;
    appendLabel(chart.foreground, "No cut is possible in this leaf", {
      x: (left + right) / 2,
      y: (top + bottom) / 2,
      maxWidth: right - left,
      anchor: "middle",
      halo: true,
    });
  } else if (axis.levels) {
    const radius = Math.max(1.5, Math.min(4.5, 150 / coordinates.length));
    createCanvasLayer(chart).drawPoints({
      x: coordinates,
      y: curve.costs,
      color,
      radius,
      alpha: 1,
    });
  } else {
    // The cost is constant from one observed value to the next.
    const x = [...curve.maxLeftValues, coordinates.at(-1) ?? NaN];
    const y = [...curve.costs, curve.costs.at(-1) ?? NaN];
    // A wide, translucent line stays visible behind a student's curve that coincides with it.
    const stroke = studentCurve && { width: 7, opacity: 0.35 };
    createLine(chart, { x, y, color, step: true, ...stroke, name: `cost of ${axis.label}` });
  }
  if (studentCurve) drawStudentCurve(chart, studentCurve, axis.label);
  const cursor = createVerticalRule(chart);
  const treeMarker = createMarker(chart, {
    color: theme.fit,
    shape: "diamond",
    radius: 8,
    name: "tree cut marker",
  });
  const userMarker = createMarker(chart, {
    color: theme.chosen,
    radius: 6,
    name: "user cut marker",
  });

  return {
    chart,
    /**
     * Mark the user's cut and the tree's. `NO_CUT` hides a mark.
     * @param {number} userIndex @param {number} treeIndex
     */
    update(userIndex, treeIndex) {
      cursor.moveTo(coordinates[userIndex]);
      cursor.element.style.display = userIndex === NO_CUT ? "none" : "";
      userMarker.moveTo(coordinates[userIndex], curve.costs[userIndex] ?? NaN);
      treeMarker.moveTo(coordinates[treeIndex], curve.costs[treeIndex] ?? NaN);
    },
  };
}
