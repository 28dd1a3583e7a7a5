// The "partition" tab: a subtree's leaves over the data, beside the pruned tree.

/** @import { Container } from "../../types.js" */
/** @import { PlaneData } from "../../charts/partition-plot.js" */
/** @import { Data, PruningView } from "./data.js" */
import { formatInteger } from "../../charts/format.js";
import { createNote, createPanels } from "../../charts/layout.js";
import { createPartitionPlot } from "../../charts/partition-plot.js";
import { createTreeDiagram } from "../../charts/tree-diagram.js";
import { formatLeafCount } from "./captions.js";

/** @param {Data} data @param {number} index */
function formatStatus({ path, tree, links }, index) {
  const size = formatLeafCount(path.nLeaves[index]);
  if (index === 0) return `${size}: one prediction for every row.`;
  const maxDrawnLeaves = (tree.left.length + 1) / 2;
  if (path.nLeaves[index] > maxDrawnLeaves) {
    const drawnSize = formatLeafCount(maxDrawnLeaves);
    return `${size}: too many to draw, so this shows the ${drawnSize} that last longest.`;
  }
  const isTied = links.isPrunedNext[index][1];
  const cuts = isTied ? "the marked cut, and those that tie with it," : "the marked cut";
  const nextSize = formatInteger(path.nLeavesAfterPruning[index]);
  return `${size}: removing ${cuts} merges them into ${nextSize}.`;
}

/** @param {Container} container @param {PruningView} view @param {number} height */
export function createPartitionTab(
  container,
  { data, selectedIndex, hoveredNode, zoomPath },
  height,
) {
  const { path, tree, links } = data;
  // The tab is offered only if there is a plane.
  const plane = /** @type {PlaneData} */ (data.plane);
  const [left, right] = createPanels(container, [
    { title: "Leaves merge" },
    { title: "The pruned tree" },
  ]);
  const plots = [
    createPartitionPlot(left, tree, plane, { hoveredNode, height }),
    createTreeDiagram(right, tree, { hoveredNode, zoomPath, showPruned: true, height }),
  ];
  if (plane.caption) createNote(container, plane.caption);
  return () => {
    const index = selectedIndex.get();
    for (const plot of plots) plot.update(path.steps[index], links.nodes[index][0]);
    return formatStatus(data, index);
  };
}
