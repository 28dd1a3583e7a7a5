// Legends and colour bars.

/** @import { Container } from "../types.js" */
import { range } from "d3-array";
import { appendHtml, appendSvg } from "./dom.js";
import { createRangeFormatter } from "./format.js";
import { getShapePath } from "./shapes.js";
import { truncateText } from "./text.js";

/** @param {Element} parent @param {string} text @param {number} maxWidth */
function appendTruncatedText(parent, text, maxWidth) {
  const truncated = truncateText(text, maxWidth);
  appendHtml(parent, "span", { title: truncated === text ? null : text }, truncated);
}

/**
 * Create a legend, for marks that cannot be labelled directly. An item without `shape` is a line.
 * @param {Container} container
 * @param {{ text: string, color: string, shape?: string, dash?: string }[]} items
 * @param {string} [title]
 */
export function createLegend(container, items, title) {
  const element = appendHtml(container.element, "div", { class: "tw-legend" });
  if (title) appendTruncatedText(element, `${title}:`, container.width);
  for (const { text, color, shape, dash } of items) {
    const item = appendHtml(element, "span");
    const width = shape ? 14 : 24;
    const viewBox = `${-width / 2} -7 ${width} 14`;
    const swatch = appendSvg(item, "svg", { width, height: 14, viewBox, "aria-hidden": true });
    const attributes = shape
      ? { d: getShapePath(shape, 4.5), fill: color }
      : { d: "M-12 0H12", stroke: color, "stroke-width": 2.25, "stroke-dasharray": dash };
    appendSvg(swatch, "path", attributes);
    appendTruncatedText(item, text, Math.min(220, container.width - 30));
  }
  return element;
}

/** @param {Container} container @param {string[]} classNames @param {string} [title] */
export function createClassLegend(container, classNames, title) {
  const { theme } = container;
  const items = classNames.map((text, index) => ({
    text,
    color: theme.getClassColor(index),
    shape: theme.getClassShape(index),
  }));
  return createLegend(container, items, title);
}

/**
 * Create a legend for a continuous colour scale, such as `theme.getSequentialColor`.
 * @param {Container} container
 * @param {{ title: string, low: number, high: number, color: (fraction: number) => string,
 *   extend?: boolean[] }} scale `extend` is whether any values lie below `low`, and above `high`
 */
export function createColorBar(container, { title, low, high, color, extend = [] }) {
  const element = appendHtml(container.element, "div", { class: "tw-legend" });
  const formatLimit = createRangeFormatter(low, high);
  appendTruncatedText(element, `${title}:`, container.width);
  const item = appendHtml(element, "span");
  appendHtml(item, "span", {}, (extend[0] ? "≤ " : "") + formatLimit(low));
  const colorStops = range(9).map((i) => color(i / 8));
  const bar = appendHtml(item, "span", { class: "tw-color-bar" });
  bar.style.background = `linear-gradient(90deg, ${colorStops})`;
  appendHtml(item, "span", {}, (extend[1] ? "≥ " : "") + formatLimit(high));
  return element;
}
