import assert from "node:assert/strict";
import { test } from "node:test";
import {
  drawMask,
  drawPolyline,
  packColor,
  unpremultiplyAlpha,
} from "../../src/charts/rasterize.js";

const ORANGE = { r: 240, g: 128, b: 16 };
const OPAQUE_ORANGE = packColor(ORANGE, 1);
const OPAQUE_PIXEL_MASK = { width: 1, height: 1, data: [0, 0, 0, 255] };

const createBitmap = (width, height) => ({ pixels: new Int32Array(width * height), width, height });
const getChannels = (pixel) => [0, 8, 16, 24].map((shift) => (pixel >>> shift) & 255);
const getAlphas = ({ pixels }) => Array.from(pixels, (pixel) => pixel >>> 24);

/** Return the alpha channel of a 4 by 4 bitmap, as rows, after drawing an opaque line. */
function rasterizeLine(xs, ys, offset = 0) {
  const bitmap = createBitmap(4, 4);
  const [fixedXs, fixedYs] = [xs, ys].map((values) => Int32Array.from(values, (v) => 256 * v));
  drawPolyline(bitmap, fixedXs, fixedYs, xs.length, offset, OPAQUE_ORANGE, 256);
  return [0, 4, 8, 12].map((start) => getAlphas(bitmap).slice(start, start + 4));
}

test("packColor premultiplies, in the byte order of ImageData", () => {
  const { buffer } = Int32Array.of(packColor(ORANGE, 0.5));
  assert.deepEqual([...new Uint8Array(buffer)], [120, 64, 8, 128]);
});

test("blending equals rounded linear interpolation in each channel, for every weight", () => {
  const background = packColor({ r: 255, g: 0, b: 200 }, 1);
  for (let weight = 0; weight <= 256; weight++) {
    const color = packColor(ORANGE, 0.7);
    const bitmap = { pixels: Int32Array.of(background), width: 1, height: 1 };
    drawMask(bitmap, OPAQUE_PIXEL_MASK, 0, 0, color, weight);
    const expected = getChannels(background).map((channel, i) =>
      Math.round(channel + ((getChannels(color)[i] - channel) * weight) / 256),
    );
    assert.deepEqual(getChannels(bitmap.pixels[0]), expected, `weight ${weight}`);
  }
});

test("drawMask scales by coverage and clips without wrapping", () => {
  const mask = { width: 2, height: 1, data: [0, 0, 0, 255, 0, 0, 0, 63] };
  const bitmap = createBitmap(3, 3);
  drawMask(bitmap, mask, 2, 0, OPAQUE_ORANGE, 256);
  drawMask(bitmap, mask, -1, 2, OPAQUE_ORANGE, 256);
  assert.deepEqual(getAlphas(bitmap), [0, 0, 255, 0, 0, 0, 64, 0, 0]);
});

test("a horizontal line through pixel centres fills one row", () => {
  const expected = [Array(4).fill(0), [0, 255, 255, 0], Array(4).fill(0), Array(4).fill(0)];
  assert.deepEqual(rasterizeLine([1, 3], [1.5, 1.5]), expected);
  assert.deepEqual(rasterizeLine([3, 1], [1.5, 1.5]), expected);
  assert.deepEqual(rasterizeLine([1, 3], [1, 1], 128), expected);
});

test("a line between pixel centres divides its opacity by distance", () => {
  const getColumn = (rows) => rows.map((row) => row[1]);
  assert.deepEqual(getColumn(rasterizeLine([1, 3], [1.75, 1.75])), [0, 191, 64, 0]);
  assert.deepEqual(rasterizeLine([1.75, 1.75], [1, 3])[1], [0, 191, 64, 0]);
});

test("a diagonal line fills the diagonal pixels", () => {
  assert.deepEqual(rasterizeLine([0, 3], [0, 3]), [
    [255, 0, 0, 0],
    [0, 255, 0, 0],
    [0, 0, 255, 0],
    [0, 0, 0, 0],
  ]);
});

test("unpremultiplyAlpha restores the colour within rounding error and keeps alpha", () => {
  const pixels = Int32Array.of(0, OPAQUE_ORANGE, packColor(ORANGE, 0.5));
  unpremultiplyAlpha(pixels);
  assert.deepEqual(Array.from(pixels, getChannels), [
    [0, 0, 0, 0],
    [240, 128, 16, 255],
    [239, 127, 15, 128],
  ]);
});
