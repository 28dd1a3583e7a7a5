// The node-link diagram of a tree, with tooltips, zooming and keyboard navigation.

/** @import { Binding, Container } from "../types.js" */
/** @import { NodeMark } from "./tree-marks.js" */
/** @import { TreeData } from "./tree-model.js" */
import { cumsum, least, sum } from "d3-array";
import { createSurface, getChartHeight } from "./chart.js";
import { createButton } from "./controls.js";
import { appendHtml, appendSvg, setAttributes } from "./dom.js";
import { formatCount } from "./format.js";
import { memoizeLast } from "./memoize.js";
import { addTooltip, getPointerPosition } from "./pointer.js";
import { appendLabel, measureText } from "./text.js";
import { layOutTree, measureTree } from "./tree-layout.js";
import { createNodeMarks } from "./tree-marks.js";
import { createTreeModel, NO_NODE } from "./tree-model.js";

const MARGIN = { side: 8, top: 26, bottom: 32 };
const MIN_LEVEL_HEIGHT = 58;
const MAX_LEVEL_HEIGHT = 92;
/** The minimum distance between the marks of consecutive levels. */
const MIN_LEVEL_GAP = 14;
/** A tree with at most this many leaves is collapsed only if it is too wide, never if too tall. */
const MAX_SMALL_TREE_LEAVES = 16;
/** The widths at which a small tree's labels may be wrapped, in order of preference. */
const LINE_WIDTHS = [280, 170, 110, 70];
const MAX_SMALL_TREE_LINES = 14;
const MAX_HIT_DISTANCE = 34;
const DESCRIPTION =
  "Tree diagram. The left and right arrows go down a branch, and the up arrow goes back.";

/**
 * @typedef {object} VisibleNode
 * @property {number} x
 * @property {number} y
 * @property {NodeMark} mark
 * @property {SVGElement} element
 * @property {string} [edgePath] the SVG path data of the edge from its parent
 */

/**
 * Create a diagram of the subtree at a step. Subtrees that do not fit are collapsed, and a click
 * zooms into one.
 * @param {Container} container
 * @param {TreeData} tree
 * @param {object} options
 * @param {Binding<number>} options.hoveredNode the node under the pointer, or `NO_NODE`. Panels
 *   that share this binding highlight the same node.
 * @param {Binding<string>} options.zoomPath a `ZoomPath` trait: the subtree that is zoomed into
 * @param {boolean} [options.showPruned] draws the splits of later steps as dashed edges
 * @param {number} [options.height] the minimum height, which a small or tall tree may exceed
 * @param {(node: number) => string} [options.describeLeaf] replaces the prediction in a leaf's
 *   tooltip, for a tree that does not predict the outcome itself
 */
