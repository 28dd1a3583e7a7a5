// Measuring, truncating and drawing the text of charts.

import { appendSvg } from "./dom.js";

/** In pixels. */
export const LINE_HEIGHT = 18;
const MAX_CACHE_SIZE = 5000;

// Text is measured off screen, because a hidden widget has no layout.
const measuringContext = /** @type {OffscreenCanvasRenderingContext2D} */ (
  new OffscreenCanvas(1, 1).getContext("2d")
);
// Successive updates measure mostly the same labels.
/** @type {Map<string, number>} */
const widthCache = new Map();
const graphemeSegmenter = new Intl.Segmenter();

/** Return the width of `text` in pixels. @param {string} text @param {boolean} [isBold] */
export function measureText(text, isBold = false) {
  // The style sheet sets `tabular-nums`, so every digit is as wide as a zero.
  const normalized = text.replace(/\d/g, "0");
  const key = `${isBold} ${normalized}`;
  let width = widthCache.get(key);
  if (width === undefined) {
    measuringContext.font = `${isBold ? "600 " : ""}13px system-ui, sans-serif`;
    width = Math.ceil(measuringContext.measureText(normalized).width);
    if (widthCache.size === MAX_CACHE_SIZE) widthCache.clear();
    widthCache.set(key, width);
  }
  return width;
}

/**
 * Fit `text` into `maxWidth` by replacing its middle with an ellipsis. The end is kept, since
 * column names often differ only there.
 * @param {string} text @param {number} maxWidth @param {boolean} [isBold]
 */
export function truncateText(text, maxWidth, isBold = false) {
  if (measureText(text, isBold) <= maxWidth) return text;
  const graphemes = Array.from(graphemeSegmenter.segment(text), ({ segment }) => segment);
  /** @param {number} length the number of graphemes to keep */
  function truncateTo(length) {
    const suffixLength = Math.floor(length / 3);
    const prefix = graphemes.slice(0, length - suffixLength).join("");
    return `${prefix}…${graphemes.slice(graphemes.length - suffixLength).join("")}`;
  }
  let length = 0;
  while (length < graphemes.length && measureText(truncateTo(length + 1), isBold) <= maxWidth) {
    length++;
  }
  return truncateTo(length);
}

/**
 * Break `text` at spaces into lines of at most `maxWidth`. A wider word gets a line of its own.
 * @param {string} text @param {number} maxWidth @param {boolean} [isBold]
 */
export function wrapText(text, maxWidth, isBold = false) {
  const [firstWord, ...words] = text.split(" ");
  const lines = [firstWord];
  for (const word of words) {
    const extended = `${lines.at(-1)} ${word}`;
    if (measureText(extended, isBold) <= maxWidth) lines[lines.length - 1] = extended;
    else lines.push(word);
  }
  return lines;
}

/**
 * Append SVG text, vertically centred on `y`. Text truncated to `maxWidth` gets a <title> with the
 * full text. `halo` outlines it in the background colour, to keep it legible over other marks.
 * @param {Element} parent
 * @param {string} text
 * @param {{ x: number, y: number, anchor?: "start" | "middle" | "end", color?: string,
 *   maxWidth?: number, bold?: boolean, halo?: boolean }} options
 */
export function appendLabel(parent, text, options) {
  const { x, y, anchor, color, maxWidth = Infinity, bold, halo } = options;
  const truncated = truncateText(text, maxWidth, bold);
  const attributes = {
    x,
    y,
    dy: "0.35em",
    "text-anchor": anchor,
    fill: color,
    "font-weight": bold ? 600 : null,
    class: halo ? "tw-halo" : null,
  };
  const element = appendSvg(parent, "text", attributes, truncated);
  if (truncated !== text) appendSvg(element, "title", {}, text);
  return element;
}
