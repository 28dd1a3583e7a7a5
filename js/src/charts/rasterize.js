// A software rasteriser for lines and alpha masks.
//
// A pixel is a 32-bit integer holding premultiplied RGBA, with red in the lowest byte. Blending
// processes two channels per multiplication: red with blue (the even bytes), and green with alpha
// (the odd bytes). Unless stated otherwise, coordinates and opacities are fixed-point integers in
// units of 1/256.

/** @typedef {{ pixels: Int32Array, width: number, height: number }} Bitmap */

const EVEN_BYTES = 0xff00ff;
/** One half in each of two channels, so that the following shift rounds to nearest. */
const ROUNDING = 0x800080;
const ALPHA_RECIPROCALS = new Int32Array(256).map((_, alpha) => (255 * 256) / alpha);

/**
 * Return a colour in the pixel format.
 * @param {{ r: number, g: number, b: number }} color @param {number} opacity from 0 to 1
 */
export function packColor({ r, g, b }, opacity) {
  const [red, green, blue, alpha] = [r, g, b, 255].map((channel) => Math.round(channel * opacity));
  return red | (green << 8) | (blue << 16) | (alpha << 24);
}

/**
 * Interpolate `pixels[index]` towards `color` by `weight`.
 * @param {Int32Array} pixels @param {number} index @param {number} color @param {number} weight
 */
function blendPixel(pixels, index, color, weight) {
  const pixel = pixels[index];
  const pixelWeight = 256 - weight;
  const even =
    Math.imul(pixel & EVEN_BYTES, pixelWeight) + Math.imul(color & EVEN_BYTES, weight) + ROUNDING;
  const odd =
    Math.imul((pixel >> 8) & EVEN_BYTES, pixelWeight) +
    Math.imul((color >> 8) & EVEN_BYTES, weight) +
    ROUNDING;
  pixels[index] = ((even >> 8) & EVEN_BYTES) | (odd & ~EVEN_BYTES);
}

/**
 * Apply `blendPixel` from index `start` up to `end`. This is the fast path for horizontal
 * segments, which make up most of a tree model's curves.
 * @param {Int32Array} pixels @param {number} start @param {number} end @param {number} color
 * @param {number} weight
 */
function blendSpan(pixels, start, end, color, weight) {
  const pixelWeight = 256 - weight;
  const evenColor = (Math.imul(color & EVEN_BYTES, weight) + ROUNDING) | 0;
  const oddColor = (Math.imul((color >> 8) & EVEN_BYTES, weight) + ROUNDING) | 0;
  for (let index = start; index < end; index++) {
    const pixel = pixels[index];
    const even = Math.imul(pixel & EVEN_BYTES, pixelWeight) + evenColor;
    const odd = Math.imul((pixel >> 8) & EVEN_BYTES, pixelWeight) + oddColor;
    pixels[index] = ((even >> 8) & EVEN_BYTES) | (odd & ~EVEN_BYTES);
  }
}

/**
 * Draw an antialiased line, one pixel wide, by Xiaolin Wu's algorithm: each step along a segment's
 * major axis divides `opacity` between the two nearest pixels on its minor axis. There is no
 * clipping, so the vertices must lie inside `bitmap`.
 * @param {Bitmap} bitmap @param {Int32Array} xs @param {Int32Array} ys @param {number} vertexCount
 * @param {number} offset shifts each segment along its minor axis
 * @param {number} color @param {number} opacity
 */
export function drawPolyline({ pixels, width }, xs, ys, vertexCount, offset, color, opacity) {
  for (let i = 1; i < vertexCount; i++) {
    const isSteep = Math.abs(ys[i] - ys[i - 1]) > Math.abs(xs[i] - xs[i - 1]);
    const major = isSteep ? ys : xs;
    const minor = isSteep ? xs : ys;
    const majorStride = isSteep ? width : 1;
    const minorStride = isSteep ? 1 : width;
    const from = major[i - 1] < major[i] ? i - 1 : i;
    const to = 2 * i - 1 - from;
    const start = (major[from] + 128) >> 8;
    const end = (major[to] + 128) >> 8;
    if (start === end) continue;
    const slope = (minor[to] - minor[from]) / (major[to] - major[from]);
    // `increment` and `position` are in units of 1/65536, since the slope's error accumulates.
    const increment = (65536 * slope) | 0;
    const distanceToPixelCenter = 256 * start + 128 - major[from];
    let position = (256 * (minor[from] + offset - 128 + slope * distanceToPixelCenter)) | 0;
    if (increment === 0 && !isSteep) {
      const rowStart = (position >> 16) * width;
      const weight = ((position & 0xffff) * opacity) >> 16;
      blendSpan(pixels, rowStart + start, rowStart + end, color, opacity - weight);
      blendSpan(pixels, rowStart + width + start, rowStart + width + end, color, weight);
      continue;
    }
    for (let step = start; step < end; step++, position += increment) {
      const index = step * majorStride + (position >> 16) * minorStride;
      const weight = ((position & 0xffff) * opacity) >> 16;
      blendPixel(pixels, index, color, opacity - weight);
      blendPixel(pixels, index + minorStride, color, weight);
    }
  }
}

/**
 * Draw `color` through the alpha channel of `mask`, clipped to `bitmap`.
 * @param {Bitmap} bitmap @param {ImageData} mask
 * @param {number} left in whole pixels @param {number} top in whole pixels
 * @param {number} color @param {number} opacity
 */
export function drawMask({ pixels, width, height }, mask, left, top, color, opacity) {
  const { data, width: maskWidth, height: maskHeight } = mask;
  const [right, bottom] = [Math.min(width, left + maskWidth), Math.min(height, top + maskHeight)];
  for (let y = Math.max(0, top); y < bottom; y++) {
    for (let x = Math.max(0, left); x < right; x++) {
      const coverage = data[4 * ((y - top) * maskWidth + x - left) + 3];
      if (coverage) blendPixel(pixels, y * width + x, color, ((coverage + 1) * opacity) >> 8);
    }
  }
}

/** Convert in place to the straight alpha that `ImageData` uses. @param {Int32Array} pixels */
export function unpremultiplyAlpha(pixels) {
  for (let index = 0; index < pixels.length; index++) {
    const pixel = pixels[index];
    if (pixel === 0) continue;
    const scale = ALPHA_RECIPROCALS[pixel >>> 24];
    const redAndBlue = (Math.imul(pixel & EVEN_BYTES, scale) >> 8) & EVEN_BYTES;
    const green = (Math.imul(pixel & 0xff00, scale) >> 8) & 0xff00;
    pixels[index] = redAndBlue | green | (pixel & 0xff000000);
  }
}
