// Queries on a serialised tree: its structure at a step, and its nodes' colours and descriptions.
//
// One tree encodes a sequence of nested subtrees. The subtree at step `s` has every split whose
// `step` is at most `s`.

/** @import { Theme } from "../types.js" */
import { createRangeFormatter, formatCount, formatPercent } from "./format.js";

/**
 * A tree from treewidgets/widgets/tree_payload.py. Arrays are indexed by node unless noted. The
 * root is node 0, and a child's index is greater than its parent's.
 * @typedef {object} TreeData
 * @property {Float64Array} left `NO_NODE` for a leaf, or where the children were not sent
 * @property {Float64Array} right
 * @property {Float64Array} step the first step at which the node is split
 * @property {Float64Array} feature
 * @property {string[]} featureNames indexed by feature
 * @property {string[]} splitTests the test that sends a row to the left child
 * @property {Record<number, string>[]} ruleFragments the fragments of the node's rule that differ
 *   from its parent's, by index, with gaps allowed; see treewidgets/viewmodels/rule_fragments.py
 * @property {Float64Array} rowCounts the row count
 * @property {Float64Array} prediction a number, or a class index
 * @property {Float64Array[] | null} proportions the class proportions
 * @property {ClassShares | null} [shares]
 * @property {string} outcome the outcome's name
 * @property {string[] | null} classes the class names
 * @property {[number, number]} range the domain of the colour scale
 */

/**
 * How class shares are shown; see treewidgets/viewmodels/class_shares.py.
 * @typedef {object} ClassShares
 * @property {number | null} reportedClass null if each node reports its predicted class
 * @property {string[]} texts each node's share of the reported class
 * @property {Float64Array} opacities of the predicted class's colour in each node's fill
 */

export const NO_NODE = -1;
const MAX_LISTED_CLASSES = 4;

/**
 * Return black or white, whichever contrasts more with `fill`.
 * @param {string} fill in the form `rgb(r, g, b)`
 */
export function getContrastColor(fill) {
  const [red, green, blue] = (fill.match(/\d+/g) ?? []).map(Number);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 122 ? "#000000" : "#ffffff";
}

/** @typedef {ReturnType<typeof createTreeModel>} TreeModel */

/** @param {TreeData} tree @param {Theme} theme */
export function createTreeModel(tree, theme) {
  const { left, right, prediction, classes, proportions, shares } = tree;
  const nodeCount = left.length;
  const parent = new Int32Array(nodeCount).fill(NO_NODE);
  for (let node = 0; node < nodeCount; node++) {
    if (left[node] !== NO_NODE) parent[left[node]] = parent[right[node]] = node;
  }
  const [low, high] = tree.range;
  const formatOutcome = createRangeFormatter(low, high);

  /** @param {number} node @param {number} step */
  const isSplit = (node, step) => tree.step[node] <= step && left[node] !== NO_NODE;

  /** Return the nodes from the root to `node`, inclusive. @param {number} node */
  function getPath(node) {
    const path = [];
    for (let current = node; current !== NO_NODE; current = parent[current]) path.push(current);
    return path.reverse();
  }

  /** Return the branches from the root to `node`, such as "LRL". @param {number} node */
  const encodePath = (node) =>
    getPath(node)
      .slice(1)
      .map((child) => (left[parent[child]] === child ? "L" : "R"))
      .join("");

  /** Return the node that a result of `encodePath` leads to, or `NO_NODE`. @param {string} path */
  const decodePath = (path) =>
    [...path].reduce((node, branch) => (branch === "L" ? left : right)[node] ?? NO_NODE, 0);

  /**
   * Map each node outside the subtree at `step` to the leaf above it, and each other node to itself.
   * @param {number} step
   */
  function mapNodesToLeaves(step) {
    const leafByNode = new Int32Array(nodeCount);
    for (let node = 1; node < nodeCount; node++) {
      leafByNode[node] = isSplit(parent[node], step) ? node : leafByNode[parent[node]];
    }
    return leafByNode;
  }

  /** @param {number} step */
  function getLeaves(step) {
    const leafByNode = mapNodesToLeaves(step);
    return [...leafByNode.keys()].filter(
      (node) => leafByNode[node] === node && !isSplit(node, step),
    );
  }

  /** Return the rule that selects the rows of `node`. @param {number} node */
  function formatRule(node) {
    const updates = getPath(node).map((ancestor) => tree.ruleFragments[ancestor]);
    return Object.assign([], ...updates).join("");
  }

  /** @param {number} value */
  const getOutcomeColor = (value) =>
    theme.getSequentialColor(high > low ? (value - low) / (high - low) : 0.5);

  /** For a classifier, a purer node has a more saturated fill. @param {number} node */
  function getFillColor(node) {
    if (!shares) return getOutcomeColor(prediction[node]);
    return theme.mixWithBackground(theme.getClassColor(prediction[node]), shares.opacities[node]);
  }

  /** @param {number} node */
  const formatPrediction = (node) =>
    classes ? classes[prediction[node]] : formatOutcome(prediction[node]);

  /** Return tooltip lines: the rule, the row count, then the prediction. @param {number} node */
  function describeNode(node) {
    const lines = [formatRule(node), formatCount(tree.rowCounts[node], "row")];
    if (!proportions || !classes) {
      return [...lines, `Predicts ${tree.outcome} = ${formatPrediction(node)}`];
    }
    const rankedClasses = [...classes.keys()]
      .filter((index) => proportions[node][index] > 0)
      .sort((a, b) => proportions[node][b] - proportions[node][a]);
    for (const index of rankedClasses.slice(0, MAX_LISTED_CLASSES)) {
      const share = proportions[node][index];
      const decimals = share < 1 && Math.min(share, 1 - share) < 0.0095 ? 1 : 0;
      lines.push(`${tree.outcome} = ${classes[index]}: ${formatPercent(share, decimals)}`);
    }
    const omittedCount = rankedClasses.length - MAX_LISTED_CLASSES;
    if (omittedCount > 0) {
      lines.push(`and ${formatCount(omittedCount, "more class", "more classes")}`);
    }
    return lines;
  }

  return {
    parent,
    isSplit,
    getPath,
    encodePath,
    decodePath,
    mapNodesToLeaves,
    getLeaves,
    formatRule,
    getOutcomeColor,
    getFillColor,
    formatPrediction,
    formatOutcome,
    describeNode,
  };
}
