// Fits the tick labels of a categorical axis: wrapped, then rotated, and truncated only after that.

/** @import { Tick } from "./axes.js" */
import { thinTicks } from "./axes.js";
import { setAttributes } from "./dom.js";
import { appendLabel, measureText, wrapText } from "./text.js";

/** In pixels. */
export const LEVEL_LINE_HEIGHT = 14;
const LABEL_GAP = 7;
const MAX_LINES = 3;
const MAX_ROTATED_LENGTH = 170;

/** @typedef {Tick & { lines: string[] }} LevelTick */

/**
 * Return the labels that are perpendicular to their axis, and the length of the longest.
 * @param {Tick[]} ticks @param {number} spacing between ticks @param {number} maxLength
 * @returns {{ ticks: LevelTick[], length: number }}
 */
export function fitPerpendicularLabels(ticks, spacing, maxLength) {
  const maxLines = Math.min(MAX_LINES, Math.floor(spacing / (LEVEL_LINE_HEIGHT + 2)));
  const fitted = thinTicks(ticks, () => LEVEL_LINE_HEIGHT).map((tick) => {
    const lines = wrapText(tick.text, maxLength);
    return { ...tick, lines: lines.length <= maxLines ? lines : [tick.text] };
  });
  const lengths = fitted.flatMap(({ lines }) => lines.map((line) => measureText(line)));
  return { ticks: fitted, length: Math.min(maxLength, Math.max(0, ...lengths)) };
}

/**
 * Return the labels of an x axis, and the height that they need in addition to one line.
 * @param {Tick[]} ticks @param {number} spacing between ticks
 * @returns {{ ticks: LevelTick[], isRotated: boolean, extraHeight: number }}
 */
export function fitXLabels(ticks, spacing) {
  const maxWidth = spacing - LABEL_GAP;
  /** @param {string[]} lines */
  const fits = (lines) =>
    lines.length <= MAX_LINES && lines.every((line) => measureText(line) <= maxWidth);
  if (ticks.every(({ text }) => fits(wrapText(text, maxWidth)))) {
    const wrapped = ticks.map((tick) => ({ ...tick, lines: wrapText(tick.text, maxWidth) }));
    const lineCount = Math.max(1, ...wrapped.map(({ lines }) => lines.length));
    return { ticks: wrapped, isRotated: false, extraHeight: (lineCount - 1) * LEVEL_LINE_HEIGHT };
  }
  const rotated = fitPerpendicularLabels(ticks, spacing, MAX_ROTATED_LENGTH);
  const extraHeight = Math.max(0, rotated.length - LEVEL_LINE_HEIGHT + 2);
  return { ticks: rotated.ticks, isRotated: true, extraHeight };
}

/**
 * Append `lines`, right-aligned at `x` and centred on `y`, or rotated about that point.
 * @param {Element} parent @param {string[]} lines
 * @param {{ x: number, y: number, color: string, maxWidth?: number, isRotated?: boolean }} options
 */
export function appendPerpendicularLabel(parent, lines, options) {
  const { x, y, color, maxWidth = MAX_ROTATED_LENGTH, isRotated } = options;
  for (const [index, line] of lines.entries()) {
    const lineY = y + (index - (lines.length - 1) / 2) * LEVEL_LINE_HEIGHT;
    const element = appendLabel(parent, line, { x, y: lineY, anchor: "end", color, maxWidth });
    if (isRotated) setAttributes(element, { transform: `rotate(-90 ${x} ${y})` });
  }
}
