// Strip plots of the features on which the selected rows differ most from the other rows.

/** @import { Container } from "../../types.js" */
/** @import { Column, Store } from "./types.js" */
import { least, range, sort, sum } from "d3-array";
import { createScale } from "../../charts/axes.js";
import { createSurface } from "../../charts/chart.js";
import { appendSvg, setAttributes } from "../../charts/dom.js";
import { memoize, memoizeLast } from "../../charts/memoize.js";
import { addTooltip } from "../../charts/pointer.js";
import { createRasterLayer } from "../../charts/raster-layer.js";
import { appendLabel, LINE_HEIGHT, measureText } from "../../charts/text.js";
import { createRowAxis, getJitter, jitterRowValues, OMITTED_LEVELS_LABEL } from "./axes.js";
import { describeRowValue } from "./captions.js";
import { formatRowLabel } from "./format.js";

const STRIP_HEIGHT = 62;
const BIN_COUNT = 5;

/**
 * Return each row's bin of a feature, from 1. Bin 0 has the missing values and the rare levels.
 * @type {(column: Column) => Uint8Array}
 */
const getRowBins = memoize(({ rowValues, groups, ranks }) =>
  Uint8Array.from(rowValues, (value, row) => {
    if (groups) return groups.codes[row] + 1;
    return Number.isNaN(value) ? 0 : 1 + Math.floor(((ranks?.[row] ?? 0) * BIN_COUNT) / 101);
  }),
);

/**
 * Return the L1 distance between the histograms of the selected rows and of the others. It only
 * orders the strips, and is never shown.
 * @param {Uint8Array} bins
 * @param {Float64Array} signedWeights these sum to 1 over the selected rows and -1 over the others
 */
function computeHistogramDistance(bins, signedWeights) {
  /** @type {number[]} */
  const differences = [];
  for (let row = 0; row < bins.length; row++) {
    differences[bins[row]] = (differences[bins[row]] ?? 0) + signedWeights[row];
  }
  return sum(differences, Math.abs);
}

/**
 * Create as many strips as fit in `height`, and return their update function.
 * @param {Container} container @param {Store} store @param {number} height
 */
export function createStripPlots(container, store, height) {
  const { data } = store;
  const { theme, width } = container;
  const stripCount = Math.min(
    data.columns.length,
    Math.floor((height - LINE_HEIGHT) / STRIP_HEIGHT),
  );
  const surface = createSurface(
    container,
    LINE_HEIGHT + 6 + stripCount * STRIP_HEIGHT,
    "The selected rows among all rows, by feature",
  );
  const { paint } = createRasterLayer(surface);
  /** @type {{ column: Column, xs: Float64Array, centerY: number }[]} */
  let strips = [];
  /** @param {number} centerY @param {number} row */
  const getRowY = (centerY, row) => centerY + 18 * getJitter(row * row);

  const binnedColumns = data.columns.map((column) => ({ column, bins: getRowBins(column) }));
  const getRowXs = memoize((/** @type {Column} */ column) =>
    jitterRowValues(column).map(createStripScale(column, width)),
  );

  // Laying out text is much of the cost of a redraw, so labels are created once and then moved.
  const getLabels = memoize((/** @type {Column} */ column) =>
    appendStripLabels(appendSvg(surface.background, "g"), column, { width, color: theme.muted }),
  );
  const heading = appendSvg(surface.background, "g");
  const setHeading = memoizeLast((/** @type {string} */ text) => {
    heading.replaceChildren();
    appendLabel(heading, text, { x: 0, y: LINE_HEIGHT / 2 + 1, maxWidth: width });
  });

  const drawStrips = memoizeLast((/** @type {number[]} */ rows) => {
    const rowCount = data.rowIndices.length;
    const signedWeights = new Float64Array(rowCount).fill(-1 / (rowCount - rows.length));
    for (const row of rows) signedWeights[row] = 1 / rows.length;
    const ranked = sort(binnedColumns, ({ bins }) =>
      rows.length ? -computeHistogramDistance(bins, signedWeights) : 0,
    );
    setHeading(rows.length ? "Where the selected rows differ most" : "The rows, by feature");
    for (const { column } of strips) setAttributes(getLabels(column), { visibility: "hidden" });
    strips = ranked.slice(0, stripCount).map(({ column }, index) => {
      const top = LINE_HEIGHT + 12 + index * STRIP_HEIGHT;
      setAttributes(getLabels(column), { visibility: null, transform: `translate(0,${top})` });
      return { column, xs: getRowXs(column), centerY: top + LINE_HEIGHT + 13 };
    });
    const otherRows = range(rowCount).filter((row) => signedWeights[row] < 0);
    paint(({ drawBars }) => {
      for (const { xs, centerY } of strips) {
        const x = (/** @type {number} */ row) => xs[row];
        const y = (/** @type {number} */ row) => getRowY(centerY, row);
        drawBars({ x, y, rows: otherRows, color: () => theme.data, alpha: 0.3, size: [3, 3] });
        drawBars({ x, y, rows, color: () => theme.chosen, alpha: 0.95, size: [4, 4] });
      }
    });
  });

  addTooltip(surface, (px, py) => {
    const strip = strips.find(({ centerY }) => Math.abs(centerY - py) < 14);
    if (!strip) return null;
    const { column, xs, centerY } = strip;
    const getDistance = (/** @type {number} */ row) =>
      Math.hypot(xs[row] - px, getRowY(centerY, row) - py);
    const row = least(range(xs.length), getDistance) ?? 0;
    return [`Row ${formatRowLabel(data, row)}`, describeRowValue(column, row)];
  });
  return () => drawStrips(store.selection.get());
}

/** Return the x at which a strip starts, after any missing values. @param {Column} column */
const getStripLeft = ({ gridOffset }) => (gridOffset ? 62 : 3);

/** @param {Column} column @param {number} width */
const createStripScale = (column, width) =>
  createScale(createRowAxis(column), getStripLeft(column), width - 3, 24);

/**
 * Append a feature's name between the labels of its first and last value, and return `parent`.
 * @param {Element} parent @param {Column} column @param {{ width: number, color: string }} options
 */
function appendStripLabels(parent, column, { width, color }) {
  const { name, labels, gridOffset } = column;
  const left = getStripLeft(column);
  const y = LINE_HEIGHT / 2;
  // The two labels may take the width that the name leaves, and at least a third each.
  const maxWidth = Math.max(
    (width - left) / 3 - 6,
    (width - left - measureText(name, true)) / 2 - 7,
  );
  const firstLabel = labels[gridOffset];
  const lastLabel = column.omittedLevelCount ? OMITTED_LEVELS_LABEL : (labels.at(-1) ?? "");
  const labelWidth = Math.min(maxWidth, Math.max(measureText(firstLabel), measureText(lastLabel)));
  if (gridOffset) appendLabel(parent, labels[0], { x: 0, y, color });
  appendLabel(parent, firstLabel, { x: left - 3, y, color, maxWidth });
  appendLabel(parent, name, {
    x: (left + width) / 2,
    y,
    anchor: "middle",
    bold: true,
    maxWidth: width - left - 2 * labelWidth - 14,
  });
  appendLabel(parent, lastLabel, { x: width, y, anchor: "end", color, maxWidth });
  return parent;
}
