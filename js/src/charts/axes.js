// Domains, scales and ticks of a chart's axes.

/** @import { NumericArray } from "../types.js" */
import { range } from "d3-array";
import { scaleLinear, scaleLog } from "d3-scale";
import { formatNumber } from "./format.js";

/**
 * @typedef {object} Axis
 * @property {string} [label]
 * @property {NumericArray} [domain] the first and last value; see `computeDomain`
 * @property {string[] | null} [levels] makes the axis categorical, with level `i` at value `i`
 * @property {boolean} [log]
 * @property {boolean} [integer] restricts ticks to integers
 * @property {boolean} [missing] adds a strip at the start of the axis, in which NaN is drawn
 * @property {number[]} [ticks] explicit tick values; `[]` for none
 * @property {(value: number) => string} [format]
 */

/** @typedef {import("d3-scale").ScaleContinuousNumeric<number, number>} D3Scale */
/** @typedef {((value: number) => number) & Pick<D3Scale, "domain" | "invert" | "ticks" | "tickFormat">} Scale */
/** @typedef {{ pixel: number, text: string }} Tick */

/**
 * Return the extent of the finite values in `arrays`, or [0, 1] if there are none.
 * @param {Iterable<number>[]} arrays
 * @param {number} [padding] the fraction of the extent to add at each end
 * @returns {[number, number]}
 */
export function computeDomain(arrays, padding = 0.04) {
  let low = Infinity;
  let high = -Infinity;
  for (const values of arrays) {
    for (const value of values) {
      if (!Number.isFinite(value)) continue;
      low = Math.min(low, value);
      high = Math.max(high, value);
    }
  }
  return low > high ? [0, 1] : [low - padding * (high - low), high + padding * (high - low)];
}

/**
 * Return a scale that maps the domain of `axis` to `startPixel`..`endPixel`, and NaN to
 * `missingPixel`.
 * @param {Axis} axis @param {number} startPixel @param {number} endPixel
 * @param {number} [missingPixel]
 * @returns {Scale}
 */
export function createScale(axis, startPixel, endPixel, missingPixel = NaN) {
  const { levels, log } = axis;
  const [low, high] = levels ? [-0.5, levels.length - 0.5] : (axis.domain ?? [0, 1]);
  const widenedDomain = log ? [low / 2, high * 2] : [low - 1, high + 1];
  const d3Scale = (log ? scaleLog() : scaleLinear())
    .domain(low === high ? widenedDomain : [low, high])
    .range([startPixel, endPixel]);
  // The mapping is inlined because calling d3's scale for each mark takes a third of a redraw.
  const [start, end] = d3Scale.domain().map((limit) => (log ? Math.log(limit) : limit));
  const slope = (endPixel - startPixel) / (end - start);
  /** @param {number} value */
  const toPixel = (value) =>
    Number.isNaN(value ?? NaN)
      ? missingPixel
      : startPixel + slope * ((log ? Math.log(value) : value) - start);
  const { domain, invert, ticks, tickFormat } = d3Scale;
  return Object.assign(toPixel, { domain, invert, ticks, tickFormat });
}

/**
 * Return the ticks at 1, 2 and 5 times a power of ten, or at powers of ten if those are too many.
 * @param {Scale} scale @param {number} targetCount
 */
function computeLogTicks(scale, targetCount) {
  const allTicks = scale.ticks();
  /** @param {number} value */
  const getMantissa = (value) => Number(value.toExponential(6).split("e")[0]);
  const [dense, sparse] = [[1, 2, 5], [1]].map((mantissas) =>
    allTicks.filter((tick) => mantissas.includes(getMantissa(tick))),
  );
  const ticks = dense.length <= targetCount + 2 ? dense : sparse;
  return ticks.length >= 2 ? ticks : allTicks;
}

/** Format `value` with all of its significant digits, up to 13. @param {number} value */
const formatExact = (value) =>
  formatNumber(value, value.toExponential(12).replace(/0*e.*|\D/g, "").length || 1);

/** @param {number} value */
const formatBillions = (value) => (value ? `${formatExact(value / 1e9)} bn` : "0");

/**
 * Return about `targetCount` ticks, labelled with enough digits to distinguish them.
 * @param {Axis} axis @param {Scale} scale @param {number} targetCount
 * @returns {Tick[]}
 */
export function computeTicks(axis, scale, targetCount) {
  const { levels, log, integer } = axis;
  if (levels) return range(levels.length).map((i) => ({ pixel: scale(i), text: levels[i] }));
  const candidates =
    axis.ticks ?? (log ? computeLogTicks(scale, targetCount) : scale.ticks(targetCount));
  const values = integer ? candidates.filter(Number.isInteger) : candidates;
  const magnitude = Math.max(...scale.domain().map(Math.abs));
  // d3's format gives all ticks the same number of decimals, which suits only its own linear ticks.
  const needsExactFormat = log || integer || axis.ticks || magnitude >= 1e15 || magnitude < 1e-5;
  // Unabbreviated, the squared errors of prices would fill half a panel with zeros.
  const isBillions = magnitude >= 1e9 && values.every((value) => value % 1e8 === 0);
  const formatLinear = isBillions ? formatBillions : scale.tickFormat(targetCount);
  const format = axis.format ?? (needsExactFormat ? formatExact : formatLinear);
  return values.map((value) => ({
    pixel: scale(value),
    // Four-digit values may be years, so they get no thousands separator.
    text: magnitude < 1e4 ? format(value).replace(",", "") : format(value),
  }));
}

/**
 * Return every n-th tick, for the smallest n at which the labels do not overlap.
 * @param {Tick[]} ticks
 * @param {(tick: Tick) => number} getSize the pixels that a label needs along the axis
 * @returns {Tick[]}
 */
export function thinTicks(ticks, getSize) {
  const sizedTicks = ticks.map((tick) => ({ ...tick, size: getSize(tick) }));
  for (let stride = 1; ; stride++) {
    const kept = sizedTicks.filter((_, i) => i % stride === 0);
    const isSeparated = kept.every(
      ({ pixel, size }, i) =>
        !i || Math.abs(pixel - kept[i - 1].pixel) >= (size + kept[i - 1].size) / 2,
    );
    if (isSeparated) return kept;
  }
}
