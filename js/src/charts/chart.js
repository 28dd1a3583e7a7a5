// The drawing surface, and the chart that adds axes and a grid to it.

/** @import { Container } from "../types.js" */
/** @import { Axis, Tick } from "./axes.js" */
import { computeTicks, createScale, thinTicks } from "./axes.js";
import { appendHtml, appendSvg } from "./dom.js";
import {
  appendPerpendicularLabel,
  fitPerpendicularLabels,
  fitXLabels,
  LEVEL_LINE_HEIGHT,
} from "./level-labels.js";
import { appendLabel, LINE_HEIGHT, measureText } from "./text.js";

const MISSING_STRIP_SIZE = 26;
const MISSING_STRIP_GAP = 6;
const MISSING_LABEL = "missing";

/**
 * Create an empty drawing area. Canvas layers go between its `background` and `foreground` SVGs.
 * @param {Container} container
 * @param {number} height
 * @param {string} description the accessible name
 */
export function createSurface({ element: parent, width, theme }, height, description) {
  const element = appendHtml(parent, "div", {
    class: "tw-chart",
    role: "img",
    "aria-label": description,
  });
  Object.assign(element.style, { width: `${width}px`, height: `${height}px` });
  const background = appendSvg(element, "svg", { width, height });
  const foreground = appendSvg(element, "svg", { width, height });
  return { element, width, height, theme, background, foreground };
}

/** @typedef {ReturnType<typeof createSurface>} Surface */
/** @typedef {ReturnType<typeof createChart>} Chart */

/** Return the default height of a chart. @param {number} width */
export function getChartHeight(width) {
  return Math.round(Math.min(420, Math.max(270, 0.7 * width)));
}

/**
 * Return the ticks whose labels do not overlap and start after `minPixel`, as `fitXLabels` does.
 * @param {Tick[]} allTicks @param {number} minPixel
 */
function fitNumericXLabels(allTicks, minPixel) {
  const ticks = thinTicks(allTicks, ({ text }) => measureText(text) + 12)
    .filter(({ pixel, text }) => pixel - measureText(text) / 2 > minPixel)
    .map((tick) => ({ ...tick, lines: [tick.text] }));
  return { ticks, isRotated: false, extraHeight: 0 };
}

/**
 * Create a surface with fixed axes. Its scales `x` and `y` map data to pixels, and NaN to the
 * centre of the missing-value strip. Marks appended to `plot` are clipped to the axes; append text
 * to `foreground`, which is not clipped.
 * @param {Container} container
 * @param {{ description: string, x: Axis, y: Axis, height?: number, left?: number,
 *   right?: number, top?: number, grid?: boolean }} options `left` is the minimum left margin, for
 *   aligning stacked charts; `right` is the right margin, and `top` is added to the top margin.
 *   Level labels that need more than one line add to `height`.
 */
