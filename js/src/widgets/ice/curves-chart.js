// The main chart: a curve for each row, the averages, and the cursor.

/** @import { Container } from "../../types.js" */
/** @import { LineStyle } from "./marks.js" */
/** @import { PanelOptions, Scene, Store } from "./types.js" */
import { createChart } from "../../charts/chart.js";
import {
  createLineLabels,
  createMarker,
  createVerticalRule,
  DASH_PATTERNS,
  measureLabelMargin,
} from "../../charts/lines.js";
import { memoizeLast } from "../../charts/memoize.js";
import { addTooltip } from "../../charts/pointer.js";
import { createFeatureAxis, getPaintOrder, getRowCoordinate } from "./axes.js";
import { addBrush } from "./brush.js";
import { formatAverageTooltip, formatRowTooltip, formatYLabel } from "./captions.js";
import { createColorLegend, createRowStyle, getGroupColor } from "./colors.js";
import { createInterpolator, findNearestPoint, findRowAt } from "./hit-test.js";
import { createGapOverlay, createOutlinedLine, createRowLayer } from "./marks.js";

// Within this many pixels of the average, the tooltip describes the average and not a row.
const AVERAGE_HOVER_DISTANCE = 5;
// In the light theme, more curves than this are drawn paler, so that the averages stand out.
const MAX_DARK_CURVES = 100;
// At unordered levels, these lines differ only by their markers, so their labels show them.
/** @type {Record<string, string>} */
const MARKER_GLYPHS = { ols: "■ ", selected: "◆ " };

/**
 * Return the weighted mean of the curves of `rows`, or null if they have no weight.
 * @param {Scene} scene @param {number[]} rows
 */
function computeMeanCurve({ curves, average, data }, rows) {
  const sums = new Float64Array(average.length);
  let totalWeight = 0;
  for (const row of rows) {
    const weight = data.weights[row];
    totalWeight += weight;
    for (let point = 0; point < sums.length; point++) sums[point] += weight * curves[row][point];
  }
  return totalWeight ? sums.map((sum) => sum / totalWeight) : null;
}

/**
 * Create the chart for one scene, and return its update function.
 * @param {Container} container @param {Scene} scene @param {Store} store
 * @param {PanelOptions & { capturesTouch: boolean }} options
 */
