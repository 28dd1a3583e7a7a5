// The "cut" tab: the user chooses a cut of the leaf that is split next, then reveals the tree's.

/** @import { Container } from "../../types.js" */
/** @import { Axis, Scale } from "../../charts/axes.js" */
/** @import { Candidate, PartitionView } from "./data.js" */
import { least, range } from "d3-array";
import { computeDomain } from "../../charts/axes.js";
import { getChartHeight } from "../../charts/chart.js";
import { createCheckbox, createControlRow, createSlider } from "../../charts/controls.js";
import { formatCount, formatNumber } from "../../charts/format.js";
import { createDynamicRegion, createNote, createPanels } from "../../charts/layout.js";
import { createLegend } from "../../charts/legend.js";
import { createPartitionPlot } from "../../charts/partition-plot.js";
import { addDragHandler } from "../../charts/pointer.js";
import { measureText } from "../../charts/text.js";
import { createTreeModel, NO_NODE } from "../../charts/tree-model.js";
import { createCutChart, formatCut, getCutCoordinate, NO_CUT } from "./cut-curve.js";
import { createCutOverlay } from "./cut-overlay.js";
import { bindCutState } from "./cut-state.js";

/** A drag in the partition selects the axis along which it first moves this many pixels. */
const MIN_DRAG_DISTANCE = 6;

