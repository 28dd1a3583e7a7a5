// The plot of a tree's leaves over one or two features, with the data points.

/** @import { Binding, Container } from "../types.js" */
/** @import { Axis } from "./axes.js" */
/** @import { Chart } from "./chart.js" */
/** @import { TreeData } from "./tree-model.js" */
import { computeDomain } from "./axes.js";
import { createCanvasLayer, getPointStyle } from "./canvas.js";
import { createChart } from "./chart.js";
import { appendHtml, appendSvg, setAttributes } from "./dom.js";
import { createClassLegend, createColorBar } from "./legend.js";
import { memoize } from "./memoize.js";
import { addTooltip } from "./pointer.js";
import { appendLabel, LINE_HEIGHT, measureText, truncateText } from "./text.js";
import { createTreeModel, getContrastColor, NO_NODE } from "./tree-model.js";

/**
 * The plotted features, from treewidgets/widgets/tree_payload.py.
 * @typedef {object} PlaneData
 * @property {(Axis & { domain: Float64Array, levelCount: number | null })[]} axes one for each
 *   feature. A feature with very many levels has a `levelCount` and no `levels`.
 * @property {Float64Array[]} points for each axis, each point's value
 * @property {(Float64Array | null)[]} jitterWidths for each axis with few distinct values, the
 *   width available to each point
 * @property {Float64Array} outcomes
 * @property {[number, number]} outcomeRange
 * @property {Float64Array} pointNodes each point's deepest node
 * @property {Float64Array[][]} intervals for the x and the y axis, rows of node, low and high. A
 *   node's region is the product of its intervals.
 * @property {boolean} isStepFunction whether the leaves are drawn as horizontal segments
 * @property {boolean} isSlice whether the tree also uses other features, which are held fixed
 * @property {string} caption
 */

/** The fraction of the available width that jitter uses. */
const JITTER_FRACTION = 0.7;
const MISSING_JITTER_PIXELS = 18;
/** The R2 low-discrepancy sequence, which fills a square evenly and with no visible pattern. */
const JITTER_INCREMENTS = { x: 0.7548776662, y: 0.569840291 };

/** @typedef {{ x0: number, x1: number, y0: number, y1: number }} Rectangle in pixels */

/** @param {Rectangle} rectangle */
const getRectanglePath = ({ x0, x1, y0, y1 }) => `M${x0},${y0}H${x1}V${y1}H${x0}Z`;

/**
 * Return the ascending pixel range of an interval, clamped to the axis. NaN limits denote the
 * missing-value strip.
 * @param {Chart} chart @param {"x" | "y"} axis @param {number} low @param {number} high
 */
function toPixelRange(chart, axis, low, high) {
  if (Number.isNaN(low)) return chart.missingStrips[axis] ?? [0, 0];
  const [min, max] = chart[axis].domain();
  const pixels = [low, high].map((limit) => chart[axis](Math.min(max, Math.max(min, limit))));
  return axis === "x" ? pixels : pixels.reverse();
}

/**
 * Return the pixel coordinates of `values`, with deterministic jitter.
 * @param {Chart} chart @param {"x" | "y"} axis @param {Float64Array} values
 * @param {number | Float64Array} jitterWidth in data units
 */
function toJitteredPixels(chart, axis, values, jitterWidth) {
  return values.map((value, i) => {
    const offset = ((i * JITTER_INCREMENTS[axis]) % 1) - 0.5;
    const width = typeof jitterWidth === "number" ? jitterWidth : jitterWidth[i];
    return Number.isNaN(value)
      ? chart[axis](NaN) + MISSING_JITTER_PIXELS * offset
      : chart[axis](value + JITTER_FRACTION * width * offset);
  });
}

/** Return the y axis of a one-feature plot. @param {TreeData} tree @param {PlaneData} plane */
function createOutcomeAxis({ outcome, classes, prediction }, { outcomeRange }) {
  if (!classes) return { label: outcome, domain: computeDomain([outcomeRange, prediction]) };
  if (classes.length !== 2) return { label: outcome, levels: classes };
  return { label: `Share with ${outcome} = ${classes[1]}`, domain: [-0.08, 1.08] };
}

/**
 * Create a plot of the leaves at a step: rectangles for two features, or a step function for one.
 * @param {Container} container
 * @param {TreeData} tree
 * @param {PlaneData} plane
 * @param {{ hoveredNode?: Binding<number>, height?: number, legend?: boolean }} options
 *   `hoveredNode` is as in `createTreeDiagram`; without it the plot ignores the pointer
 */