export function createChart(container, options) {
  const { x: xAxis, y: yAxis, height = getChartHeight(container.width), grid = true } = options;
  const { width, theme } = container;

  // The y axis comes first, because its tick labels determine the left margin.
  const top = (yAxis.label ? LINE_HEIGHT + 12 : 10) + (options.top ?? 0);
  const xTickHeight = xAxis.ticks?.length === 0 && xAxis.label ? 0 : LINE_HEIGHT;
  const bottom = height - xTickHeight - (xAxis.label ? LINE_HEIGHT + 8 : 6);
  const yStart = bottom - (yAxis.missing ? MISSING_STRIP_SIZE + MISSING_STRIP_GAP : 0);
  const y = createScale(yAxis, yStart, top, yAxis.missing ? bottom - MISSING_STRIP_SIZE / 2 : NaN);
  const yTickCount = Math.max(3, (bottom - top) / 55);
  const allYTicks = computeTicks(yAxis, y, yTickCount);
  const { ticks: yTicks, length: yTickWidth } = yAxis.levels
    ? fitPerpendicularLabels(allYTicks, (yStart - top) / yAxis.levels.length, 0.33 * width)
    : fitPerpendicularLabels(
        thinTicks(allYTicks, () => LINE_HEIGHT),
        0,
        0.5 * width,
      );
  if (yAxis.missing) yTicks.push({ pixel: y(NaN), text: MISSING_LABEL, lines: [MISSING_LABEL] });
  const missingWidth = yAxis.missing ? measureText(MISSING_LABEL) : 0;
  const left = Math.max(options.left ?? 0, yTickWidth + 9, missingWidth + 9);
  const right = width - (options.right ?? 10);

  const xStart = left + (xAxis.missing ? MISSING_STRIP_SIZE + MISSING_STRIP_GAP : 0);
  const x = createScale(xAxis, xStart, right, xAxis.missing ? left + MISSING_STRIP_SIZE / 2 : NaN);
  const allXTicks = computeTicks(xAxis, x, Math.max(3, (right - left) / 85));
  const missingLabelEnd = Math.max(left + MISSING_STRIP_SIZE, measureText(MISSING_LABEL));
  const {
    ticks: xTicks,
    isRotated,
    extraHeight,
  } = xAxis.levels
    ? fitXLabels(allXTicks, (right - xStart) / xAxis.levels.length)
    : fitNumericXLabels(allXTicks, xAxis.missing ? missingLabelEnd + 8 : -Infinity);
  const surface = createSurface(container, height + extraHeight, options.description);
  const { background, foreground } = surface;

  // One path each for the grid and the axis, because every element adds to style recalculation.
  const gridTicks =
    grid && !yAxis.levels ? yTicks.filter(({ pixel }) => pixel <= yStart + 0.5) : [];
  const gridLines = gridTicks.map(({ pixel }) => `M${left},${Math.round(pixel) + 0.5}H${right}`);
  appendSvg(background, "path", { d: gridLines.join(""), stroke: theme.grid });
  const tickLines = xTicks.map(({ pixel }) => `M${pixel},${bottom}v5`).join("");
  const axisLine = `M${xStart},${bottom + 0.5}H${right}`;
  appendSvg(background, "path", { d: axisLine + tickLines, stroke: theme.faint });

  const color = theme.muted;
  for (const { pixel, lines } of yTicks) {
    appendPerpendicularLabel(background, lines, {
      x: left - 8,
      y: pixel,
      color,
      maxWidth: left - 9,
    });
  }
  const xTickStyle = { y: bottom + 6 + LINE_HEIGHT / 2, color };
  for (const { pixel, lines } of xTicks) {
    if (isRotated) {
      appendPerpendicularLabel(background, lines, { x: pixel, y: bottom + 8, color, isRotated });
      continue;
    }
    const halfWidth = Math.max(...lines.map((line) => measureText(line))) / 2;
    // A label at the edge is shifted inwards, or omitted if that would separate it from its tick.
    const center = Math.min(width - halfWidth, Math.max(halfWidth, pixel));
    if (Math.abs(center - pixel) > 6) continue;
    for (const [index, line] of lines.entries()) {
      const lineY = xTickStyle.y + index * LEVEL_LINE_HEIGHT;
      appendLabel(background, line, { x: center, y: lineY, anchor: "middle", color });
    }
  }
  if (xAxis.missing) {
    appendLabel(background, MISSING_LABEL, { ...xTickStyle, x: missingLabelEnd, anchor: "end" });
  }
  if (yAxis.label) {
    appendLabel(background, yAxis.label, { x: 0, y: LINE_HEIGHT / 2 + 1, maxWidth: width });
  }
  if (xAxis.label) {
    const position = { x: (left + right) / 2, y: surface.height - LINE_HEIGHT / 2 - 1 };
    appendLabel(background, xAxis.label, { ...position, anchor: "middle", maxWidth: right - left });
  }

  // A nested <svg> clips its content. A <clipPath> would need an id that is unique in the page.
  const clip = { x: left - 6, y: top - 6, width: right - left + 12, height: bottom - top + 12 };
  const viewBox = [clip.x, clip.y, clip.width, clip.height].join(" ");
  const plot = appendSvg(foreground, "svg", { ...clip, viewBox });
  /** The pixel range that each axis reserves for missing values. */
  const missingStrips = {
    x: xAxis.missing ? [left, left + MISSING_STRIP_SIZE] : null,
    y: yAxis.missing ? [bottom - MISSING_STRIP_SIZE, bottom] : null,
  };
  return { ...surface, plot, x, y, left, right, top, bottom, missingStrips };
}
