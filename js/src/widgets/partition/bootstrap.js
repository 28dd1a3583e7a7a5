// The "bootstrap" tab: the tree on all rows beside the tree on a bootstrap sample.

/** @import { Container } from "../../types.js" */
/** @import { Partition, PartitionView } from "./data.js" */
import { getChartHeight } from "../../charts/chart.js";
import { createButton, createControlRow } from "../../charts/controls.js";
import { createNote, createPanels } from "../../charts/layout.js";
import { createPartitionPlot } from "../../charts/partition-plot.js";
import { createTreeDiagram } from "../../charts/tree-diagram.js";
import { NO_NODE } from "../../charts/tree-model.js";

const MAX_LISTED_SAMPLES = 8;

/** @param {Container} container @param {PartitionView} view */
export function createBootstrapTab(container, view) {
  const { data } = view;
  const { bootstrap, bootstrapRootSplits } = data;
  if (typeof bootstrap === "string") return () => bootstrap;
  const nSplits = view.bindTrait("n_splits");
  createButton(createControlRow(container, { needsKernel: true }), {
    label: "Draw another sample",
    onClick: () => view.callAction("resample"),
  });
  /** @param {string} title @param {Partition} partition */
  const createPanelSpec = (title, { plane }) => ({
    title: plane.isSlice ? `${title}, in a slice` : title,
  });
  const panels = createPanels(container, [
    createPanelSpec("Training rows", data),
    createPanelSpec(`Bootstrap sample ${bootstrapRootSplits.length}`, bootstrap),
  ]);
  const plots = [data, bootstrap].flatMap(({ tree, plane }, index) => {
    const hoveredNode = view.bindState(`hoveredBootstrapNode${index}`, NO_NODE);
    const zoomPath = view.bindTrait(index ? "resampled_zoom_path" : "zoom_path");
    const height = getChartHeight(panels[index].width) - 30;
    return [
      createPartitionPlot(panels[index], tree, plane, { hoveredNode, height }),
      createTreeDiagram(panels[index], tree, { hoveredNode, height: 240, zoomPath }),
    ];
  });
  if (bootstrapRootSplits.length > 1) {
    const latestSplits = bootstrapRootSplits.slice(-MAX_LISTED_SAMPLES).join("; ");
    createNote(container, `First splits of the latest samples: ${latestSplits}.`);
  }
  const mainSplit = data.tree.splitTests[0] || "no split";
  const sampleSplit = bootstrapRootSplits.at(-1);
  return () => {
    for (const plot of plots) plot.update(nSplits.get());
    return mainSplit === sampleSplit
      ? `The first split is ${mainSplit} in both. Look further down.`
      : `The first split is ${mainSplit} on all rows, but ${sampleSplit} on this sample.`;
  };
}
