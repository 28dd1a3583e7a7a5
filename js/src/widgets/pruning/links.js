// The "links" tab: a subtree's weakest links as a bar chart, beside the pruned tree.

/** @import { Container } from "../../types.js" */
/** @import { TreeData } from "../../charts/tree-model.js" */
/** @import { Data, PruningView } from "./data.js" */
import { range } from "d3-array";
import { createSurface } from "../../charts/chart.js";
import { createButton, createControlRow } from "../../charts/controls.js";
import { appendSvg, setAttributes } from "../../charts/dom.js";
import { formatNumber } from "../../charts/format.js";
import { createPanels } from "../../charts/layout.js";
import { addTooltip } from "../../charts/pointer.js";
import { formatSplitLabel } from "../../charts/split-label.js";
import { appendLabel, LINE_HEIGHT, measureText, truncateText } from "../../charts/text.js";
import { createTreeDiagram } from "../../charts/tree-diagram.js";
import { NO_NODE } from "../../charts/tree-model.js";
import { formatLeafCount } from "./captions.js";

const ROW_HEIGHT = 52;
const MIN_LABEL_GAP = 12;
/** The label of a link whose split was truncated from the tree that was sent. */
const TRUNCATED_LABEL = "A split too deep to draw";

/** Return the weakest links of a subtree, in order. @param {Data} data @param {number} index */
function getLinks({ links, tree }, index) {
  const nodes = links.nodes[index];
  return range(nodes.length)
    .filter((rank) => nodes[rank] !== NO_NODE)
    .map((rank) => ({
      node: nodes[rank],
      label: tree.splitTests[nodes[rank]] || TRUNCATED_LABEL,
      costIncrease: links.costIncreases[index][rank],
      nLeavesRemoved: links.nLeavesRemoved[index][rank],
      costPerLeaf: links.costsPerLeaf[index][rank],
      isPrunedNext: Boolean(links.isPrunedNext[index][rank]),
    }));
}

/** Return the test at `node`, shortened to `width` pixels. @param {TreeData} tree @param {number} node @param {number} width */
function formatShortLabel(tree, node, width) {
  if (!tree.splitTests[node]) return TRUNCATED_LABEL;
  const { name, test } = formatSplitLabel(tree, node, 0.6 * width);
  return `${truncateText(name, width - measureText(` ${test}`, true), true)} ${test}`;
}

/**
 * Add the bar chart, and return a function that draws the links of the selected subtree.
 * @param {Container} container @param {PruningView} view
 */
function createLinkChart(container, { data, selectedIndex, hoveredNode }) {
  const { theme, width } = container;
  const surface = createSurface(
    container,
    ROW_HEIGHT * data.links.nodes[0].length,
    "The branches that earn least for each leaf, weakest first",
  );
  addTooltip(
    surface,
    (_, pixelY) => {
      const link = getLinks(data, selectedIndex.get())[Math.floor(pixelY / ROW_HEIGHT)];
      hoveredNode.set(link?.node ?? NO_NODE);
      if (!link) return null;
      return [
        link.label,
        `Cutting here saves ${formatLeafCount(link.nLeavesRemoved)}`,
        `and adds ${formatNumber(link.costIncrease)} to the ${data.costName}`,
      ];
    },
    () => hoveredNode.set(NO_NODE),
  );
  return () => {
    const links = getLinks(data, selectedIndex.get());
    const maxCostPerLeaf = Math.max(...links.map(({ costPerLeaf }) => costPerLeaf)) || 1;
    surface.foreground.replaceChildren();
    if (!links.length) {
      appendLabel(surface.foreground, "Only the root is left.", { x: 0, y: LINE_HEIGHT });
    }
    for (const [rank, link] of links.entries()) {
      const { node, label, costIncrease, nLeavesRemoved, costPerLeaf, isPrunedNext } = link;
      const row = appendSvg(surface.foreground, "g", { "data-name": "link" });
      const y = rank * ROW_HEIGHT + LINE_HEIGHT;
      const ratio = formatNumber(costPerLeaf);
      const equation = `${formatNumber(costIncrease)} ÷ ${formatLeafCount(nLeavesRemoved)} = ${ratio}`;
      const equationFits = measureText(label + equation, true) + MIN_LABEL_GAP <= width;
      const valueText = equationFits ? equation : ratio;
      const labelWidth = width - measureText(valueText, true) - MIN_LABEL_GAP;
      const shortLabel = formatShortLabel(data.tree, node, labelWidth);
      appendLabel(row, shortLabel, { x: 0, y, bold: isPrunedNext });
      appendLabel(row, valueText, { x: width, y, anchor: "end", bold: isPrunedNext });
      appendSvg(row, "rect", {
        y: y + 12,
        width: Math.max(1, (width * costPerLeaf) / maxCostPerLeaf),
        height: 12,
        rx: 2,
        fill: isPrunedNext
          ? theme.chosen
          : theme.mixWithBackground(theme.data, node === hoveredNode.get() ? 0.9 : 0.45),
      });
    }
  };
}

/** @param {Data} data @param {number} index */
function formatStatus(data, index) {
  const { nLeaves, nLeavesAfterPruning, maxAlphas } = data.path;
  const size = formatLeafCount(nLeaves[index]);
  if (index === 0) return `${size}: there is nothing left to cut.`;
  const [{ label }, secondLink] = getLinks(data, index);
  const name = label === TRUNCATED_LABEL ? label.toLowerCase() : `“${label}”`;
  const subject = secondLink?.isPrunedNext
    ? "several links tie for weakest"
    : `the weakest link is ${name}`;
  return (
    `${size}: ${subject}, worth ${formatNumber(maxAlphas[index])} for each leaf. ` +
    `At that alpha the tree falls to ${formatLeafCount(nLeavesAfterPruning[index])}.`
  );
}

/** @param {Container} container @param {PruningView} view @param {number} height */
export function createLinksTab(container, view, height) {
  const { data, nLeaves, selectedIndex, hoveredNode, zoomPath } = view;
  const pruneButton = createButton(createControlRow(container), {
    label: "Cut the weakest link",
    onClick() {
      const index = selectedIndex.get();
      if (index > 0) nLeaves.set(data.path.nLeavesAfterPruning[index]);
    },
  });
  const [left, right] = createPanels(container, [
    { title: `Rise in ${data.costName} for each leaf cut`, weight: 2 },
    { title: "The next cut is ringed", weight: 3 },
  ]);
  const updateChart = createLinkChart(left, view);
  const diagram = createTreeDiagram(right, data.tree, {
    hoveredNode,
    zoomPath,
    showPruned: true,
    height,
  });
  return () => {
    const index = selectedIndex.get();
    updateChart();
    diagram.update(data.path.steps[index], data.links.nodes[index][0]);
    setAttributes(pruneButton, { "aria-disabled": index === 0 });
    return formatStatus(data, index);
  };
}
