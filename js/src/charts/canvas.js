// Canvas layers, for marks that are too numerous for SVG.

/** @import { NumericArray } from "../types.js" */
/** @import { Chart, Surface } from "./chart.js" */
import { getShapePath } from "./shapes.js";

/** @template T @typedef {T | ((row: number) => T)} PerItem a constant, or a function of the row */

/** @template {string | number} T @param {PerItem<T>} option @param {number} row @returns {T} */
const resolveOption = (option, row) => (typeof option === "function" ? option(row) : option);

/** @type {HTMLCanvasElement[]} */
let canvasPool = [];

/**
 * Empty `element` and call `draw`, during which `createCanvas` reuses the removed canvases:
 * allocating a canvas takes longer than painting it. The old layers must not be used afterwards.
 * @template Result
 * @param {Element} element @param {() => Result} draw
 */
export function redrawReusingCanvases(element, draw) {
  canvasPool = [...element.querySelectorAll("canvas")];
  element.replaceChildren();
  const result = draw();
  canvasPool = [];
  return result;
}

/**
 * Insert a canvas above earlier layers and below the foreground SVG, and return its context.
 * The canvas has the device's resolution, and the context takes CSS pixels.
 * @param {Surface} surface
 */
export function createCanvas({ foreground, width, height }) {
  const element = canvasPool.shift() ?? document.createElement("canvas");
  // Setting the size also clears the bitmap and resets the context's state.
  element.width = Math.round(width * devicePixelRatio);
  element.height = Math.round(height * devicePixelRatio);
  element.style.cssText = `width: ${width}px; height: ${height}px`;
  foreground.before(element);
  const context = /** @type {CanvasRenderingContext2D} */ (element.getContext("2d"));
  context.scale(element.width / width, element.height / height);
  return context;
}

/** Return a radius and opacity that limit overplotting. @param {number} pointCount */
export function getPointStyle(pointCount) {
  const scale = Math.min(1, Math.max(0.47, (100 / pointCount) ** 0.21));
  return { radius: 4 * scale, alpha: 0.9 * scale };
}

/**
 * Create a canvas, clipped to the plot area, whose methods take data units. Put static marks on a
 * separate layer, so that an update need not redraw them.
 * @param {Chart} chart
 */
export function createCanvasLayer(chart) {
  const context = createCanvas(chart);
  const { left, right, top, bottom, theme } = chart;
  context.rect(left - 5, top - 5, right - left + 10, bottom - top + 10);
  context.clip();
  context.lineJoin = "round";
  return {
    context,

    clear: () => context.clearRect(0, 0, chart.width, chart.height),

    /**
     * Draw a marker for each of `rows` (by default all), skipping those with no finite position.
     * @param {{ x: NumericArray, y: NumericArray, rows?: Iterable<number>, color?: PerItem<string>,
     *   shape?: PerItem<string>, radius?: number, alpha?: number, outline?: PerItem<string> }} marks
     */
    drawPoints({ x, y, rows, color = theme.data, shape = "circle", outline, ...style }) {
      const { radius, alpha } = { ...getPointStyle(x.length), ...style };
      /** @type {Record<string, Path2D>} */
      const shapePaths = {};
      let currentFill = "";
      Object.assign(context, { globalAlpha: alpha, lineWidth: 0.7 });
      for (const row of rows ?? Array(x.length).keys()) {
        const pixelX = chart.x(x[row]);
        const pixelY = chart.y(y[row]);
        if (!Number.isFinite(pixelX + pixelY)) continue;
        const fill = resolveOption(color, row);
        if (fill !== currentFill) context.fillStyle = currentFill = fill;
        if (outline) context.strokeStyle = resolveOption(outline, row);
        const shapeName = resolveOption(shape, row);
        if (shapeName === "circle") {
          context.beginPath();
          context.arc(pixelX, pixelY, radius, 0, 2 * Math.PI);
          context.fill();
          if (outline) context.stroke();
        } else {
          shapePaths[shapeName] ??= new Path2D(getShapePath(shapeName, radius));
          context.translate(pixelX, pixelY);
          context.fill(shapePaths[shapeName]);
          if (outline) context.stroke(shapePaths[shapeName]);
          context.translate(-pixelX, -pixelY);
        }
      }
      context.globalAlpha = 1;
    },

    /**
     * Draw a line for each array in `ys`, over the shared `x`.
     * @param {{ x: NumericArray, ys: NumericArray[], alpha: number }} marks
     */
    drawCurves({ x, ys, alpha }) {
      Object.assign(context, { strokeStyle: theme.data, globalAlpha: alpha, lineWidth: 1 });
      for (const y of ys) {
        context.beginPath();
        for (let i = 0; i < x.length; i++) context.lineTo(chart.x(x[i]), chart.y(y[i]));
        context.stroke();
      }
      context.globalAlpha = 1;
    },
  };
}
