// The base of the charts whose x-axis is the number of trees.

/** @import { Container, Binding } from "../../types.js" */
/** @import { Axis } from "../../charts/axes.js" */
import { range } from "d3-array";
import { createChart } from "../../charts/chart.js";
import { appendSvg, setAttributes } from "../../charts/dom.js";
import { createVerticalRule } from "../../charts/lines.js";
import { addDragHandler, addTooltip } from "../../charts/pointer.js";

/**
 * Create a chart with a draggable cursor at `nTrees`. The area to the right of it is faded.
 * @param {Container} container
 * @param {Binding<number>} nTrees
 * @param {{ description: string, y: Axis, xLabel?: string, height?: number, left?: number,
 *   right?: number, describeTree: (treeIndex: number) => string[] }} options
 */
export function createTreeCountChart(
  container,
  nTrees,
  { describeTree, xLabel = "Trees", ...chartOptions },
) {
  const maxTrees = nTrees.max ?? 1;
  const chart = createChart(container, {
    ...chartOptions,
    x: { label: xLabel, domain: [0, maxTrees], integer: true },
  });
  /** @param {number} px */
  const findTreeCount = (px) => Math.min(maxTrees, Math.max(1, Math.round(chart.x.invert(px))));
  addTooltip(chart, (px) => describeTree(findTreeCount(px) - 1));
  addDragHandler(chart, (px) => nTrees.set(findTreeCount(px)));

  const [top, right] = [chart.top - 6, chart.right + 6];
  const overlay = appendSvg(chart.foreground, "rect", {
    y: top,
    height: chart.bottom - top,
    fill: container.theme.background,
    opacity: 0.6,
  });
  const cursor = createVerticalRule(chart, { name: "cursor" });
  function updateCursor() {
    const count = nTrees.get();
    const x = count === maxTrees ? right : chart.x(count + 0.5);
    setAttributes(overlay, { x, width: right - x });
    cursor.moveTo(count);
  }
  return { chart, treeCounts: range(1, maxTrees + 1), updateCursor };
}
