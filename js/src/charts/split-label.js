// Breaks a split's label into lines. Only names are truncated, so the test keeps its meaning.

/** @import { TreeData } from "./tree-model.js" */
import { measureText, truncateText, wrapText } from "./text.js";

const UNTRUNCATED_TEST = /^([≤<]|is )/;
const PRESERVED_SUFFIX = /(, \d+ more\})?(,? or missing)?$/;
const MIN_TEST_WIDTH = 60;

/**
 * @typedef {object} LabelSize
 * @property {number} lineWidth the width at which lines are broken, in pixels
 * @property {number} maxWidth the width at which a line that cannot be broken is truncated
 * @property {number} maxLines for each of the feature name and the test
 */

/**
 * Return `text` in at most `size.maxLines` lines, followed by `suffix`, which is never truncated.
 * @param {string} text @param {LabelSize} size @param {boolean} [isBold] @param {string} [suffix]
 */
export function fitLabel(text, { lineWidth, maxWidth, maxLines }, isBold = false, suffix = "") {
  const lines = wrapText(text, lineWidth, isBold);
  const lastLine = lines.splice(Math.min(maxLines, lines.length) - 1).join(" ");
  const lastWidth = Math.max(MIN_TEST_WIDTH, maxWidth - measureText(suffix));
  return [
    ...lines.map((line) => truncateText(line, maxWidth, isBold)),
    truncateText(lastLine, lastWidth, isBold) + suffix,
  ];
}

/**
 * Return the lines of the feature name and of the test of the split at `node`.
 * @param {TreeData} tree @param {number} node @param {LabelSize} size
 */
export function formatSplitLines(tree, node, size) {
  const name = tree.featureNames[tree.feature[node]];
  const test = tree.splitTests[node].slice(name.length + 1);
  const nameLines = fitLabel(name, size, true);
  if (UNTRUNCATED_TEST.test(test)) return { nameLines, testLines: [test] };
  const [suffix] = test.match(PRESERVED_SUFFIX) ?? [""];
  const prefix = test.slice(0, test.length - suffix.length);
  return { nameLines, testLines: fitLabel(prefix, size, false, suffix) };
}

/**
 * Return the feature name of the split at `node`, and its test in about `maxWidth` pixels.
 * @param {TreeData} tree @param {number} node @param {number} maxWidth
 */
export function formatSplitLabel(tree, node, maxWidth) {
  const size = { lineWidth: maxWidth, maxWidth, maxLines: 1 };
  const [test] = formatSplitLines(tree, node, size).testLines;
  return { name: tree.featureNames[tree.feature[node]], test };
}
