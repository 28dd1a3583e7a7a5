// The "All features" tab: thumbnails of centred curves, ranked by importance and on one scale.

/** @import { Container } from "../../types.js" */
/** @import { Column, CurveSet, Store } from "./types.js" */
import { range } from "d3-array";
import { computeDomain, createScale } from "../../charts/axes.js";
import { createSurface } from "../../charts/chart.js";
import { appendHtml, appendSvg, setAttributes } from "../../charts/dom.js";
import { createRangeFormatter, formatCount, getFormatter } from "../../charts/format.js";
import { createNote } from "../../charts/layout.js";
import { createLine } from "../../charts/lines.js";
import { memoizeLast } from "../../charts/memoize.js";
import { createRasterLayer } from "../../charts/raster-layer.js";
import { appendLabel, LINE_HEIGHT, measureText } from "../../charts/text.js";
import { createFeatureAxis } from "./axes.js";
import { centerCurves, decodeCurves } from "./codec.js";
import { paintCurves } from "./marks.js";

// A card is as wide as the longest name or pair of labels needs, within these limits.
const MIN_CARD_WIDTH = 140;
const MAX_CARD_WIDTH = 190;
// These two match `.tw-ice-grid` in style.css.
const CARD_GAP = 10;
const CARD_PADDING = 7;
const CHART_HEIGHT = 128;

/**
 * Some of a feature's curves and the average of all, centred and without a missing value's point.
 * @typedef {{ column: Column, importance: number, curves: Float64Array[], average: Float64Array }} Thumbnail
 */

/**
 * Return two significant digits, short enough to leave room for the name.
 * @param {number} importance
 */
function formatImportance(importance) {
  if (!importance) return "±0";
  return `±${getFormatter(importance >= 1e-4 && importance < 1e6 ? ",.2r" : ".1e")(importance)}`;
}

/** @param {Column} column @param {CurveSet} curveSet @returns {Thumbnail} */
function buildThumbnail(column, curveSet) {
  const allCurves = decodeCurves(curveSet).curves;
  const sampled = range(0, allCurves.length, curveSet.thumbnailStride).map((row) => allCurves[row]);
  const [average, ...curves] = centerCurves([curveSet.average, ...sampled], column.gridOffset).map(
    (curve) => curve.subarray(column.gridOffset),
  );
  const points = column.points.subarray(column.gridOffset);
  const labels = column.labels.slice(column.gridOffset);
  const gridColumn = { ...column, points, labels, gridOffset: 0 };
  return { column: gridColumn, importance: curveSet.importance, curves, average };
}

/** @param {Container} container @param {Thumbnail} thumbnail @param {[number, number]} yDomain */
function drawThumbnail(container, { column, curves, average }, yDomain) {
  const surface = createSurface(container, CHART_HEIGHT, "");
  setAttributes(surface.element, { role: null, "aria-label": null, "aria-hidden": true });
  const { theme, width, background } = surface;
  const [left, right, top, bottom] = [3, width - 3, 3, CHART_HEIGHT - LINE_HEIGHT - 2];
  const scales = {
    x: createScale(createFeatureAxis(column), left, right),
    y: createScale({ domain: yDomain }, bottom, top),
  };
  const chart = {
    ...surface,
    ...scales,
    ...{ left, right, top, bottom },
    plot: surface.foreground,
    missingStrips: { x: null, y: null },
  };
  const zeroY = chart.y(0);
  appendSvg(background, "line", { x1: left, x2: right, y1: zeroY, y2: zeroY, stroke: theme.faint });
  const curveStyle = { rows: range(curves.length), color: () => theme.data, alpha: 0.3 };
  createRasterLayer(surface).paint((painter) =>
    paintCurves(painter, scales, column, curves, curveStyle),
  );
  // A NaN after each unordered level leaves a dot instead of a line.
  const [x, y] = [column.points, average].map((values) =>
    column.isOrdered ? values : [...values].flatMap((value) => [value, NaN]),
  );
  const lineWidth = column.isOrdered ? 2.5 : 6;
  createLine(chart, { x, y, color: theme.fit, width: lineWidth, name: "thumbnail-average" });
  const label = { y: CHART_HEIGHT - LINE_HEIGHT / 2, color: theme.muted };
  const first = column.labels[0];
  const last = column.labels.length > 1 ? `${column.labels.at(-1)}` : "";
  // Each label may take the width that the other leaves, and at least half.
  const getMaxWidth = (/** @type {string} */ other) =>
    Math.max(width / 2 - 4, width - measureText(other) - 8);
  appendLabel(background, first, { ...label, x: 0, maxWidth: getMaxWidth(last) });
  appendLabel(background, last, {
    ...label,
    x: width,
    anchor: "end",
    maxWidth: getMaxWidth(first),
  });
}