export function createTreeDiagram(container, tree, options) {
  const { theme, width } = container;
  const {
    hoveredNode,
    zoomPath,
    showPruned,
    describeLeaf,
    height = getChartHeight(width),
  } = options;
  const { left, right, step, rowCounts } = tree;
  const model = createTreeModel(tree, theme);
  const innerWidth = width - 2 * MARGIN.side;
  const wholeMarkSets = LINE_WIDTHS.map((lineWidth) =>
    createNodeMarks(
      tree,
      model,
      theme,
      {
        lineWidth,
        maxWidth: innerWidth,
        maxLines: MAX_SMALL_TREE_LINES,
      },
      lineWidth === LINE_WIDTHS.at(-1),
    ),
  );
  const compactWidth = Math.min(170, 0.3 * width);
  const compactMarks = createNodeMarks(tree, model, theme, {
    lineWidth: compactWidth,
    maxWidth: compactWidth,
    maxLines: 3,
  });
  const surface = createSurface(container, height, DESCRIPTION);
  setAttributes(surface.element, { role: "application", tabindex: 0, "data-name": "tree" });
  const highlightGroup = appendSvg(surface.background, "g", { fill: "none", stroke: theme.chosen });
  const edgeGroup = appendSvg(surface.foreground, "g", { fill: "none" });
  const nodeGroup = appendSvg(surface.foreground, "g");
  const liveRegion = appendHtml(container.element, "div", {
    class: "tw-visually-hidden",
    "aria-live": "polite",
  });
  const footer = appendHtml(container.element, "div", { class: "tw-tree-footer" });
  const resetZoomButton = createButton(
    { ...container, element: footer },
    { label: "↑ Whole tree", onClick: resetZoom },
  );
  const hint = appendHtml(footer, "span", { class: "tw-note" });

  let currentStep = NaN;
  let markedNode = NO_NODE;
  let zoomRoot = 0;
  /** @type {Map<number, VisibleNode>} */
  let visibleNodes = new Map();

  /** @param {number} node */
  const isPruned = (node) => node !== 0 && step[model.parent[node]] > currentStep;

  /** @param {number} node */
  const isZoomable = (node) =>
    visibleNodes.get(node)?.mark.kind === "collapsed" && left[node] !== NO_NODE;

  /** @param {number} node */
  const getEdgeWidth = (node) => 1.25 + (7 * rowCounts[node]) / (rowCounts[zoomRoot] || 1);

  /**
   * Return a function that formats the number of leaves under a node. Python omits the deepest
   * splits of a very large tree, so the count may be a lower bound, which gets a "+".
   */
  function createLeafCountFormatter() {
    const counts = new Float64Array(left.length);
    const isLowerBound = new Uint8Array(left.length);
    for (let node = left.length - 1; node >= 0; node--) {
      const isSplit = model.isSplit(node, currentStep);
      isLowerBound[node] = isSplit
        ? isLowerBound[left[node]] | isLowerBound[right[node]]
        : +(step[node] <= currentStep);
      counts[node] = isSplit ? counts[left[node]] + counts[right[node]] : 1 + isLowerBound[node];
    }
    return (/** @type {number} */ node) => `${counts[node]}${isLowerBound[node] ? "+" : ""}`;
  }

  /** Return the splits under `zoomRoot`, or null if that subtree is not small. */
  function findSmallTreeSplits() {
    const splits = new Set(model.isSplit(zoomRoot, currentStep) ? [zoomRoot] : []);
    // Iteration also visits the nodes that are added during it.
    for (const node of splits) {
      if (splits.size >= MAX_SMALL_TREE_LEAVES) return null;
      for (const child of [left[node], right[node]]) {
        if (model.isSplit(child, currentStep)) splits.add(child);
      }
    }
    return splits;
  }

  /**
   * Return the y coordinate of each level, spread over `height` if they fit in it.
   * @param {{ depth: number, mark: NodeMark }[]} nodes
   */
  function computeLevelCoordinates(nodes) {
    /** @type {number[]} */
    const descents = [];
    for (const { depth, mark } of nodes)
      descents[depth] = Math.max(descents[depth] ?? 0, mark.descent);
    const lastDescent = descents.pop() ?? 0;
    const minHeights = descents.map((descent) =>
      Math.max(MIN_LEVEL_HEIGHT, descent + 18 + MIN_LEVEL_GAP),
    );
    const freeHeight =
      height - MARGIN.top - Math.max(MARGIN.bottom, lastDescent + 7) - sum(minHeights);
    const extraHeight = Math.min(
      MAX_LEVEL_HEIGHT - MIN_LEVEL_HEIGHT,
      Math.max(0, freeHeight) / descents.length,
    );
    return cumsum([MARGIN.top, ...minHeights.map((minHeight) => minHeight + extraHeight)]);
  }

  /** Return the position and mark of each node that fits, parents first. */
  function layOutNodes() {
    const formatLeafCount = createLeafCountFormatter();
    /** @param {typeof compactMarks} marks */
    function createLayoutTree(marks) {
      /** @param {number} node @param {boolean} isExpanded */
      function getMark(node, isExpanded) {
        if (isPruned(node)) return marks.prunedMark;
        if (step[node] > currentStep) return marks.getLeafMark(node);
        return isExpanded
          ? marks.getSplitMark(node)
          : marks.getCollapsedMark(formatLeafCount(node));
      }
      return {
        left,
        right,
        getMark,
        /** @param {number} node @param {boolean} isExpanded */
        getWidth: (node, isExpanded) => getMark(node, isExpanded).width,
        /** @param {number} node */
        getPriority: (node) =>
          left[node] !== NO_NODE && (showPruned || step[node] <= currentStep)
            ? step[node]
            : Infinity,
      };
    }
    const splits = findSmallTreeSplits();
    const wholeTree =
      splits &&
      [...wholeMarkSets, compactMarks]
        .map(createLayoutTree)
        .find((candidate) => measureTree(candidate, splits, zoomRoot) <= innerWidth);
    const layoutTree = wholeTree ?? createLayoutTree(compactMarks);
    const maxLevels = 1 + Math.floor((height - MARGIN.top - MARGIN.bottom) / MIN_LEVEL_HEIGHT);
    const nodes = layOutTree(layoutTree, {
      root: zoomRoot,
      width: innerWidth,
      maxLevels,
      requiredPriority: wholeTree ? currentStep : -Infinity,
    }).map((position) => ({
      ...position,
      mark: layoutTree.getMark(position.node, position.isExpanded),
    }));
    const levelCoordinates = computeLevelCoordinates(nodes);
    return nodes.map(({ node, x, depth, mark }) => ({
      node,
      x: MARGIN.side + x,
      y: levelCoordinates[depth],
      mark,
    }));
  }

  /** Label an edge "yes" or "no". @param {VisibleNode} parent @param {number} childX */
  function appendEdgeLabel(parent, childX) {
    const direction = Math.sign(childX - parent.x);
    const offset = Math.max(Math.abs(childX - parent.x) / 2, parent.mark.width / 2) + 8;
    const [minX, maxX] = [measureText("yes"), width - measureText("no")];
    appendLabel(edgeGroup, direction < 0 ? "yes" : "no", {
      x: Math.min(maxX, Math.max(minX, parent.x + direction * offset)),
      y: parent.y + parent.mark.descent + 2,
      anchor: direction < 0 ? "end" : "start",
      color: theme.muted,
      halo: true,
    });
  }

  const resizeSurface = memoizeLast((/** @type {number} */ newHeight) => {
    surface.element.style.height = `${newHeight}px`;
    for (const svg of [surface.background, surface.foreground]) {
      setAttributes(svg, { height: newHeight });
    }
  });

  function drawNodes() {
    const previousNodes = visibleNodes;
    visibleNodes = new Map();
    const nodes = layOutNodes();
    resizeSurface(Math.max(height, ...nodes.map(({ y, mark }) => Math.ceil(y + mark.descent) + 7)));
    for (const { node, x, y, mark } of nodes) {
      // Text layout dominates an update, so a node with an unchanged mark is only translated.
      const previous = previousNodes.get(node);
      let element = previous?.mark === mark ? previous.element : undefined;
      if (!element) {
        element = appendSvg(nodeGroup, "g", { "data-node": node, "data-kind": mark.kind });
        mark.draw(element);
      }
      const transform = `translate(${x},${y})`;
      if (element.getAttribute("transform") !== transform) setAttributes(element, { transform });
      visibleNodes.set(node, { x, y, mark, element });
    }
    for (const [node, { element }] of previousNodes) {
      if (visibleNodes.get(node)?.element !== element) element.remove();
    }
  }

  function drawEdges() {
    edgeGroup.replaceChildren();
    const stroke = theme.faint;
    let prunedPath = "";
    for (const [node, child] of visibleNodes) {
      const parent = visibleNodes.get(model.parent[node]);
      if (!parent) continue;
      const [startY, endY] = [parent.y + parent.mark.descent, child.y - child.mark.ascent];
      const midY = (startY + endY) / 2;
      const path = `M${parent.x},${startY}C${parent.x},${midY} ${child.x},${midY} ${child.x},${endY}`;
      child.edgePath = path;
      if (isPruned(node)) {
        prunedPath += path;
        continue;
      }
      appendSvg(edgeGroup, "path", { d: path, stroke, "stroke-width": getEdgeWidth(node) });
      if (model.parent[node] === zoomRoot) appendEdgeLabel(parent, child.x);
    }
    appendSvg(edgeGroup, "path", { d: prunedPath, stroke, "stroke-dasharray": "3 3" });
  }

  function drawTree() {
    drawNodes();
    drawEdges();
    resetZoomButton.hidden = zoomRoot === 0;
    const zoomHint = [...visibleNodes.keys()].some(isZoomable) ? "Click a stack to open it." : "";
    hint.textContent = zoomRoot ? `Where ${model.formatRule(zoomRoot)}` : zoomHint;
    hint.title = hint.textContent;
  }

  /** Outline the hovered node and the path to it, or else outline the marked node. */
  function drawHighlight() {
    highlightGroup.replaceChildren();
    const isHovered = hoveredNode.get() !== NO_NODE;
    // If the node is inside a collapsed subtree, the visible path ends at that subtree.
    const path = model
      .getPath(isHovered ? hoveredNode.get() : markedNode)
      .filter((node) => visibleNodes.has(node));
    const target = visibleNodes.get(path.at(-1) ?? NO_NODE);
    if (!target) return;
    for (const node of isHovered ? path.slice(1) : []) {
      const d = visibleNodes.get(node)?.edgePath;
      appendSvg(highlightGroup, "path", { d, "stroke-width": getEdgeWidth(node) + 4 });
    }
    const { x, y, mark } = target;
    appendSvg(highlightGroup, "rect", {
      x: x - mark.width / 2 - 4,
      y: y - mark.ascent - 3,
      width: mark.width + 8,
      height: mark.ascent + mark.descent + 4,
      rx: 8,
      "stroke-width": 2,
      "data-highlighted-node": path.at(-1),
    });
  }

  /** @param {number} node */
  function zoomToNode(node) {
    zoomPath.set(model.encodePath(node));
    zoomRoot = node;
    drawTree();
    drawHighlight();
  }

  function resetZoom() {
    zoomToNode(0);
    surface.element.focus({ preventScroll: true });
  }

  /** @param {number} pixelX @param {number} pixelY */
  function findNodeAt(pixelX, pixelY) {
    /** @param {[number, VisibleNode]} entry */
    const getDistance = ([, { x, y, mark }]) =>
      Math.hypot(
        Math.max(0, Math.abs(x - pixelX) - mark.width / 2 + 12),
        Math.max(0, y - pixelY, pixelY - y - mark.descent + 25),
      );
    const nearest = least(visibleNodes, getDistance);
    return nearest && getDistance(nearest) < MAX_HIT_DISTANCE ? nearest[0] : NO_NODE;
  }

  /** @param {number} node */
  function getTooltipLines(node) {
    const lines = model.describeNode(node);
    if (isPruned(node)) return [...lines, "Pruned away"];
    const [rule, rowCount] = lines;
    if (!model.isSplit(node, currentStep)) {
      return describeLeaf ? [rule, rowCount, describeLeaf(node)] : lines;
    }
    const [yes, no] = [left[node], right[node]].map((child) =>
      formatCount(rowCounts[child], "row"),
    );
    return [rule, rowCount, `${tree.splitTests[node]}?`, `Yes: ${yes}. No: ${no}.`];
  }

  const tooltip = addTooltip(
    surface,
    (pixelX, pixelY) => {
      const node = findNodeAt(pixelX, pixelY);
      hoveredNode.set(node);
      return node === NO_NODE ? null : getTooltipLines(node);
    },
    () => hoveredNode.set(NO_NODE),
  );

  function clearHover() {
    tooltip.hide();
    hoveredNode.set(NO_NODE);
  }

  surface.element.addEventListener("click", (event) => {
    const node = findNodeAt(...getPointerPosition(surface, event));
    if (!isZoomable(node)) return;
    clearHover();
    zoomToNode(node);
  });
  surface.element.addEventListener("keydown", (event) => {
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    const previousNode = hoveredNode.get();
    let node = visibleNodes.has(previousNode) ? previousNode : zoomRoot;
    if (event.key === "ArrowUp") node = Math.max(0, model.parent[node]);
    else if (previousNode === node && model.isSplit(node, currentStep)) {
      node = (event.key === "ArrowRight" ? right : left)[node];
    }
    if (!visibleNodes.has(node)) zoomToNode(event.key === "ArrowUp" ? node : previousNode);
    hoveredNode.set(node);
    const { x, y } = visibleNodes.get(node) ?? { x: 0, y: 0 };
    const lines = getTooltipLines(node);
    tooltip.show(lines, x + 20, y - 10);
    liveRegion.textContent = lines.join(". ");
  });
  surface.element.addEventListener("blur", clearHover);

  return {
    /**
     * @param {number} newStep
     * @param {number} [newMarkedNode] outlined while no node is hovered, such as the latest split
     */
    update(newStep, newMarkedNode = NO_NODE) {
      markedNode = newMarkedNode;
      // `zoomPath` is left unchanged at a step without that split, so the zoom returns with it.
      const zoomedNode = model.decodePath(zoomPath.get());
      const newZoomRoot = model.isSplit(zoomedNode, newStep) ? zoomedNode : 0;
      if (newStep !== currentStep || newZoomRoot !== zoomRoot) {
        currentStep = newStep;
        zoomRoot = newZoomRoot;
        clearHover();
        drawTree();
      }
      drawHighlight();
    },
  };
}