export function createCurvesChart(container, scene, store, options) {
  const { height, yDomain, onRowClick, capturesTouch } = options;
  const { theme } = container;
  const { column, colorBy, curves, predictions, average } = scene;
  const groups = colorBy?.groups;
  const yLabel = formatYLabel(scene);
  const chart = createChart(container, {
    description: `${yLabel} against ${column.name}: a curve for each row, and their average`,
    x: createFeatureAxis(column),
    y: { label: yLabel, domain: yDomain },
    right: measureLabelMargin(["◆ Selected", "Average", ...(groups?.names ?? [])], container.width),
    height,
  });
  if (colorBy) createColorLegend(container, colorBy);

  const allRows = getPaintOrder(curves.length);
  const rowStyle = createRowStyle(theme, colorBy);
  const baseLayer = createRowLayer(chart, scene);
  baseLayer.draw(
    allRows,
    rowStyle,
    theme.isDark || allRows.length <= MAX_DARK_CURVES ? 0.85 : 0.68,
  );
  // If rows are selected, create their layer during the rebuild, when it can reuse an old canvas.
  let selectionLayer = store.selection.get().length ? createRowLayer(chart, scene) : undefined;

  /** @type {{ text: string, color: string, y: number }[]} */
  const labelItems = [];
  /**
   * Return a function that draws or hides the line.
   * @param {string} text @param {LineStyle} style
   */
  function createLabeledLine(text, style) {
    const drawLine = createOutlinedLine(chart, column, style);
    const glyph = column.isOrdered ? "" : (MARKER_GLYPHS[style.name] ?? "");
    const item = { text: glyph + text, color: style.color, y: NaN };
    labelItems.push(item);
    /** @param {Float64Array | null | undefined} values */
    return (values) => {
      drawLine(values);
      item.y = values?.findLast(Number.isFinite) ?? NaN;
    };
  }
  groups?.names.forEach((text, group) => {
    const rows = allRows.filter((row) => groups.codes[row] === group);
    const style = {
      color: getGroupColor(theme, group),
      width: 2.25,
      shape: theme.getClassShape(group),
      dodge: (-0.3 * (groups.names.length - group)) / Math.max(3, groups.names.length),
      name: `group-${group}`,
    };
    createLabeledLine(text, style)(computeMeanCurve(scene, rows));
  });
  const drawOls = createLabeledLine("OLS", {
    color: theme.foreground,
    width: 2,
    dash: DASH_PATTERNS[1],
    shape: "square",
    dodge: 0.1,
    name: "ols",
  });
  createLabeledLine("Average", { color: theme.fit, width: 3.5, name: "average" })(average);
  const drawSelectionMean = createLabeledLine("Selected", {
    color: theme.foreground,
    width: 2.25,
    dash: DASH_PATTERNS[2],
    shape: "diamond",
    dodge: 0.2,
    name: "selected",
  });
  const drawRow = createLabeledLine("This row", { color: theme.foreground, width: 2, name: "row" });
  const hoverStyle = { color: theme.foreground, width: 1.25, name: "hovered" };
  const drawHoveredRow = createOutlinedLine(chart, column, hoverStyle);
  const updateGaps = memoizeLast(createGapOverlay(chart, column));
  const cursorRule = createVerticalRule(chart, { name: "cursor" });
  const lineLabels = createLineLabels(chart);
  const averageMarker = createMarker(chart, { color: theme.fit, radius: 6, name: "at-cursor" });
  const rowMarker = createMarker(chart, { color: theme.chosen, radius: 6, name: "observed" });
  const hoverMarker = createMarker(chart, { color: theme.foreground, radius: 4 });

  const highlightRows = memoizeLast(
    (/** @type {number[]} */ selectedRows, /** @type {number | null} */ currentRow) => {
      baseLayer.element.style.opacity = selectedRows.length
        ? "0.45"
        : currentRow === null
          ? "1"
          : "0.8";
      if (selectedRows.length) selectionLayer ??= createRowLayer(chart, scene);
      const selected = new Set(selectedRows);
      selectionLayer?.draw(
        allRows.filter((row) => selected.has(row)),
        colorBy ? rowStyle : { ...rowStyle, color: () => theme.chosen },
      );
      drawSelectionMean(computeMeanCurve(scene, selectedRows));
      drawRow(currentRow === null ? null : curves[currentRow]);
      // Index -1 gives an undefined y, which hides the marker.
      rowMarker.moveTo(getRowCoordinate(column, currentRow ?? 0), predictions[currentRow ?? -1]);
    },
  );
  const updateOls = memoizeLast((/** @type {boolean} */ withOls) =>
    drawOls(withOls ? scene.ols : null),
  );
  // The arguments are only the cache key: the labels are laid out again when a line's end moves.
  const updateLabels = memoizeLast((/** @type {number[]} */ ..._ys) =>
    lineLabels.update(labelItems),
  );

  /** @type {number[] | null} */
  let previewedRows = null;
  function updateChart() {
    const point = store.cursor.get();
    highlightRows(previewedRows ?? store.selection.get(), store.row.get());
    updateOls(store.ols.get());
    updateGaps(store.fade.get());
    updateLabels(...labelItems.map(({ y }) => y));
    cursorRule.moveTo(column.points[point]);
    averageMarker.moveTo(column.points[point], average[point]);
  }

  const brush = addBrush(chart, scene, {
    onPreview(rows) {
      previewedRows = rows;
      updateChart();
    },
    onSelect: store.selection.set,
    onRowClick,
    capturesTouch,
  });

  /** @param {number | null} row */
  function setHoveredRow(row) {
    drawHoveredRow(row === null ? null : curves[row]);
    hoverMarker.moveTo(getRowCoordinate(column, row ?? 0), predictions[row ?? -1]);
  }
  addTooltip(
    chart,
    (px, py) => {
      const isInside = px >= chart.left && px <= chart.right && py <= chart.bottom;
      const averageY = createInterpolator(chart, scene, px)(average);
      const isOnAverage = Math.abs(averageY - py) < AVERAGE_HOVER_DISTANCE;
      const isHovering = isInside && !brush.isDragging();
      const row = isHovering && !isOnAverage ? findRowAt(chart, scene, px, py) : null;
      setHoveredRow(row);
      if (!isHovering) return null;
      const point = findNearestPoint(chart, scene, px);
      return row === null
        ? formatAverageTooltip(scene, point, store.ols.get())
        : formatRowTooltip(scene, row, point);
    },
    () => setHoveredRow(null),
  );
  return updateChart;
}