/**
 * Create a button of the container's width that shows a thumbnail, and return it.
 * @param {Container} container @param {Thumbnail} thumbnail @param {[number, number]} yDomain
 */
function createCard({ element, width, theme }, thumbnail, yDomain) {
  const { name } = thumbnail.column;
  const importance = formatImportance(thumbnail.importance);
  const title = `${name}: typically moves a prediction by ${importance}`;
  const card = appendHtml(element, "button", { type: "button", title });
  card.style.width = `${width}px`;
  const header = appendHtml(card, "span", { class: "tw-ice-card-header" });
  appendHtml(header, "span", { class: "tw-title" }, thumbnail.column.tailNote ? `${name}*` : name);
  appendHtml(header, "span", {}, importance);
  drawThumbnail({ element: card, width: width - 2 * CARD_PADDING - 2, theme }, thumbnail, yDomain);
  return card;
}

/** @param {Thumbnail[]} thumbnails @param {number} featureCount @param {[number, number]} yDomain */
function describeThumbnails(thumbnails, featureCount, yDomain) {
  const formatValue = createRangeFormatter(...yDomain);
  const [low, high] = yDomain.map((value) => (value > 0 ? "+" : "") + formatValue(value));
  const subsetNote =
    thumbnails.length < featureCount
      ? `${thumbnails.length} of the ${formatCount(featureCount, "feature")}; the menu has the others. `
      : "";
  const rows = formatCount(thumbnails[0]?.curves.length ?? 0, "row");
  return (
    `${subsetNote}Each picture has the average and ${rows}, centred, on one scale from ${low} to ${high}. ` +
    "The number is the standard deviation of a row's curve over the feature's values, averaged over rows." +
    (thumbnails.some(({ column }) => column.tailNote) ? " * A long tail is off the axis." : "")
  );
}

/**
 * Create a card for each preloaded feature. A click on one opens it in the "Curves" tab.
 * @param {Container} container @param {Store} store
 * @returns {() => string} the update function, which returns the status text
 */
export function createFeaturesTab(container, store) {
  const { data } = store;
  const grid = appendHtml(container.element, "div", { class: "tw-ice-grid" });
  const textWidths = data.columns.flatMap(({ name, labels, gridOffset }) => [
    measureText(`${name}* ±0.000`, true) * 1.08,
    measureText(`${labels[gridOffset]}  ${labels.at(-1)}`),
  ]);
  const neededWidth = Math.max(...textWidths) + 2 * CARD_PADDING + 4;
  const minWidth = Math.max(MIN_CARD_WIDTH, Math.min(MAX_CARD_WIDTH, neededWidth));
  const cardsPerRow = Math.max(1, Math.floor((container.width + CARD_GAP) / (minWidth + CARD_GAP)));
  const width = Math.floor((container.width - 1 + CARD_GAP) / cardsPerRow - CARD_GAP);
  const note = createNote(container);

  const drawCards = memoizeLast(
    (
      /** @type {number} */ output,
      /** @type {boolean} */ logOdds,
      /** @type {boolean} */ _fullRange,
    ) => {
      const thumbnails = data.columns
        .flatMap(({ name }) => {
          const [column, curveSet] = [store.findDrawnColumn(name), store.findCurveSet(name)];
          return column && curveSet ? [buildThumbnail(column, curveSet)] : [];
        })
        .sort((a, b) => b.importance - a.importance);
      const yDomain = computeDomain(
        thumbnails.flatMap(({ curves, average }) => [...curves, average]),
        0,
      );
      grid.replaceChildren();
      const cards = thumbnails.map((thumbnail) => {
        const { name } = thumbnail.column;
        const card = createCard({ ...container, element: grid, width }, thumbnail, yDomain);
        card.addEventListener("click", () => {
          store.feature.set(name);
          store.tab.set("curves");
        });
        return { card, name };
      });
      note.textContent = describeThumbnails(thumbnails, data.featureNames.length, yDomain);
      return {
        cards,
        first: thumbnails[0],
        quantity: data.quantities[output][Number(logOdds)].phrase,
      };
    },
  );

  return () => {
    const logOdds = Boolean(data.classNames && store.logOdds.get());
    const { cards, first, quantity } = drawCards(store.getOutput(), logOdds, store.fullRange.get());
    for (const { card, name } of cards) {
      setAttributes(card, { "aria-current": name === store.feature.get() });
    }
    if (!first?.importance) return `No feature shown moves the ${quantity}.`;
    const start = cards.length < data.featureNames.length ? "Of these features, the" : "The";
    const [name, importance] = [first.column.name, formatImportance(first.importance)];
    return `${start} ${quantity} moves most with ${name}, typically by ${importance}. Pick a feature to open it.`;
  };
}