export function createPartitionPlot(container, tree, plane, options) {
  const { hoveredNode, height, legend = true } = options;
  const { theme } = container;
  const { classes, proportions } = tree;
  const { outcomes, pointNodes, isStepFunction, isSlice } = plane;
  const model = createTreeModel(tree, theme);
  const hasOneFeature = plane.axes.length === 1;
  const axes = plane.axes.map((axis, i) => {
    const [low, high] = axis.domain;
    return plane.jitterWidths[i]
      ? { ...axis, label: `${axis.label} (jittered)`, domain: [low - 0.5, high + 0.5] }
      : { ...axis, domain: computeDomain([axis.domain], 0.03) };
  });
  /** @type {Axis} */
  const yAxis = axes[1] ?? createOutcomeAxis(tree, plane);
  const chart = createChart(container, {
    description: `The tree's leaves over ${axes.map(({ label }) => label).join(" and ")}`,
    x: axes[0],
    y: yAxis,
    height,
    grid: isStepFunction,
  });
  setAttributes(chart.element, { "data-name": "partition" });

  const [xRangesByNode, yRangesByNode] = plane.intervals.map((rows, index) => {
    /** @type {number[][][]} */
    const rangesByNode = Array.from(tree.left, () => []);
    for (const [node, low, high] of rows) {
      rangesByNode[node].push(toPixelRange(chart, index ? "y" : "x", low, high));
    }
    return rangesByNode;
  });
  /** @type {(node: number) => Rectangle[]} */
  const getRectangles = memoize((node) =>
    (xRangesByNode[node] ?? []).flatMap(([x0, x1]) =>
      yRangesByNode[node].map(([y0, y1]) => ({ x0, x1, y0, y1 })),
    ),
  );

  // Jittered points are already in pixels, so the layers get identity scales.
  const pixelChart = /** @type {Chart} */ (
    /** @type {unknown} */ ({ ...chart, x: Number, y: Number })
  );
  const fillLayer = createCanvasLayer(pixelChart);
  const pointLayer = createCanvasLayer(pixelChart);
  const borderLayer = createCanvasLayer(pixelChart);
  const highlightLayer = createCanvasLayer(pixelChart);

  const xJitterWidth = plane.jitterWidths[0] ?? (axes[0].levels ? 1 : 0);
  const yJitterWidth =
    plane.jitterWidths[1] ?? (yAxis.levels ? 1 : hasOneFeature && classes ? 0.14 : 0);
  const colors = Array.from(outcomes, (value) => {
    if (classes) return theme.getClassColor(value);
    return hasOneFeature ? theme.data : model.getOutcomeColor(value);
  });
  const outlineAlphaHex = colors.length > 1000 ? "70" : "b0";
  const outlines = colors.map((color) => getContrastColor(color) + outlineAlphaHex);
  // Points share the leaves' colour scale, so a well-fitted point is invisible without an outline.
  const needsOutline = !hasOneFeature && !classes;
  const points = {
    x: toJitteredPixels(chart, "x", plane.points[0], xJitterWidth),
    y: toJitteredPixels(chart, "y", plane.points[1] ?? outcomes, yJitterWidth),
    color: (/** @type {number} */ i) => colors[i],
    shape: (/** @type {number} */ i) => (classes ? theme.getClassShape(outcomes[i]) : "circle"),
    ...(needsOutline && { outline: (/** @type {number} */ i) => outlines[i], alpha: 1 }),
    ...(classes && { alpha: Math.min(1, getPointStyle(outcomes.length).alpha + 0.35) }),
  };
  // The rows in a slice depend on the step, so `drawLeaves` draws those again at full strength.
  const dimmedStyle = { color: theme.data, alpha: 0.3, radius: 1.5, outline: undefined };
  pointLayer.drawPoints(isSlice ? { ...points, ...dimmedStyle } : points);

  const stepLine = appendSvg(chart.plot, "path", {
    stroke: theme.fit,
    "stroke-width": 3.5,
    "data-name": "steps",
  });
  const accentStyle = { fill: "none", stroke: theme.chosen, "stroke-width": 3 };
  const splitLine = appendSvg(chart.plot, "path", { ...accentStyle, "data-name": "newest" });
  const highlightOutline = appendSvg(chart.plot, "path", {
    ...accentStyle,
    ...(!hoveredNode && { stroke: theme.foreground, "stroke-width": 1.5 }),
    "data-name": "highlighted",
  });
  const reportedClass = isStepFunction ? null : (tree.shares?.reportedClass ?? null);
  const shareLabels = appendSvg(chart.foreground, "g", { "data-name": "shares" });
  if (legend && classes) {
    const legendElement = createClassLegend(container, classes, tree.outcome);
    if (reportedClass !== null) {
      appendHtml(
        legendElement,
        "span",
        {},
        `%: share of ${truncateText(classes[reportedClass], 160)}`,
      );
    }
  } else if (legend && !hasOneFeature) {
    const [low, high] = tree.range;
    const extend = [plane.outcomeRange[0] < low, plane.outcomeRange[1] > high];
    const color = theme.getSequentialColor;
    createColorBar(container, { title: tree.outcome, low, high, color, extend });
  }

  let currentStep = NaN;
  let highlightedNode = NO_NODE;
  /** @type {number[]} */
  let visibleLeaves = [];

  /** @param {number} node */
  const isVisible = (node) => getRectangles(node).length > 0;

  /** Write each leaf's share in those of its rectangles that have room for it. */
  function drawShareLabels() {
    shareLabels.replaceChildren();
    for (const leaf of visibleLeaves) {
      const text = tree.shares?.texts[leaf] ?? "";
      for (const { x0, x1, y0, y1 } of getRectangles(leaf)) {
        if (y1 - y0 < LINE_HEIGHT || x1 - x0 < measureText(text, true) + 4) continue;
        const [x, y] = [(x0 + x1) / 2, (y0 + y1) / 2];
        appendLabel(shareLabels, text, { x, y, anchor: "middle", bold: true, halo: true });
      }
    }
  }

  function drawLeaves() {
    visibleLeaves = model.getLeaves(currentStep).filter(isVisible);
    fillLayer.clear();
    borderLayer.clear();
    const { context } = borderLayer;
    context.strokeStyle = isStepFunction
      ? theme.faint
      : theme.mixWithBackground(theme.foreground, 0.7);
    context.lineWidth = visibleLeaves.length > 100 ? 0.5 : 1;
    let stepPath = "";
    for (const leaf of visibleLeaves) {
      const predictionY = chart.y(proportions ? proportions[leaf][1] : tree.prediction[leaf]);
      fillLayer.context.fillStyle = model.getFillColor(leaf);
      for (const { x0, x1, y0, y1 } of getRectangles(leaf)) {
        if (isStepFunction) stepPath += `M${x0},${predictionY}H${x1}`;
        else fillLayer.context.fillRect(x0, y0, x1 - x0, y1 - y0);
        context.strokeRect(x0, y0, x1 - x0, y1 - y0);
      }
    }
    setAttributes(stepLine, { d: stepPath });
    if (reportedClass !== null) drawShareLabels();
    if (!isSlice) return;
    const leafByNode = model.mapNodesToLeaves(currentStep);
    const rows = [...pointNodes.keys()].filter((i) => isVisible(leafByNode[pointNodes[i]]));
    borderLayer.drawPoints({ ...points, rows });
  }

  /** Return the SVG path data of the boundary between the children of `node`. @param {number} node */
  function getSplitPath(node) {
    if (node === NO_NODE || tree.left[node] === NO_NODE) return "";
    let path = "";
    for (const a of getRectangles(tree.left[node])) {
      for (const b of getRectangles(tree.right[node])) {
        const [x0, x1] = [Math.max(a.x0, b.x0), Math.min(a.x1, b.x1)];
        const [y0, y1] = [Math.max(a.y0, b.y0), Math.min(a.y1, b.y1)];
        if (x0 <= x1 && y0 <= y1) path += `M${x0},${y0}L${x1},${y1}`;
      }
    }
    return path;
  }

  /** Outline `node`, and dim everything except its rows. @param {number} node */
  function highlightNode(node) {
    highlightedNode = node;
    highlightLayer.clear();
    const outlinePath = getRectangles(node).map(getRectanglePath).join("");
    setAttributes(highlightOutline, { d: outlinePath });
    if (node === NO_NODE) return;
    const { context } = highlightLayer;
    Object.assign(context, { fillStyle: theme.background, globalAlpha: 0.6 });
    context.fillRect(0, 0, chart.width, chart.height);
    if (!isSlice) {
      for (const { x0, x1, y0, y1 } of getRectangles(node)) {
        context.clearRect(x0, y0, x1 - x0, y1 - y0);
      }
      return;
    }
    // In a slice, the rectangle also covers rows of other nodes, so select the rows by descent.
    const isInSubtree = new Uint8Array(model.parent.length);
    isInSubtree[node] = 1;
    for (let other = node + 1; other < isInSubtree.length; other++) {
      isInSubtree[other] = isInSubtree[model.parent[other]];
    }
    const rows = [...pointNodes.keys()].filter((i) => isInSubtree[pointNodes[i]]);
    highlightLayer.drawPoints({ ...points, rows });
  }

  /** Set `hoveredNode` and return its tooltip lines. @param {number} x @param {number} y */
  function handleHover(x, y) {
    /** @param {Rectangle} rectangle */
    const containsPointer = ({ x0, x1, y0, y1 }) => x0 <= x && x <= x1 && y0 <= y && y <= y1;
    const leaf = visibleLeaves.find((node) => getRectangles(node).some(containsPointer)) ?? NO_NODE;
    hoveredNode?.set(leaf);
    return leaf === NO_NODE ? null : model.describeNode(leaf);
  }
  const tooltip = hoveredNode && addTooltip(chart, handleHover, () => hoveredNode.set(NO_NODE));

  return {
    chart,
    getSplitPath,
    getRectangles,
    /**
     * @param {number} step
     * @param {number} [markedNode] its split is emphasised while no node is highlighted
     * @param {number} [selectedNode] the node to highlight in a plot without `hoveredNode`
     */
    update(step, markedNode = NO_NODE, selectedNode = NO_NODE) {
      if (step !== currentStep) {
        // The hovered node may not be a leaf at the new step.
        hoveredNode?.set(NO_NODE);
        currentStep = step;
        tooltip?.hide();
        drawLeaves();
      }
      const node = hoveredNode?.get() ?? selectedNode;
      setAttributes(splitLine, { d: node === NO_NODE ? getSplitPath(markedNode) : "" });
      if (node !== highlightedNode) highlightNode(node);
    },
  };
}
