// A canvas layer for hundreds of curves and their points. Without a GPU, the canvas's own strokes
// and arcs would take most of a frame, so `rasterize.js` draws these marks.

/** @import { NumericArray } from "../types.js" */
/** @import { Chart, Surface } from "./chart.js" */
/** @import { Bitmap } from "./rasterize.js" */
import { rgb } from "d3-color";
import { createCanvas } from "./canvas.js";
import { createScratchBuffer, memoize } from "./memoize.js";
import { drawMask, drawPolyline, packColor, unpremultiplyAlpha } from "./rasterize.js";
import { getShapePath } from "./shapes.js";

/** With more curves than this, each is one device pixel wide. */
const MAX_FULL_WIDTH_CURVES = 100;
/** A third of a device pixel, in units of 1/256. A smaller vertical change is not drawn. */
const FLATNESS_TOLERANCE = 85;

/**
 * @typedef {object} RasterStyle
 * @property {number[]} rows the rows to draw, in order
 * @property {(row: number) => string} color
 * @property {number} alpha the opacity of one mark
 * @property {number} [maxAlpha] the opacity that many overlapping marks converge to
 */

/**
 * A row's coordinate in CSS pixels. The row is skipped unless it is finite.
 * @typedef {(row: number) => number} PixelAccessor
 */

const getPixelBuffer = createScratchBuffer(Int32Array);

const getColorPacker = memoize((/** @type {number} */ maxAlpha) =>
  memoize((/** @type {string} */ color) => packColor(rgb(color), maxAlpha)),
);

const getMaskFactory = memoize((/** @type {number} */ radius) =>
  memoize((/** @type {string} */ shape) => {
    const size = 2 * Math.ceil(1.5 * radius);
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
      new OffscreenCanvas(size, size).getContext("2d", { willReadFrequently: true })
    );
    context.translate(size / 2, size / 2);
    context.fill(new Path2D(getShapePath(shape, radius)));
    return context.getImageData(0, 0, size, size);
  }),
);

/**
 * Write a curve's fixed-point vertices to `vertexXs` and `vertexYs`, and return their number. Tree
 * models give long horizontal runs, of which only the endpoints are kept.
 * @param {Int32Array} gridXs fixed-point
 * @param {NumericArray} values in data units
 * @param {number} startIndex
 * @param {Float64Array} yScale a reference value, its fixed-point coordinate, and the slope
 * @param {Int32Array} vertexXs @param {Int32Array} vertexYs
 */
function computeVertices(gridXs, values, startIndex, yScale, vertexXs, vertexYs) {
  let count = 0;
  for (let i = startIndex; i < gridXs.length; i++) {
    const y = (yScale[1] + yScale[2] * (values[i] - yScale[0])) | 0;
    const isFlat = count > 0 && Math.abs(y - vertexYs[count - 1]) < FLATNESS_TOLERANCE;
    if (!(isFlat && count > 1 && vertexYs[count - 1] === vertexYs[count - 2])) {
      vertexYs[count] = isFlat ? vertexYs[count - 1] : y;
      count++;
    }
    vertexXs[count - 1] = gridXs[i];
  }
  return count;
}

/** @param {Bitmap} bitmap @param {Surface} surface */
function createPainter(bitmap, surface) {
  const [xRatio, yRatio] = [bitmap.width / surface.width, bitmap.height / surface.height];

  /**
   * @param {(row: number) => ImageData} getMask @param {PixelAccessor} x @param {PixelAccessor} y
   * @param {RasterStyle} style
   */
  function drawMasks(getMask, x, y, { rows, color, alpha, maxAlpha = 1 }) {
    const [getPackedColor, opacity] = [getColorPacker(maxAlpha), Math.round(256 * alpha)];
    for (const row of rows) {
      const mask = getMask(row);
      const left = Math.round(xRatio * x(row) - mask.width / 2);
      const top = Math.round(yRatio * y(row) - mask.height / 2);
      if (!Number.isFinite(left + top)) continue;
      drawMask(bitmap, mask, left, top, getPackedColor(color(row)), opacity);
    }
  }

  return {
    /**
     * Draw `ys[row]` against `x` for each of `rows`, from `startIndex` on. The values must be finite
     * and inside the axes, and the y axis must be linear.
     * @param {Pick<Chart, "x" | "y">} axes
     * @param {RasterStyle & { x: NumericArray, ys: NumericArray[], startIndex?: number }} marks
     */
    drawCurves(axes, { x, ys, startIndex = 0, rows, color, alpha, maxAlpha = 1 }) {
      const gridXs = Int32Array.from(x, (value) => 256 * xRatio * axes.x(value));
      const [low, high] = axes.y.domain();
      const [bottom, top] = [low, high].map((value) => 256 * yRatio * axes.y(value));
      const yScale = Float64Array.of(low, bottom, (top - bottom) / (high - low));
      // On a high-density screen a curve is several adjacent lines, or one more opaque line if
      // there are many curves.
      const lineCount = rows.length > MAX_FULL_WIDTH_CURVES ? 1 : Math.max(1, Math.round(yRatio));
      const opacity = Math.round(256 * Math.min(1, (alpha * yRatio) / lineCount));
      const getPackedColor = getColorPacker(maxAlpha);
      const [vertexXs, vertexYs] = [gridXs.slice(), gridXs.slice()];
      for (const row of rows) {
        const count = computeVertices(gridXs, ys[row], startIndex, yScale, vertexXs, vertexYs);
        const packedColor = getPackedColor(color(row));
        for (let line = 0; line < lineCount; line++) {
          const offset = 128 * (2 * line + 1 - lineCount);
          drawPolyline(bitmap, vertexXs, vertexYs, count, offset, packedColor, opacity);
        }
      }
    },

    /**
     * @param {RasterStyle & { x: PixelAccessor, y: PixelAccessor, radius: number,
     *   shape: (row: number) => string }} marks
     */
    drawPoints({ x, y, radius, shape, ...style }) {
      const getShapeMask = getMaskFactory(radius * devicePixelRatio);
      drawMasks((row) => getShapeMask(shape(row)), x, y, style);
    },

    /**
     * Draw rectangles centred on `x` and `y`. `size` is their width and height.
     * @param {RasterStyle & { x: PixelAccessor, y: PixelAccessor, size: number[] }} marks
     */
    drawBars({ x, y, size, ...style }) {
      const [width, height] = size.map((length) => Math.max(1, Math.round(length * yRatio)));
      const mask = new ImageData(width, height);
      mask.data.fill(255);
      drawMasks(() => mask, x, y, style);
    },
  };
}

/** @param {Surface} surface */
export function createRasterLayer(surface) {
  const context = createCanvas(surface);
  const { width, height } = context.canvas;
  return {
    element: context.canvas,

    /**
     * Replace the layer's content with what `draw` draws.
     * @param {(painter: ReturnType<typeof createPainter>) => void} draw
     */
    paint(draw) {
      const pixels = getPixelBuffer(width * height).fill(0);
      draw(createPainter({ pixels, width, height }, surface));
      unpremultiplyAlpha(pixels);
      const bytes = new Uint8ClampedArray(pixels.buffer, 0, pixels.byteLength);
      context.putImageData(new ImageData(bytes, width, height), 0, 0);
    },
  };
}
