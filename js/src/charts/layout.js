// Containers that arrange a widget's content.

/** @import { Container } from "../types.js" */
import { sum } from "d3-array";
import { redrawReusingCanvases } from "./canvas.js";
import { appendHtml } from "./dom.js";
import { memoizeLast } from "./memoize.js";

const PANEL_GAP = 24;

/**
 * Create panels in a row, with widths proportional to `weight`. They are stacked vertically if any
 * would be narrower than its `minWidth`.
 * @param {Container} container
 * @param {{ title?: string, weight?: number, minWidth?: number }[]} specs
 * @returns {(Container & { isStacked: boolean })[]}
 */
export function createPanels(container, specs) {
  const row = appendHtml(container.element, "div", { class: "tw-panels" });
  const totalWeight = sum(specs, ({ weight = 1 }) => weight);
  const unitWidth = (container.width - PANEL_GAP * (specs.length - 1)) / totalWeight;
  const isStacked = specs.some(({ weight = 1, minWidth = 300 }) => unitWidth * weight < minWidth);
  return specs.map(({ title, weight = 1 }) => {
    // One pixel less, because `container.width` may have been rounded up.
    const width = Math.floor(isStacked ? container.width : unitWidth * weight) - 1;
    const element = appendHtml(row, "div");
    element.style.width = `${width}px`;
    if (title) appendHtml(element, "div", { class: "tw-title", title }, title);
    return { element, width, theme: container.theme, isStacked };
  });
}

/**
 * Create a region for content that depends on a control, such as a chart whose axes change.
 * @template {unknown[]} Args @template Result
 * @param {Container} container
 * @param {(container: Container, ...args: Args) => Result} build
 * @param {number} [minHeight] prevents a layout shift while the region is empty
 * @returns {(...args: Args) => Result} empties the region and calls `build`, unless its arguments
 *   equal those of the previous call
 */
export function createDynamicRegion(container, build, minHeight = 0) {
  const element = appendHtml(container.element, "div");
  element.style.minHeight = `${minHeight}px`;
  return memoizeLast((...args) =>
    redrawReusingCanvases(element, () => build({ ...container, element }, ...args)),
  );
}

/**
 * Create a scroll container for a table. It is focusable, so that the keyboard can scroll it.
 * @param {Container} container @param {string} name the accessible name
 */
export function createScroller(container, name) {
  const attributes = { class: "tw-scroller", tabindex: 0, role: "group", "aria-label": name };
  return appendHtml(container.element, "div", attributes);
}

/**
 * Create a footnote, such as the description of the model. It has no height while empty.
 * @param {Container} container @param {string} [text] @param {{ error?: boolean }} [options]
 */
export function createNote(container, text = "", { error = false } = {}) {
  const className = error ? "tw-note tw-error" : "tw-note";
  return appendHtml(container.element, "div", { class: className }, text);
}