/** @param {Container} container @param {PartitionView} view */
export function createCutTab(container, view) {
  const { tree, plane, splitOrder, cuts, costName, studentReport, selectedFeatures } = view.data;
  if (studentReport) {
    const note = createNote(container, studentReport.message, { error: !studentReport.passed });
    note.classList.add("tw-partition-student-report");
  }
  if (!costName) return () => `This view has no curve for criterion="${view.data.criterion}".`;
  if (!cuts.length) return () => "The tree has no split.";
  const { theme } = container;
  const treeModel = createTreeModel(tree, theme);
  const nSplits = view.bindTrait("n_splits");
  const getStep = () => Math.min(nSplits.get(), cuts.length - 1);
  /** @type {Axis[]} */
  const axes = plane.axes.map((axis) => ({
    ...axis,
    domain: computeDomain([axis.domain], 0.03),
    levels: axis.levels ?? (axis.levelCount ? range(axis.levelCount).map(String) : null),
  }));
  // One slider runs through the cuts of the first feature, then those of the second.
  /** @type {Candidate[][]} */
  const candidatesByStep = cuts.map(({ curves }) =>
    curves.flatMap((curve, axis) =>
      range(curve.costs.length).map((index) => ({ curve, axis, index })),
    ),
  );
  const getCandidates = () => candidatesByStep[getStep()];
  const { candidateIndex, isRevealed } = bindCutState(view, getStep);
  /** @returns {Candidate | undefined} */
  const getUserCut = () => getCandidates()[candidateIndex.get()];

  /** @param {Candidate | undefined} cut */
  const formatCandidate = (cut) => (cut ? formatCut(axes[cut.axis], cut.curve, cut.index) : "none");
  const controls = createControlRow(container);
  const suffix = axes.some(({ missing }) => missing) ? " or missing" : "";
  const nameWidths = selectedFeatures.map((name) => measureText(name + suffix, true));
  createSlider(controls, {
    label: "Your cut",
    value: candidateIndex,
    min: NO_CUT,
    max: () => getCandidates().length - 1,
    format: (index) => formatCandidate(getCandidates()[index]),
    valueWidth: (axes.some(({ levels }) => levels) ? 170 : 100) + Math.max(...nameWidths),
  });
  createCheckbox(controls, { label: "Reveal the tree's choice", value: isRevealed });

  const [left, right] = createPanels(
    container,
    view.data.sliceTitle
      ? [{ title: view.data.sliceTitle }, { title: "All rows of the leaf" }]
      : [{}, {}],
  );
  const height = getChartHeight(left.width) + 40;
  const partitionPlot = createPartitionPlot(left, tree, plane, { height });
  const overlay = createCutOverlay(partitionPlot, axes);
  const getCutCharts = createDynamicRegion(right, createCutCharts);
  createLegend(right, [
    { text: "Your cut", color: theme.chosen, shape: "circle" },
    { text: "The tree's choice", color: theme.fit, shape: "diamond" },
    ...(studentReport?.curves.some(Boolean)
      ? [{ text: "Your split_rss, at 0 splits", color: theme.student }]
      : []),
  ]);
  const leafNote = createNote(container);

  /**
   * Select the cut of the feature on `axis` that `scale` draws nearest to `pixel`.
   * @param {number} axis @param {Scale} scale @param {number} pixel
   * @param {boolean} [isInPartition] there, a cut of sorted levels is at the last level that it adds
   */
  function selectNearestCut(axis, scale, pixel, isInPartition) {
    const candidates = getCandidates();
    const drawnAxis = { ...axes[axis], domain: scale.domain() };
    /** @param {Candidate} cut */
    function getCoordinate({ curve, index }) {
      if (!isInPartition || !curve.levelOrder) return getCutCoordinate(drawnAxis, curve, index);
      const code = curve.levelOrder[curve.thresholds[index]];
      return code === drawnAxis.levels?.length ? NaN : code;
    }
    const indices = range(candidates.length).filter((index) => candidates[index].axis === axis);
    const nearestIndex = least(indices, (index) =>
      Math.abs(scale(getCoordinate(candidates[index])) - pixel),
    );
    if (nearestIndex !== undefined) candidateIndex.set(nearestIndex);
  }

  let dragStart = { x: 0, y: 0 };
  /** @type {number | undefined} */
  let dragAxis;
  /**
   * Move the user's cut along the axis of the drag, or for a click along its current axis.
   * @param {number} x @param {number} y @param {string} phase
   */
  function handlePartitionDrag(x, y, phase) {
    if (phase === "start") [dragStart, dragAxis] = [{ x, y }, undefined];
    const [distanceX, distanceY] = [Math.abs(x - dragStart.x), Math.abs(y - dragStart.y)];
    if (Math.max(distanceX, distanceY) >= MIN_DRAG_DISTANCE) {
      dragAxis ??= axes.length > 1 && distanceY > distanceX ? 1 : 0;
    }
    const axis = dragAxis ?? getUserCut()?.axis ?? 0;
    selectNearestCut(
      axis,
      axis ? partitionPlot.chart.y : partitionPlot.chart.x,
      axis ? y : x,
      true,
    );
  }
  addDragHandler(partitionPlot.chart, handlePartitionDrag, { vertical: axes.length > 1 });

  /** Add a chart for each feature, on one cost scale. @param {Container} region @param {number} step */
  function createCutCharts(region, step) {
    const { curves, unsplitCost } = cuts[step];
    const studentCurves = step === 0 ? (studentReport?.curves ?? []) : [];
    const costs = [...curves, ...studentCurves].map((curve) => curve?.costs ?? []);
    const domain = computeDomain([...costs, [unsplitCost]], 0.08);
    const label = `${costName?.replace(/^./, (letter) => letter.toUpperCase())} after the cut`;
    return curves.map((curve, axis) => {
      // Of two stacked charts, the first is taller, to make room for the label.
      const stackedHeight = Math.max(160, height / 2) + (axis ? -10 : 10);
      const cutChart = createCutChart(region, {
        featureAxis: axes[axis],
        costAxis: { label: axis ? undefined : label, domain },
        curve,
        studentCurve: studentCurves[axis],
        height: axes.length === 1 ? height : stackedHeight,
      });
      addDragHandler(cutChart.chart, (pixelX) => selectNearestCut(axis, cutChart.chart.x, pixelX));
      return cutChart;
    });
  }

  /** @param {number} step */
  function formatLeafNote(step) {
    const node = splitOrder[step];
    const condition = step ? ` where ${treeModel.formatRule(node)}` : "";
    return [
      `Split ${step + 1} cuts the ${formatCount(tree.rowCounts[node], "row")}${condition}.`,
      nSplits.get() > step ? "This view goes no further." : "Drag in any panel to move your cut.",
      partitionPlot.getRectangles(node).length ? "" : "This leaf is outside the slice.",
      cuts[step].curves.some(({ isSortedByMean }) => isSortedByMean)
        ? "With the levels sorted by mean outcome, a cut sends left those before it."
        : "",
      isRevealed.get() && !cuts[step].isSplitOptimal
        ? "The tree's choice is not the lowest point here: it used another column, other rows, a constraint or chance."
        : "",
    ]
      .filter(Boolean)
      .join(" ");
  }

  /** @param {number} step @param {Candidate | undefined} userCut */
  function formatStatus(step, userCut) {
    const { unsplitCost, splitCost } = cuts[step];
    const promptText = getCandidates().length
      ? `Place your cut. Without one, ${costName} is ${formatNumber(unsplitCost, 4)}.`
      : "This leaf cannot be cut on the features shown.";
    const userText = userCut
      ? `Your cut, ${formatCandidate(userCut)}, takes ${costName} from ` +
        `${formatNumber(unsplitCost, 4)} to ${formatNumber(userCut.curve.costs[userCut.index], 4)}.`
      : promptText;
    if (!isRevealed.get()) return userText;
    const treeTest = tree.splitTests[splitOrder[step]];
    return `${userText} The tree's, ${treeTest}, gives ${formatNumber(splitCost, 4)}.`;
  }

  return () => {
    const step = getStep();
    const cutCharts = getCutCharts(step);
    const node = splitOrder[step];
    const userCut = getUserCut();
    partitionPlot.update(step, NO_NODE, step ? node : NO_NODE);
    overlay.update(node, userCut, isRevealed.get());
    for (const [axis, cutChart] of cutCharts.entries()) {
      const treeIndex = isRevealed.get() ? cuts[step].curves[axis].chosenIndex : null;
      cutChart.update(userCut?.axis === axis ? userCut.index : NO_CUT, treeIndex ?? NO_CUT);
    }
    leafNote.textContent = formatLeafNote(step);
    return formatStatus(step, userCut);
  };
}
