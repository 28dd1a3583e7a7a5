// The "tree" tab: the partition beside the tree diagram.

/** @import { Container } from "../../types.js" */
/** @import { PartitionView } from "./data.js" */
import { getChartHeight } from "../../charts/chart.js";
import { createPanels } from "../../charts/layout.js";
import { findLoss } from "../../charts/loss-switch.js";
import { createPartitionPlot } from "../../charts/partition-plot.js";
import { createTreeDiagram } from "../../charts/tree-diagram.js";
import { NO_NODE } from "../../charts/tree-model.js";
import { formatError, formatTreeSize } from "./captions.js";

/** @param {Container} container @param {PartitionView} view */
export function createTreeTab(container, view) {
  const { tree, plane, splitOrder, losses, sliceTitle } = view.data;
  const nSplits = view.bindTrait("n_splits");
  const scoring = view.bindTrait("scoring");
  const hoveredNode = view.bindState("hoveredNode", NO_NODE);
  const [left, right] = createPanels(
    container,
    sliceTitle ? [{ title: sliceTitle }, { title: "The whole tree" }] : [{}, {}],
  );
  const height = getChartHeight(left.width) + 40;
  const plots = [
    createPartitionPlot(left, tree, plane, { hoveredNode, height }),
    createTreeDiagram(right, tree, { hoveredNode, height, zoomPath: view.bindTrait("zoom_path") }),
  ];
  const axisLabels = plane.axes.map(({ label }) => label);
  return () => {
    const step = nSplits.get();
    const newestSplit = splitOrder[step - 1] ?? NO_NODE;
    for (const plot of plots) plot.update(step, newestSplit);
    const loss = findLoss(losses, scoring.get());
    const error = formatError(loss, loss.trainErrors[step]);
    const errorText = loss.isMisclassification ? `${error} misclassified` : `${loss.name} ${error}`;
    let splitText = step ? `The newest split is ${tree.splitTests[newestSplit]}.` : "No split yet.";
    if (sliceTitle && step && !axisLabels.includes(tree.featureNames[tree.feature[newestSplit]])) {
      splitText += " That column is not on the axes.";
    }
    if (!splitOrder.length) splitText = "The tree has no split.";
    return `${formatTreeSize(step)}: ${errorText}. ${splitText}`;
  };
}
