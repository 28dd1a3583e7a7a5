// The "tree" tab: a diagram of the next round's tree, linked to the residuals it is fitted to.

/** @import { Container } from "../../types.js" */
/** @import { TreeData } from "../../charts/tree-model.js" */
/** @import { Payload } from "./payload.js" */
/** @import { State } from "./state.js" */
import { max, range } from "d3-array";
import { appendHtml } from "../../charts/dom.js";
import { formatCount, formatNumber } from "../../charts/format.js";
import { createDynamicRegion, createNote, createPanels } from "../../charts/layout.js";
import { createTreeDiagram } from "../../charts/tree-diagram.js";
import { NO_NODE } from "../../charts/tree-model.js";
import { describeLastRound } from "./captions.js";
import { formatRate, formatRound } from "./format.js";
import { createResidualPanel } from "./scatter-panels.js";

const HEIGHT = 340;
const LEAF_TEXT = ["", "", "", "", null];

/**
 * Return one tree of the payload, its shrunk node values, and the leaf of each training row.
 * @param {Payload} data @param {number} treeIndex
 */
function decodeTree({ diagrams, scores, rows, learningRate }, treeIndex) {
  const { nodeOffsets } = diagrams;
  const [left, right, splitIndices, shrunkValues] = [
    diagrams.left,
    diagrams.right,
    diagrams.splitIndices,
    diagrams.values,
  ].map((array) => array.subarray(nodeOffsets[treeIndex], nodeOffsets[treeIndex + 1]));
  const rowNodes = scores.leafIndices[treeIndex]
    .subarray(0, rows.nTraining)
    .map((leaf) => diagrams.leafNodes[scores.leafOffsets[treeIndex] + leaf]);
  const rowCounts = new Float64Array(left.length);
  for (const node of rowNodes) rowCounts[node]++;
  const texts = Array.from(splitIndices, (index) => diagrams.splitTexts[index] ?? LEAF_TEXT);
  /** @type {TreeData["ruleFragments"]} */
  const ruleFragments = [{ 0: diagrams.rootRule }];
  // Children have higher indices than their parent, so this order is bottom-up.
  for (const node of range(left.length).reverse()) {
    if (left[node] === NO_NODE) continue;
    rowCounts[node] = rowCounts[left[node]] + rowCounts[right[node]];
    const [, , leftFragment, rightFragment, firstFragment] = texts[node];
    // A fragment has the index of its split node, since these indices increase along a path.
    /** @type {Record<number, string>} */
    const revised = firstFragment === null ? {} : { 0: firstFragment };
    ruleFragments[left[node]] = { ...revised, [node]: leftFragment };
    ruleFragments[right[node]] = { ...revised, [node]: rightFragment };
  }
  const prediction = shrunkValues.map((value) => value / (learningRate || 1));
  const maxMagnitude = max(prediction, Math.abs) || 1;
  /** @type {TreeData} */
  const tree = {
    left,
    right,
    step: shrunkValues.map((value) => (Number.isNaN(value) ? 0 : Infinity)),
    // `featureNames` is indexed by node, so each node has its own feature index.
    feature: left.map((_, node) => node),
    featureNames: texts.map(([name]) => name),
    splitTests: texts.map(([, splitTest]) => splitTest),
    ruleFragments,
    rowCounts,
    prediction,
    proportions: null,
    outcome: "",
    classes: null,
    range: [-maxMagnitude, maxMagnitude],
  };
  return { tree, rowNodes, shrunkValues };
}

/** Return the leaves of the subtree at `node`. @param {TreeData} tree @param {number} node @returns {number[]} */
const listLeaves = (tree, node) =>
  tree.left[node] === NO_NODE
    ? [node]
    : [tree.left[node], tree.right[node]].flatMap((child) => listLeaves(tree, child));

/** @param {Container} container @param {State} state */
export function createTreeTab(container, state) {
  const { view, data, staged } = state;
  const hoveredNode = view.bindState("hoveredNode", NO_NODE);
  const rateText = data.learningRate === null ? null : formatRate(data.learningRate);

  /**
   * Return an update function, which returns the rows in the hovered node if there is one.
   * @param {Container} region @param {number | null} treeIndex null after the last round
   */
  function createDiagram(region, treeIndex) {
    if (treeIndex === null) return () => undefined;
    const { tree, rowNodes, shrunkValues } = decodeTree(data, treeIndex);
    // Hovering over a row highlights its leaf. A node of the previous tree may not exist in this one.
    const getHoveredNode = () =>
      rowNodes[state.hoveredRow.get()] ??
      (hoveredNode.get() < shrunkValues.length ? hoveredNode.get() : NO_NODE);
    const diagram = createTreeDiagram(region, tree, {
      hoveredNode: { ...hoveredNode, get: getHoveredNode },
      zoomPath: view.bindTrait("zoom_path"),
      height: HEIGHT,
      describeLeaf: (node) =>
        Number.isNaN(shrunkValues[node])
          ? "Deeper splits are not shown"
          : `Adds ${rateText ? `${rateText} × ${formatNumber(tree.prediction[node])} = ` : ""}${formatNumber(shrunkValues[node])}`,
    });
    return () => {
      diagram.update(0);
      if (getHoveredNode() === NO_NODE) return undefined;
      const leaves = new Set(listLeaves(tree, getHoveredNode()));
      return range(rowNodes.length).filter((row) => leaves.has(rowNodes[row]));
    };
  }

  const [left, right] = createPanels(container, [
    { weight: 1.6, minWidth: 440 },
    { minWidth: 260 },
  ]);
  const title = appendHtml(left.element, "div", { class: "tw-title" });
  const getDiagramUpdate = createDynamicRegion(left, createDiagram, HEIGHT);
  const height = right.isStacked ? 250 : HEIGHT;
  const updateResiduals = createResidualPanel(right, state, { height });
  if (data.rows.nTraining < data.rows.nTrainingTotal) {
    createNote(container, "n counts the rows that are drawn.");
  }
  return () => {
    const [values, output] = [state.computeRoundValues(), state.getOutput()];
    const treeIndex = staged.getNextTreeIndex(values.checkpoint, output);
    const updateDiagram = getDiagramUpdate(values.tree ? treeIndex : null);
    updateResiduals(values, { emphasizedRows: updateDiagram() });
    const classSuffix = data.outputClasses.length > 1 ? ` for ${data.outputClasses[output]}` : "";
    const treeName = `Tree ${formatRound(values.round + 1)}${classSuffix}`;
    title.textContent = values.tree ? `${treeName}, ${state.shrinkage}` : "No more trees";
    if (!values.tree) return describeLastRound(state);
    const leafCount = formatCount(data.diagrams.nLeaves[treeIndex], "leaf", "leaves");
    return `${treeName} has ${leafCount}. A row's leaf${rateText ? `, times ${rateText},` : ""} is added to its ${state.scoreName}.`;
  };
}
